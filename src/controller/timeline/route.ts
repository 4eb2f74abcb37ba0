import { moveBy, type Place } from "../../runtime/place.js";
import { TRAVEL } from "../../runtime/root-motion.js";
import type { Track } from "./track.js";

const between = new Float64Array(2);
const step = new Float64Array(TRAVEL);
const move: Place = { x: 0, y: 0, z: 0, yaw: 0 };

/**
 * Where root motion takes a character at each time. Blended motion has to be summed, and a sum over the game's steps
 * would depend on their size. So the motion is summed once, at fixed times. A look-up then adds the motion since the
 * last fixed time.
 */
export class Route {
  readonly #tracks: readonly Track[];
  readonly #holding: Track | undefined;
  readonly #times: Float64Array;
  readonly #places: Float64Array;

  constructor(tracks: readonly Track[], holding: Track | undefined, fps: number) {
    this.#tracks = tracks.filter(({ movesRoot }) => movesRoot);
    this.#holding = holding;
    const corners = this.#tracks.flatMap(({ spans }) =>
      spans.flatMap(({ start, end, fadeIn, fadeOut }) => [start, start + fadeIn, Math.max(0, end - fadeOut), end]),
    );
    const frames = Array.from({ length: Math.max(0, ...corners) * fps + 1 }, (_, frame) => frame / fps);
    this.#times = Float64Array.from(new Set([...frames, ...corners])).sort();
    this.#places = new Float64Array(this.#times.length * TRAVEL);
    const place = { x: 0, y: 0, z: 0, yaw: 0 };
    for (let k = 1; k < this.#times.length; k++) {
      between.set(this.#times.subarray(k - 1, k + 1));
      this.#goOn(place);
      this.#places.set([place.x, place.y, place.z, place.yaw], k * TRAVEL);
    }
  }

  /** Moves `place` from the start to where it is at the time in `clock[0]`. */
  follow(clock: Float64Array, place: Place): void {
    const times = this.#times;
    let index = 0;
    for (let last = times.length - 1; index < last; ) {
      const middle = (index + last + 1) >> 1;
      if (times[middle] <= clock[0]) index = middle;
      else last = middle - 1;
    }
    moveByNumbers(place, this.#places, index * TRAVEL);
    between[0] = times[index];
    between[1] = clock[0];
    this.#goOn(place);
  }

  #goOn(place: Place): void {
    step.fill(0);
    for (let k = 0; k < this.#tracks.length; k++)
      this.#tracks[k].travel(between, this.#tracks[k] === this.#holding, step);
    moveByNumbers(place, step, 0);
  }
}

function moveByNumbers(place: Place, numbers: Float64Array, at: number): void {
  move.x = numbers[at];
  move.y = numbers[at + 1];
  move.z = numbers[at + 2];
  move.yaw = numbers[at + 3];
  moveBy(place, move);
}
