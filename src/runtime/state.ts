/** A character's states, ready to play. Nothing here changes once the character is loaded. */

import type { CharacterData, StateData } from "../format/character-data.js";
import { boxesOfState, type StateBoxesData } from "../format/combat-data.js";
import { StateBoxes } from "../format/state-boxes.js";
import { playableStates, Timing } from "../format/timing.js";
import { shared } from "./shared.js";
import { idOf } from "./snapshot.js";

/** A clip, with the timing that a state gives it. */
export interface StateClip {
  name: string;
  timing: Timing;
}

export interface State {
  name: string;
  /** Stands for the state's name in snapshots. */
  id: number;
  data: StateData;
  /** The data file has no such state. It was made to play the clip of the same name. */
  isPlain: boolean;
  /** The timing on the ground. A state with no clip has one too. */
  timing: Timing;
  ground: StateClip | undefined;
  air: StateClip | undefined;
  boxes: StateBoxesData;
}

const NO_BOXES: StateBoxesData = { frames: 1, stepsPerMetre: 1 };

/** A state's tracks are decoded when its boxes are first asked for. */
const decoded = shared((boxes: StateBoxesData) => new StateBoxes(boxes));

export function boxesOf({ boxes }: State, airborne: boolean): StateBoxes {
  return decoded((airborne && boxes.air) || boxes);
}

export function statesOf({ states, clips, boxes }: CharacterData): State[] {
  return playableStates({ states, clips }).map(([name, data]) => ({
    ...createState(name, data, clips, !Object.hasOwn(states, name)),
    boxes: boxesOfState(boxes, name) ?? NO_BOXES,
  }));
}

/** Keeps a state's frame data and drops its clips, for a state that a rebuild has lost. */
export function asMissing({ name, data, isPlain }: State): State {
  return createState(name, { ...data, clip: null, air: undefined, missing: true }, {}, isPlain);
}

function createState(name: string, data: StateData, clips: CharacterData["clips"], isPlain: boolean): State {
  const [ground, air] = [data.clip, data.air].map((clip) =>
    clip == null ? undefined : { name: clip, timing: new Timing(data, clips[clip], { isPlain }) },
  );
  const timing = ground?.timing ?? new Timing(data, undefined, { isPlain });
  return { name, id: idOf(name), data, isPlain, timing, ground, air, boxes: NO_BOXES };
}
