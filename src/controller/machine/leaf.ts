import type { CharacterData, ClipData, WindowData } from "../../format/character-data.js";
import { clipWindows } from "../../format/clip-windows.js";
import type { ClipMotionData } from "../../format/controller-data.js";

const NO_CLIP: ClipData = { frames: 1, events: [], errorMm: 0 };

/**
 * A clip in a state. All of a state's clips are at one phase, which counts its cycles from 0.
 * A cycle is cut into equal spans of phase, and each clip says which of its frames a span plays.
 */
export class Leaf {
  readonly name: string | undefined;
  readonly clip: ClipData;
  readonly footIk: number;
  readonly windows: readonly WindowData[];
  /** From 0, or -1 for a clip that does not loop. */
  readonly loopStart: number;
  /** The share of its frames that each cycle after the first plays: less than 1 if it has a lead-in. */
  readonly lapShare: number;
  /** Neither a loop nor a single pose. */
  readonly playsOnce: boolean;
  /** The clip time at which each span starts, and at which the last ends. */
  readonly #bounds: Float64Array;
  /** 0 for a single pose, which has no say in how long a blend lasts. */
  readonly spanSeconds: Float64Array;

  /** With `syncsFeet`, spans run from one footfall to the next, starting with the left. */
  constructor(data: CharacterData, { clip, speed, footIk }: ClipMotionData, spans: number, syncsFeet: boolean) {
    this.name = clip ?? undefined;
    this.clip = clip === null ? NO_CLIP : data.clips[clip];
    this.footIk = footIk;
    this.windows = clip === null ? [] : clipWindows(data, clip);
    const { frames, loopStart = 0, sync = [] } = this.clip;
    this.loopStart = loopStart - 1;
    this.lapShare = 1 - Math.max(0, this.loopStart) / frames;
    this.playsOnce = this.loopStart < 0 && frames > 1;
    const first = Math.max(
      0,
      sync.findIndex(({ name }) => name === "left"),
    );
    this.#bounds = Float64Array.from({ length: spans + 1 }, (_, span) =>
      syncsFeet && sync.length === spans
        ? sync[(first + span) % spans].frame - 1 + Math.floor((first + span) / spans) * frames
        : (frames * span) / spans,
    );
    this.spanSeconds = this.#bounds
      .slice(1)
      .map((end, span) => (frames > 1 ? (end - this.#bounds[span]) / data.fps / speed : 0));
  }

  /** Turns a phase in `clock[at]` into clip frames from 0, not wrapped. An array spares the allocation of a result. */
  toTime(clock: Float64Array, at: number): void {
    const bounds = this.#bounds;
    const cycles = Math.floor(clock[at]);
    const position = (clock[at] - cycles) * (bounds.length - 1);
    const span = Math.min(Math.floor(position), bounds.length - 2);
    const { frames } = this.clip;
    const time = cycles * frames + bounds[span] + (bounds[span + 1] - bounds[span]) * (position - span);
    clock[at] = this.loopStart > 0 && time > frames ? frames + (time - frames) * this.lapShare : time;
  }

  /** How far through its own frames the clip is at a phase of its first cycle. */
  shareAt(phase: number): number {
    const clock = Float64Array.of(phase);
    this.toTime(clock, 0);
    return (clock[0] / this.clip.frames) % 1;
  }

  /** The reverse of `shareAt`. */
  phaseAt(share: number): number {
    const bounds = this.#bounds;
    const { frames } = this.clip;
    const time = share * frames + (share * frames < bounds[0] ? frames : 0);
    let span = 0;
    while (span < bounds.length - 2 && bounds[span + 1] <= time) span++;
    return (span + (time - bounds[span]) / (bounds[span + 1] - bounds[span])) / (bounds.length - 1);
  }

  /** Brings the time in `clock[0]` into the clip: round its loop, or held on its last frame. */
  wrap(clock: Float64Array): void {
    const { frames } = this.clip;
    if (this.loopStart < 0) clock[0] = Math.min(clock[0], frames - 1);
    else if (clock[0] >= frames) clock[0] = this.loopStart + ((clock[0] - this.loopStart) % (frames - this.loopStart));
  }
}
