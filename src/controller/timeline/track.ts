import type { EventData } from "../../format/character-data.js";
import { clipTiming } from "../../format/clip-windows.js";
import type { Timing } from "../../format/timing.js";
import type { Character, Names } from "../../runtime/character.js";
import { unknownName } from "../../runtime/errors.js";
import { addTravel, TRAVEL } from "../../runtime/root-motion.js";
import { checkAboveZero, layOut, SLACK_SECONDS, type Span, type SpanOptions, weigh } from "./spans.js";

export interface TimelineClip<Own extends Names = Names> extends SpanOptions {
  clip: Own["clips"];
  /**
   * How long the clip lasts. Default: one play-through, as its frame data has it. A clip that does not loop is
   * stretched to this length, unless it has a `speed`.
   */
  seconds?: number;
  /** Default: 1. */
  speed?: number;
  /** Default: true if the clip or its state is a loop. */
  loop?: boolean;
}

export interface TimelineTrack<Own extends Names = Names> {
  clips: readonly TimelineClip<Own>[];
  /** Default: `override`. */
  mode?: "override" | "additive";
  mask?: Own["masks"];
  /** From 0 to 1. Default: 1. */
  weight?: number;
}

interface PlacedClip {
  name: string;
  /** Undefined if a rebuild has lost the clip, or the track cannot play it any more. The clip keeps its span. */
  timing: Timing | undefined;
  span: Span;
  framesPerSecond: number;
}

const clock = new Float64Array(2);
const times = new Float64Array(2);
const travelled = new Float64Array(TRAVEL);

/** One track of clips, for one build of its character. */
export class Track {
  readonly spans: readonly Span[];
  readonly isAdditive: boolean;
  readonly weight: number;
  /** Masked and additive tracks leave the character where it is. */
  readonly movesRoot: boolean;
  readonly #mask: Float32Array | undefined;
  /** A weight for each node. It is an array because a number that is passed to a blend would be allocated. */
  readonly #shares: Float32Array;
  readonly #clips: readonly PlacedClip[];
  readonly #character: Character;

