/** Reads one state's boxes on any frame. The runtime, the checks, `inspect` and `diff` all read them through this. */

import { BOX_CHANNELS, decodeTrack } from "./box-tracks.js";
import type { BoxData, GameData, StateBoxesData } from "./combat-data.js";
import { covers } from "./state-windows.js";

type Point = [x: number, y: number, z: number];

/** A capsule in the character's space, in metres. It is a sphere if `from` and `to` are equal. */
export interface Box<Data = GameData | undefined> {
  name: string;
  from: Point;
  to: Point;
  radius: number;
  data: Data;
  /** The hitboxes of one group hit once between them. */
  group: string | undefined;
  /** Where the box was on the frame before. If it was off then, these are the same as `from` and `to`. */
  lastFrom: Point;
  lastTo: Point;
}

/** Holds the boxes that a query gives, so that the query allocates nothing. The next query overwrites them. */
export class BoxBuffer {
  readonly #boxes: Box[] = [];
  /** An array that changes its length allocates, so there is one for each length. */
  readonly #lists: Box[][] = [];

  /** @internal */
  take(count: number): Box[] {
    while (this.#boxes.length < count) this.#boxes.push(blankBox());
    while (this.#lists.length <= count) this.#lists.push(this.#boxes.slice(0, this.#lists.length));
    return this.#lists[count];
  }
}

export type BoxRole = "hitboxes" | "hurtboxes";

interface Run {
  name: string;
  first: number;
  last: number;
  radius: number;
  group: string | undefined;
  data: GameData | undefined;
  steps: Int32Array;
}

export class StateBoxes {
  readonly frames: number;
  readonly #loopStart: number;
  readonly #stepsPerMetre: number;
  readonly #hitboxes: Run[];
  readonly #hurtboxes: Run[];

  constructor({ frames, loopStart = 0, stepsPerMetre, hitboxes = [], hurtboxes = [] }: StateBoxesData) {
    const runOf = ({ name, first = 1, last = frames, radius, group, data, track }: BoxData): Run => {
      return { name, first, last, radius, group, data, steps: decodeTrack(track, last - first + 1) };
    };
    this.frames = frames;
    this.#loopStart = loopStart;
    this.#stepsPerMetre = stepsPerMetre;
    this.#hitboxes = hitboxes.map(runOf);
    this.#hurtboxes = hurtboxes.map(runOf);
  }

  /** Past the end of a state that plays once, the hurtboxes stay as they were, and there are no hitboxes. */
  at(role: BoxRole, stateFrame: number, buffer: BoxBuffer = new BoxBuffer()): Box[] {
    const runs = role === "hitboxes" ? this.#hitboxes : this.#hurtboxes;
    if (role === "hitboxes" && this.#loopStart === 0 && stateFrame > this.frames) return buffer.take(0);
    const frame = this.#baked(stateFrame);
    const before = this.#baked(stateFrame - 1);
    let count = 0;
    for (let k = 0; k < runs.length; k++) if (covers(runs[k], frame)) count++;
    const boxes = buffer.take(count);
    for (let k = 0, at = 0; at < count; k++) {
      const run = runs[k];
      if (!covers(run, frame)) continue;
      const box = boxes[at++];
      box.name = run.name;
      box.group = run.group;
      box.data = run.data;
      box.radius = run.radius + run.steps[(frame - run.first + 1) * BOX_CHANNELS - 1] / this.#stepsPerMetre;
      this.#place(run, frame, box.from, box.to);
      const earlier = covers(run, before) ? run : runNamed(runs, run.name, before);
      this.#place(earlier ?? run, earlier ? before : frame, box.lastFrom, box.lastTo);
    }
    return boxes;
  }

  #baked(frame: number): number {
    if (frame <= this.frames) return frame;
    const start = this.#loopStart;
    return start === 0 ? this.frames : start + ((frame - start) % (this.frames - start + 1));
  }

  #place({ first, steps }: Run, frame: number, from: Point, to: Point): void {
    const at = (frame - first) * BOX_CHANNELS;
    for (let axis = 0; axis < 3; axis++) {
      from[axis] = steps[at + axis] / this.#stepsPerMetre;
      to[axis] = (steps[at + axis] + steps[at + 3 + axis]) / this.#stepsPerMetre;
    }
  }
}

function runNamed(runs: readonly Run[], name: string, frame: number): Run | undefined {
  for (let k = 0; k < runs.length; k++) if (runs[k].name === name && covers(runs[k], frame)) return runs[k];
  return undefined;
}

/** The numbers start as fractions, so that the engine stores them in place from the first query on. */
function blankBox(): Box {
  const point = (): Point => [0.5, 0.5, 0.5];
  const [from, to, lastFrom, lastTo] = [point(), point(), point(), point()];
  return { name: "", from, to, radius: 0.5, data: undefined, group: undefined, lastFrom, lastTo };
}
