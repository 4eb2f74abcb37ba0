/** The parts of a data file that say where a state hits, where it can be hit, and what it cancels into. */

/** The game's own JSON, which Clipwright passes on. */
export type GameData = null | boolean | number | string | GameData[] | { [key: string]: GameData };

export interface CancelData {
  /** In state frames, inclusive. */
  first: number;
  last: number;
  into: string[];
  /** The game's word for a condition, such as `hit`. */
  when?: string;
}

/** The boxes of one state, on each of its frames. */
export interface StateBoxesData {
  frames: number;
  /** Present on a loop: the frame that follows the last one. */
  loopStart?: number;
  /** The numbers in the tracks are in steps of this size. */
  stepsPerMetre: number;
  hitboxes?: BoxData[];
  hurtboxes?: BoxData[];
  /** The boxes while the state plays its aerial clip. */
  air?: Omit<StateBoxesData, "air">;
}

/** A box over one run of frames. A box that turns off and on again, or whose data changes, has several of these. */
export interface BoxData {
  name: string;
  /** Default: 1. */
  first?: number;
  /** Default: the state's last frame. */
  last?: number;
  /** On the run's first frame, in metres. */
  radius: number;
  group?: string;
  data?: GameData;
  /** See `box-tracks.ts`. */
  track: string;
}

/** A name stands for the boxes of that other state, which are the same. */
export type BoxesData = Record<string, StateBoxesData | string>;

export function boxesOfState(boxes: BoxesData | undefined, state: string): StateBoxesData | undefined {
  const own = boxes && Object.hasOwn(boxes, state) ? boxes[state] : undefined;
  return typeof own === "string" ? (boxes?.[own] as StateBoxesData) : own;
}
