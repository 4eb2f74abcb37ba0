/** What the preview's server tells its page, in addition to the published files. */
export interface PreviewStatus {
  /** False in an exported site, which has no change feed. */
  live: boolean;
  /** The server's own page may edit frame data. */
  editable?: true;
  /** Findings that belong to no character, such as a broken config. */
  problems: Finding[];
  characters: Record<string, CharacterStatus>;
}

export interface CharacterStatus {
  outcome: "building" | "built" | "failed";
  /** It is absent if there is no record of the build. */
  findings?: Finding[];
}

/** The fields of a diagnostic that the page shows. */
export interface Finding {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  fix: string;
  clip?: string;
  frame?: number;
  blenderFrame?: number;
  bone?: string;
  joint?: string;
  file?: string;
  line?: number;
}

/** Addresses, relative to the page. */
export const STATUS_PATH = "status.json";
export const OUT_PATH = "out/";
export const FEED_PATH = "changes";

/** One message of the change feed. */
export type Change =
  { event: "connected" | "status" } | { event: "building" | "built" | "failed" | "removed"; character: string };
