import { type Diagnostic, warning } from "../diagnostics/diagnostic.js";
import { nearest } from "../diagnostics/wording.js";
import type { EventData, WindowData } from "../format/character-data.js";

export interface Marker {
  name: string;
  /** In clip frames. */
  frame: number;
  blenderFrame: number;
}

/** The frame data that an animator wrote as pose markers. */
export interface MarkedData {
  windows: WindowData[];
  iasa?: number;
  events: EventData[];
}

type Meaning = { kind: "window"; name: string } | { kind: "iasa" } | { kind: "event"; name: string; argument?: string };

export const PLAIN_WINDOWS = ["startup", "active", "recovery"];

/** Returns undefined for a marker that means nothing to the game, such as an animator's own note. */
export function markerMeaning(text: string): Meaning | undefined {
  const plain = text.trim().toLowerCase();
  if (PLAIN_WINDOWS.includes(plain)) return { kind: "window", name: plain };
  if (plain === "iasa") return { kind: "iasa" };
  const window = /^window\s*:\s*(\S.*)$/i.exec(text.trim());
  if (window) return { kind: "window", name: window[1] };
  const event = /^event\s*:\s*(\S+)(?:\s+(.*))?$/i.exec(text.trim());
  return event ? { kind: "event", name: event[1], argument: event[2] } : undefined;
}

export interface MarkedClip {
  name: string;
  frames: number;
  loopStart?: number;
}

export function readMarkers(
  markers: readonly Marker[],
  clip: MarkedClip,
): { data: MarkedData; diagnostics: Diagnostic[] } {
  const data: MarkedData = { windows: [], events: [] };
  const diagnostics: Diagnostic[] = [];
  for (const marker of markers.toSorted((a, b) => a.frame - b.frame)) {
    const meaning = markerMeaning(marker.name);
    const warn = (code: string, problem: string, fix: string): void => {
      const place = { clip: clip.name, frame: marker.frame, blenderFrame: marker.blenderFrame };
      diagnostics.push(warning(code, `Marker "${marker.name}" ${problem}`, fix, place));
    };
    // The pose that closes a loop repeats the loop's first pose, so an event there moves to the loop's start.
    const frame =
      meaning?.kind === "event" && marker.frame === clip.frames + 1 ? (clip.loopStart ?? marker.frame) : marker.frame;
    const lastFrame = meaning?.kind === "iasa" ? clip.frames + 1 : clip.frames;
    const open = data.windows.at(-1);

    if (!meaning) {
      const meant = intendedMarker(marker.name);
      if (meant) warn("marker-name", "means nothing to the game.", `Did you mean "${meant}"?`);
    } else if (frame < 1 || frame > lastFrame) {
      warn("marker-outside-clip", "is outside the clip, and was left out.", "Move it into the action's frame range.");
    } else if (meaning.kind === "event") {
      const { name, argument } = meaning;
      const repeats = data.events.some(
        (other) => other.name === name && other.frame === frame && other.argument === argument,
      );
      if (!repeats) data.events.push({ name, frame, argument });
    } else if (meaning.kind === "iasa") {
      if (data.iasa === undefined) data.iasa = frame;
      else warn("marker-clash", `comes after another on frame ${data.iasa}, and was left out.`, "Delete one of them.");
    } else if (open?.first === frame) {
      warn(
        "marker-clash",
        `opens a window on the same frame as "${open.name}", and was left out.`,
        "Move or delete one of them.",
      );
    } else {
      if (open) open.last = frame - 1;
      data.windows.push({ name: meaning.name, first: frame, last: clip.frames });
    }
  }
  return { data, diagnostics };
}

function intendedMarker(text: string): string | undefined {
  const [head, ...rest] = text.trim().split(":");
  if (rest.length === 0) return nearest(head, [...PLAIN_WINDOWS, "iasa"]);
  const kind = nearest(head.trim(), ["event", "window"]);
  return kind && `${kind}:${rest.join(":") || "NAME"}`;
}
