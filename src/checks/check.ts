import type { Severity } from "../diagnostics/diagnostic.js";

/** What a check found. `frame` is a game frame. */
export interface Finding {
  message: string;
  /** What to do about it. */
  fix: string;
  frame?: number;
  bone?: string;
  measured?: number;
  allowed?: number;
  /** The unit of `measured` and `allowed`, such as "mm". */
  unit?: string;
}

/** A clip's sampled poses, in metres on glTF's axes. A bone is given by its name, or as a body part such as `leftHand`. */
export interface CheckedClip {
  readonly name: string;
  readonly frames: number;
  /** The position of the bone's head, in world space. */
  position(bone: string, frame: number): [x: number, y: number, z: number];
  /** The bone's world matrix, as 12 numbers: the X, Y and Z axes, then the position. */
  matrix(bone: string, frame: number): Float64Array;
}

export interface CheckInput {
  clip: CheckedClip;
  /** The states that use this clip as their own, and not through a fallback. */
  states: readonly string[];
  character: {
    id: string;
    fps: number;
    /** The character's height in metres, for thresholds that scale with its size. */
    height: number;
    values: Readonly<Record<string, unknown>>;
  };
}

/** A project's own check. It must depend on its input alone, because its findings are cached. */
export interface CustomCheck {
  /** The code of the check's findings, in lower case with dashes. */
  code: string;
  run(input: CheckInput): Iterable<Finding>;
}

/** Adds TypeScript types to a check. List the check under `customChecks` in the config. */
export function defineCheck(check: CustomCheck): CustomCheck {
  return check;
}

/** Thrown when the character lacks something that a check needs, so that the check does not pass silently. */
export class CannotRun extends Error {
  constructor(
    reason: string,
    readonly fix: string,
    readonly severity: Severity = "note",
  ) {
    super(reason);
  }
}
