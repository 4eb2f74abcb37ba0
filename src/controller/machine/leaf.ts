import type { CharacterData } from "../../format/character-data.js";
import { clipTiming } from "../../format/clip-windows.js";
import type { ClipMotionData, ControllerStateData } from "../../format/controller-data.js";
import { Timing } from "../../format/timing.js";

const EMPTY = new Timing({ clip: null, play: "free" }, { frames: 1, events: [], errorMm: 0 });

/**
 * One clip in a state's blend tree. All clips of a state share one phase, which counts the state's cycles from 0.
 * A cycle is cut into equal spans of phase, and each leaf says which of its own state frames a span plays.
 */
export class Leaf {
  readonly name: string | undefined;
  readonly timing: Timing;
  readonly footIk: number;
  readonly loops: boolean;
  readonly travels: boolean;
  readonly hasEvents: boolean;
  /** The length of each later cycle, as a share of the first. It is less than 1 for a loop with a lead-in. */
  readonly lapShare: number;
  /** The clip is neither a loop nor a single pose. */
  readonly playsOnce: boolean;
  /** The state time at which each span starts, and then the time at which the last span ends. */
  readonly #bounds: Float64Array;
  /** These are 0 for a single pose, which has no say in how long a blend lasts. */
  readonly spanSeconds: Float64Array;

  /** With `syncsFeet`, spans run from one footfall to the next, starting with the left. */
  constructor(data: CharacterData, { clip, speed, footIk }: ClipMotionData, spans: number, state: ControllerStateData) {
    const timing = clip === null ? EMPTY : clipTiming(data, clip, { stateName: state.name });
    const { length } = timing;
    const { frames, sync = [] } = timing.clip;
    const isPose = frames <= 1 && length <= 1;
    this.name = clip ?? undefined;
    this.timing = timing;
    this.footIk = footIk;
    this.loops = timing.loopStart >= 0;
    this.travels = timing.clip.rootMotion !== undefined;
    this.hasEvents = timing.clip.events.length > 0;
    this.lapShare = this.loops ? timing.lapLength / length : 1;
    this.playsOnce = !this.loops && !isPose;
    const first = Math.max(
      0,
      sync.findIndex(({ name }) => name === "left"),
    );
    this.#bounds = Float64Array.from({ length: spans + 1 }, (_, span) =>
      state.syncsFeet && sync.length === spans
        ? timing.stateTimeOf(sync[(first + span) % spans].frame - 1) + Math.floor((first + span) / spans) * length
        : (length * span) / spans,
    );
    this.spanSeconds = this.#bounds
      .slice(1)
      .map((end, span) => (isPose ? 0 : (end - this.#bounds[span]) / data.fps / speed));
  }

  /** Turns the phase in `clock[at]` into a state time, which counts on through the laps of a loop. */
  toStateTime(clock: Float64Array, at: number): void {
    const bounds = this.#bounds;
    const cycles = Math.floor(clock[at]);
    const position = (clock[at] - cycles) * (bounds.length - 1);
    const span = Math.min(Math.floor(position), bounds.length - 2);
    const { length } = this.timing;
    const time = cycles * length + bounds[span] + (bounds[span + 1] - bounds[span]) * (position - span);
    clock[at] = this.lapShare !== 1 && time > length ? length + (time - length) * this.lapShare : time;
  }

  /** The share of its own length that the leaf has played at a phase of the first cycle. */
  shareAt(phase: number): number {
    const clock = Float64Array.of(phase);
    this.toStateTime(clock, 0);
    return (clock[0] / this.timing.length) % 1;
  }

  /** The reverse of `shareAt`. */
  phaseAt(share: number): number {
    const bounds = this.#bounds;
    const { length } = this.timing;
    const time = share * length + (share * length < bounds[0] ? length : 0);
    let span = 0;
    while (span < bounds.length - 2 && bounds[span + 1] <= time) span++;
    return (span + (time - bounds[span]) / (bounds[span + 1] - bounds[span])) / (bounds.length - 1);
  }
}
