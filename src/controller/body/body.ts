import type { BodyData } from "../../format/body-data.js";
import type { Character } from "../../runtime/character.js";
import type { Place } from "../place.js";
import type { Playhead } from "../playhead.js";

/** All that is done to a pose after the layers. */
export class Body {
  /** @internal All that changes. */
  readonly memories: Float64Array[] = [];

  /** @internal */
  constructor(_character: Character, _data: BodyData, _place: Place, _layers: readonly Playhead[]) {}

  /** @internal The layers' next pose jumps, and the jump is to be smoothed away over this long. */
  inertialize(_seconds: number): void {}

  /** @internal At every step, whether or not a pose is made. */
  advance(_seconds: number): void {}

  /** @internal `seconds` have passed since the last pose. */
  apply(_pose: Float32Array, _seconds: number, _footIk: number): void {}
}
