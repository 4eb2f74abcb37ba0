import type { Severity } from "../diagnostics/diagnostic.js";

/** What a check found. Frames are the game's. */
export interface Finding {
  message: string;
  /** What to do about it. */
  fix: string;
  frame?: number;
  bone?: string;
  measured?: number;
  allowed?: number;
  /** Of `measured` and `allowed`, as in "mm". */
  unit?: string;
}

/** A clip's sampled poses, in metres on glTF's axes. A bone is given by its name, or as a body part such as `leftHand`. */
export interface CheckedClip {
  readonly name: string;
  readonly frames: number;
  /** The head of the bone, in the world. */
  position(bone: string, frame: number): [x: number, y: number, z: number];
  /** Its world matrix, as 12 numbers: the X, Y and Z axes, then the position. */
  matrix(bone: string, frame: number): Float64Array;
}

export interface CheckInput {
  clip: CheckedClip;
  /** The states that have this clip as their own. */
  states: readonly string[];
  character: {
    id: string;
    fps: number;
    /** In metres, for thresholds that scale. */
    height: number;
    values: Readonly<Record<string, unknown>>;
  };
}

/** A project's own check. It must depend on its input alone, because its findings are cached. */
export interface CustomCheck {
  /** Names its findings, in lower case with dashes. */
  code: string;
  run(input: CheckInput): Iterable<Finding>;
}

/** Gives a check its types. List it under `customChecks` in the config. */
export function defineCheck(check: CustomCheck): CustomCheck {
  return check;
}

/** Thrown for what a check needs and the character lacks, so that no check passes in silence. */
export class CannotRun extends Error {
  constructor(
    reason: string,
    readonly fix: string,
    readonly severity: Severity = "note",
  ) {
    super(reason);
  }
}