  /**
   * `earlier` is this track before a rebuild. With it nothing is refused, because a rebuild must not stop a running
   * game.
   */
  constructor(character: Character, options: TimelineTrack, earlier?: Track) {
    const { clips, mode = "override", mask, weight = 1 } = options;
    const { data, id } = character;
    if (!earlier) check(character, options);
    const hasMask = mask === undefined || Object.hasOwn(data.masks ?? {}, mask);
    this.#character = character;
    this.isAdditive = mode === "additive";
    this.weight = hasMask ? weight : 0;
    this.movesRoot = !this.isAdditive && mask === undefined;
    this.#shares = new Float32Array(character.contents.bundle?.layout.nodes.length ?? 0);
    this.#mask = mask !== undefined && hasMask && character.contents.bundle ? character.createMask(mask) : undefined;

    const timed = clips.map((clip, index) => {
      const found = Object.hasOwn(data.clips, clip.clip) ? data.clips[clip.clip] : undefined;
      const playable = (found?.additive !== undefined) === this.isAdditive ? found : undefined;
      const timing = playable && clipTiming(data, clip.clip, { loops: clip.loop });
      const before = earlier?.spans[index];
      const natural = timing ? timing.length / data.fps : 0;
      const loops = timing !== undefined && timing.loopStart >= 0;
      const speed = clip.speed ?? (loops || clip.seconds === undefined ? 1 : natural / clip.seconds);
      const seconds = clip.seconds ?? (!timing && before ? before.end - before.start : natural / speed);
      return { ...clip, label: `${id}'s ${clip.clip}`, timing, speed, seconds };
    });
    this.spans = layOut(timed, earlier !== undefined);
    this.#clips = timed.map(({ clip, timing, speed }, index) => ({
      name: clip,
      timing,
      span: this.spans[index],
      framesPerSecond: speed * data.fps,
    }));
  }

  /** Lists each clip's events on every lap. An event comes at the start of the state frame that it falls in. */
  *events(): Generator<{ at: number; event: EventData }> {
    if (this.weight === 0) return;
    for (const { timing, span, framesPerSecond } of this.#clips) {
      for (const { frame, event } of timing?.events(Math.ceil((span.end - span.start) * framesPerSecond)) ?? []) {
        const at = span.start + (frame - 1) / framesPerSecond;
        if (at < span.end - SLACK_SECONDS) yield { at, event };
      }
    }
  }

  /**
   * Plays over `pose` at the time in `now[0]`. `out` and `spare` are poses to work in.
   * `holds` means that nothing is below the track. It then keeps a pose before, between and after its clips.
   */
  apply(now: Float64Array, holds: boolean, pose: Float32Array, out: Float32Array, spare: Float32Array): void {
    const shares = this.#shares;
    weigh(this.spans, now);
    let total = 0;
    let held: PlacedClip | undefined;
    for (let k = 0; k < this.#clips.length; k++) {
      const clip = this.#clips[k];
      if (!clip.timing) continue;
      if (!held || clip.span.start <= now[0] + SLACK_SECONDS) held = clip;
      if (clip.span.weight === 0) continue;
      this.#sampleClip(clip, clip.timing, now, total === 0 ? out : spare);
      if (total > 0) {
        for (let node = 0; node < shares.length; node++) shares[node] = clip.span.weight / (total + clip.span.weight);
        this.#character.blend(out, spare, 1, shares);
      }
      total += clip.span.weight;
    }
    if (holds && held?.timing) {
      if (total === 0) this.#sampleClip(held, held.timing, now, out);
      total = 1;
    }
    const weight = total * this.weight;
    if (weight === 0) return;
    const mask = this.#mask;
    for (let node = 0; node < shares.length; node++) shares[node] = mask ? weight * mask[node] : weight;
    if (this.isAdditive) this.#character.add(pose, out, 1, shares);
    else if (mask || weight < 1) this.#character.blend(pose, out, 1, shares);
    else pose.set(out);
  }

  /**
   * Blends the track's root motion from `between[0]` to `between[1]` into `step`, which holds that of the tracks below.
   */
  travel(between: Float64Array, holds: boolean, step: Float64Array): void {
    clock[0] = (between[0] + between[1]) / 2;
    weigh(this.spans, clock);
    if (clock[1] === 0) return;
    const scale = holds ? this.weight / clock[1] : this.weight;
    for (let axis = 0; axis < TRAVEL; axis++) step[axis] *= 1 - clock[1] * scale;
    for (let k = 0; k < this.#clips.length; k++) {
      const { timing, span, framesPerSecond } = this.#clips[k];
      if (span.weight === 0 || !timing?.clip.rootMotion) continue;
      times[0] = Math.max(0, between[0] - span.start) * framesPerSecond;
      times[1] = Math.max(0, between[1] - span.start) * framesPerSecond;
      timing.toTravelTimes(times);
      addTravel(travelled.fill(0), 0, timing, times);
      for (let axis = 0; axis < TRAVEL; axis++) step[axis] += travelled[axis] * span.weight * scale;
    }
  }

  #sampleClip(clip: PlacedClip, timing: Timing, now: Float64Array, out: Float32Array): void {
    const { span } = clip;
    clock[0] = (Math.min(Math.max(now[0], span.start), span.end) - span.start) * clip.framesPerSecond;
    timing.toPoseTime(clock);
    clock[0] /= this.#character.data.fps;
    this.#character.sampleAt(clip.name, clock, out);
  }
}

function check({ id, data }: Character, { clips, mode = "override", mask, weight = 1 }: TimelineTrack): void {
  const masks = Object.keys(data.masks ?? {});
  if (mask !== undefined && !masks.includes(mask)) throw unknownName(id, "mask", mask, masks);
  if (mode !== "override" && mode !== "additive") throw unknownName("A track", "mode", mode, ["override", "additive"]);
  if (!(weight >= 0 && weight <= 1)) throw new RangeError(`A track's weight is from 0 to 1, not ${weight}.`);
  for (const { clip, speed = 1 } of clips) {
    if (!Object.hasOwn(data.clips, clip)) throw unknownName(id, "clip", clip, Object.keys(data.clips));
    checkAboveZero(`${id}'s ${clip}`, "speed", speed);
    const needed = data.clips[clip].additive ? "additive" : "override";
    if (mode !== needed) throw new RangeError(`${id}'s ${clip} needs a track whose mode is ${needed}.`);
  }
}
