/** What the preview's page and a watch say to each other when frame data is edited. It is not a public route. */

import type { GameData } from "./combat-data.js";

/** The page asks here for a character's `Tuning`, and posts each `EditRequest` here. */
export const TUNING_PATH = "tuning.json";

export type Point = [x: number, y: number, z: number];
export type Frames = [first: number, last: number];

/** Frames are those of the state, unless it says otherwise. An index counts from 0 in the data file's list. */
export type Edit =
  | WindowEdit
  | { kind: "actionable"; state: string; frame: number }
  | { kind: "cancel"; state: string; index: number; during: Frames }
  | { kind: "clip"; state: string; clip: string }
  | EventEdit
  | HitboxEdit;

/** Moves a window's end to `last`. The next window gives or takes the frames, unless the edit `retimes` the clip. */
export interface WindowEdit {
  kind: "window";
  state: string;
  index: number;
  last: number;
  retimes: boolean;
}

export interface EventEdit {
  kind: "event";
  clip: string;
  name: string;
  argument?: string;
  /** In clip frames. */
  from: number;
  to: number;
}

/** Changes the hitbox of that name which is on at `frame`. */
export interface HitboxEdit {
  kind: "hitbox";
  state: string;
  name: string;
  frame: number;
  offset?: Point;
  radius?: number;
  during?: Frames;
  data?: GameData;
}

export interface EditRequest {
  character: string;
  /** That of the `Tuning` which the page had. */
  revision: string;
  edit: Edit | { kind: "undo" | "redo" };
  /** The designer has read what the edit overrides, and wants it made. */
  isConfirmed?: boolean;
}

/** A reply comes once the character has been built again, or at once if nothing was written. */
export type EditReply =
  | {
      tuning: Tuning;
      /** The hash of the data file, if the build passed. */
      built?: string;
    }
  | { asks: string[] }
  | { refuses: string };

export interface Tuning {
  /** The settings file that edits go to. */
  file: string;
  /** It changes with that file, and with those that it extends. */
  revision: string;
  canUndo: boolean;
  canRedo: boolean;
  /** By state, the hitboxes that settings put on a bone. Of those that cover a frame, the last holds. */
  anchors: Record<string, Anchor[]>;
}

export interface Anchor {
  name: string;
  ranges: { first: number; last: number }[];
  /** A bone, a socket or an object. */
  bone: string;
  offset: Point;
}
