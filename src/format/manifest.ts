/** The version of the manifest and of the data files. It changes only when an older reader would misread them. */
export const FORMAT_VERSION = 1;

export const MANIFEST_NAME = "manifest.json";

export interface FileEntry {
  /** Relative to the manifest, with forward slashes. Not URL-encoded. */
  path: string;
  sha256: string;
  bytes: number;
}

export interface CharacterEntry {
  bundle: FileEntry;
  data: FileEntry;
  /** The last build failed, and these are the files of the last good one. */
  stale?: true;
}

export interface Manifest {
  formatVersion: typeof FORMAT_VERSION;
  characters: Record<string, CharacterEntry>;
}
