import type { ClipData, EventData } from "../../format/character-data.js";
import type { Character, Names } from "../../runtime/character.js";
import { unknownName } from "../../runtime/errors.js";
import { addTravel, TRAVEL } from "../../runtime/root-motion.js";
import { checkAboveZero, layOut, SLACK_SECONDS, type Span, type SpanOptions, weigh } from "./spans.js";

export interface TimelineClip<Own extends Names = Names> extends SpanOptions {
  clip: Own["clips"];
  /** How long it lasts. Default: once through. A clip that does not loop is stretched to this, unless it has a `speed`. */
  seconds?: number;
  /** Default: 1. */
  speed?: number;
  /** Default: as the clip does. */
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

interface Placed {
  name: string;
  /** Absent if a rebuild has lost the clip, or the track can no longer play it. It keeps its time. */
  data: ClipData | undefined;
  span: Span;
  framesPerSecond: number;
  /** From 0, or -1 if it plays once. */
  loopStart: number;
  /** How many poses it has, a loop's closing pose included. */
  poses: number;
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
  /** A weight for each node. A weight that was passed to a blend as a number would be allocated. */
  readonly #shares: Float32Array;
  readonly #clips: readonly Placed[];
  readonly #character: Character;

  /** `earlier` is this track before a rebuild, which must not stop a game that is running. */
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
      const before = earlier?.spans[index];
      const natural = playable ? playable.frames / data.fps : 0;
      const loops = clip.loop ?? playable?.loopStart !== undefined;
      const speed = clip.speed ?? (loops || clip.seconds === undefined ? 1 : natural / clip.seconds);
      const seconds = clip.seconds ?? (!playable && before ? before.end - before.start : natural / speed);
      return { ...clip, label: `${id}'s ${clip.clip}`, playable, loops, speed, seconds };
    });
    this.spans = layOut(timed, earlier !== undefined);
    this.#clips = timed.map(({ clip, playable, loops, speed }, index) => ({
      name: clip,
      data: playable,
      span: this.spans[index],
      framesPerSecond: speed * data.fps,
      loopStart: loops ? (playable?.loopStart ?? 1) - 1 : -1,
      poses: (playable?.frames ?? 1) + (playable?.loopStart === undefined ? 0 : 1),
    }));
  }

  /** Each clip's events, on every lap, at the timeline's times. */
  *events(): Generator<{ at: number; event: EventData }> {
    if (this.weight === 0) return;
    for (const { data, span, framesPerSecond, loopStart } of this.#clips) {
      if (!data) continue;
      for (const event of data.events) {
        const repeats = loopStart >= 0 && event.frame - 1 >= loopStart;
        const period = repeats ? data.frames - loopStart : Number.POSITIVE_INFINITY;
        for (let frame = event.frame - 1; ; frame += period) {
          const at = span.start + frame / framesPerSecond;
          if (at >= span.end - SLACK_SECONDS) break;
          yield { at, event };
        }
      }
    }
  }

  /**
   * Plays over `pose` at the time in `now[0]`. `out` and `spare` are poses to work in.
   * With `holds` there is nothing below it, so between clips it keeps the last pose, and before the first that one's.
   */
  apply(now: Float64Array, holds: boolean, pose: Float32Array, out: Float32Array, spare: Float32Array): void {
    const shares = this.#shares;
    weigh(this.spans, now);
    let total = 0;
    let held: Placed | undefined;
    for (let k = 0; k < this.#clips.length; k++) {
      const clip = this.#clips[k];
      if (!clip.data) continue;
      if (!held || clip.span.start <= now[0] + SLACK_SECONDS) held = clip;
      if (clip.span.weight === 0) continue;
      this.#sampleClip(clip, clip.data, now, total === 0 ? out : spare);
      if (total > 0) {
        for (let node = 0; node < shares.length; node++) shares[node] = clip.span.weight / (total + clip.span.weight);
        this.#character.blend(out, spare, 1, shares);
      }
      total += clip.span.weight;
    }
    if (holds && held?.data) {
      if (total === 0) this.#sampleClip(held, held.data, now, out);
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

  /** Blends its root motion between the times `between[0]` and `between[1]` over `step`, which is that of the tracks below. */
  travel(between: Float64Array, holds: boolean, step: Float64Array): void {
    clock[0] = (between[0] + between[1]) / 2;
    weigh(this.spans, clock);
    if (clock[1] === 0) return;
    const scale = holds ? this.weight / clock[1] : this.weight;
    for (let axis = 0; axis < TRAVEL; axis++) step[axis] *= 1 - clock[1] * scale;
    for (let k = 0; k < this.#clips.length; k++) {
      const { data, span, framesPerSecond, loopStart, poses } = this.#clips[k];
      if (span.weight === 0 || !data?.rootMotion) continue;
      times[0] = Math.max(0, between[0] - span.start) * framesPerSecond;
      times[1] = Math.max(0, between[1] - span.start) * framesPerSecond;
      travelled.fill(0);
      addTravel(travelled, 0, data.rootMotion, times, loopStart < 0 ? poses : data.frames, loopStart);
      for (let axis = 0; axis < TRAVEL; axis++) step[axis] += travelled[axis] * span.weight * scale;
    }
  }

  #sampleClip(clip: Placed, { frames }: ClipData, now: Float64Array, out: Float32Array): void {
    const { span, loopStart } = clip;
    let frame = (Math.min(Math.max(now[0], span.start), span.end) - span.start) * clip.framesPerSecond;
    if (loopStart >= 0 && frame >= frames) frame = loopStart + ((frame - loopStart) % (frames - loopStart));
    clock[0] = frame / this.#character.data.fps;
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
