import type { Names } from "../../runtime/character.js";
import { unknownName } from "../../runtime/errors.js";
import { TRAVEL } from "../../runtime/root-motion.js";
import { HEADER, isBare, Seal } from "../../runtime/snapshot.js";
import { Actor, type ActorOptions } from "./actor.js";
import { checkSeconds, layOut, SLACK_SECONDS, type Span, type SpanOptions, weigh } from "./spans.js";

/** `ActorNames` has the names of each actor's character, and is inferred. */
export interface TimelineOptions<ActorNames extends Record<string, Names> = Record<string, Names>> {
  actors?: { readonly [Name in keyof ActorNames]: ActorOptions<ActorNames[Name]> };
  /** `at` is in seconds. */
  signals?: readonly { at: number; name: string }[];
  /** The game's own tracks, such as for a camera, a light or a sound. */
  customTracks?: readonly { clips: readonly CustomClip[] }[];
  onSignal?(name: string): void;
  /** Called for each event of a clip. */
  onEvent?(name: ActorNames[keyof ActorNames]["events"], argument: string | undefined, actor: Actor): void;
}

export interface CustomClip extends SpanOptions {
  seconds: number;
  /** Called at every update and seek. Outside the clip, `weight` is 0 and `time` stays at the clip's nearer end. */
  update(now: { readonly time: number; readonly weight: number }): void;
}

/** A signal, or a clip's event if `actor` is set. */
interface Cue {
  at: number;
  name: string;
  argument?: string;
  actor?: Actor;
}

/** `hasPlayed` is 1 if the time was reached by playing, so that the cues at exactly that time have been called. */
const Slot = { time: 0, hasPlayed: 1, origins: 2 } as const;

/** A scene of clips for several characters. What it shows depends only on its time. */
export class Timeline<ActorNames extends Record<string, Names> = Record<string, Names>> {
  readonly actors: readonly Actor[];
  readonly #options: TimelineOptions;
  readonly #custom: { clips: readonly CustomClip[]; spans: Span[] }[];
  readonly #memory = new Float64Array(Slot.origins);
  readonly #clock = new Float64Array(2);
  readonly #now = { time: 0, weight: 0 };
  readonly #seal: Seal;
  #duration = 0;
  #cues: Cue[] = [];
  #nextCue = 0;

  constructor(options: TimelineOptions<ActorNames>) {
    this.#options = options as TimelineOptions;
    const { actors = {}, signals = [], customTracks = [] } = this.#options;
    for (const { at, name } of signals) checkSeconds(`The signal ${name}`, "at", at);
    this.actors = Object.entries(actors).map(([name, actor]) => new Actor(name, actor));
    this.#custom = customTracks.map(({ clips }, track) => ({
      clips,
      spans: layOut(clips.map((clip, index) => ({ ...clip, label: `customTracks[${track}].clips[${index}]` }))),
    }));
    // A rebuild changes a scene's times, so a snapshot identifies its scene only by names.
    const cast = Object.entries(actors).map(([name, { character, tracks }]) => [
      name,
      character.id,
      tracks.map(({ clips }) => clips.map(({ clip }) => clip)),
    ]);
    const custom = customTracks.map(({ clips }) => clips.length);
    this.#seal = new Seal(
      "this timeline",
      "timeline",
      cast,
      signals.map(({ name }) => name),
      custom,
    );
    this.#schedule();
    this.#showActors();
  }

  /** In seconds, from 0 to `duration`. */
  get time(): number {
    return this.#memory[Slot.time];
  }

  /** The time of the last clip's end or the last signal, whichever is later. */
  get duration(): number {
    this.#refresh();
    return this.#duration;
  }

  get finished(): boolean {
    return this.duration <= this.time;
  }

  actor(name: keyof ActorNames & string): Actor {
    for (let k = 0; k < this.actors.length; k++) if (this.actors[k].name === name) return this.actors[k];
    throw unknownName("The timeline", "actor", name, Object.keys(this.#options.actors ?? {}));
  }

  /** Advances the time, and then calls the signals and events that were reached, in order. */
  update(seconds: number): void {
    if (!(seconds >= 0 && seconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`Cannot update by ${seconds} seconds.`);
    this.#checkOrigins();
    this.#refresh();
    const memory = this.#memory;
    const time = memory[Slot.time] + seconds;
    memory[Slot.time] = time < this.#duration - SLACK_SECONDS ? time : this.#duration;
    if (seconds > 0) memory[Slot.hasPlayed] = 1;
    this.#show();
    // A callback may seek, which ends this loop.
    while (this.#isCueDue()) {
      const { name, argument, actor } = this.#cues[this.#nextCue++];
      if (actor) this.#options.onEvent?.(name, argument, actor);
      else this.#options.onSignal?.(name);
    }
  }

  /**
   * Jumps to a time, without calling signals or events. Those at exactly that time are called when playing continues.
   */
  seek(time: number): void {
    if (Number.isNaN(time + 0)) throw new RangeError(`Cannot seek to ${time} seconds.`);
    this.#checkOrigins();
    this.#goTo(time, 0);
  }

  /** Saves the timeline. Pass an earlier snapshot to overwrite it, and nothing is allocated. */
  save(snapshot: Float64Array = new Float64Array(this.#snapshotLength)): Float64Array {
    if (snapshot.length !== this.#snapshotLength) throw new RangeError("That is not a snapshot of this timeline.");
    this.#checkOrigins();
    snapshot.set(this.#memory, HEADER);
    for (let k = 0, at = HEADER + Slot.origins; k < this.actors.length; k++, at += TRAVEL) {
      const { origin } = this.actors[k];
      snapshot[at] = origin.x;
      snapshot[at + 1] = origin.y;
      snapshot[at + 2] = origin.z;
      snapshot[at + 3] = origin.yaw;
    }
    this.#seal.close(snapshot, snapshot.length);
    return snapshot;
  }

  /** Restores and shows a snapshot from any timeline with these options. No signal or event is called. */
  restore(snapshot: ArrayLike<number>): void {
    const start = isBare(snapshot, this.#snapshotLength - HEADER) ? 0 : HEADER;
    if (start === HEADER) this.#seal.check(snapshot);
    for (let k = 0, at = start + Slot.origins; k < this.actors.length; k++, at += TRAVEL) {
      const { origin } = this.actors[k];
      origin.x = snapshot[at];
      origin.y = snapshot[at + 1];
      origin.z = snapshot[at + 2];
      origin.yaw = snapshot[at + 3];
    }
    this.#goTo(snapshot[start + Slot.time], snapshot[start + Slot.hasPlayed]);
  }

  #goTo(time: number, hasPlayed: number): void {
    this.#refresh();
    this.#memory[Slot.time] = Math.max(0, Math.min(time, this.#duration));
    this.#memory[Slot.hasPlayed] = hasPlayed;
    this.#findNextCue();
    this.#show();
  }

  #show(): void {
    this.#showActors();
    const clock = this.#clock;
    const now = this.#now;
    for (let track = 0; track < this.#custom.length; track++) {
      const { clips, spans } = this.#custom[track];
      weigh(spans, clock);
      for (let k = 0; k < clips.length; k++) {
        now.time = Math.max(0, Math.min(clock[0] - spans[k].start, clips[k].seconds));
        now.weight = spans[k].weight;
        clips[k].update(now);
      }
    }
  }

  #showActors(): void {
    this.#clock[0] = this.#memory[Slot.time];
    for (let k = 0; k < this.actors.length; k++) this.actors[k].show(this.#clock);
  }

  #isCueDue(): boolean {
    const memory = this.#memory;
    if (memory[Slot.hasPlayed] === 0 || this.#nextCue === this.#cues.length) return false;
    return this.#cues[this.#nextCue].at <= memory[Slot.time] + SLACK_SECONDS;
  }

  #findNextCue(): void {
    const cues = this.#cues;
    const calledTo = this.#memory[Slot.time] + (this.#memory[Slot.hasPlayed] === 1 ? SLACK_SECONDS : -SLACK_SECONDS);
    for (this.#nextCue = 0; this.#nextCue < cues.length && cues[this.#nextCue].at <= calledTo; ) this.#nextCue++;
  }

  #refresh(): void {
    let isRebuilt = false;
    for (let k = 0; k < this.actors.length; k++) isRebuilt = this.actors[k].refresh() || isRebuilt;
    if (!isRebuilt) return;
    this.#schedule();
    this.#showActors();
  }

  #schedule(): void {
    const events = this.actors.flatMap((actor) =>
      actor.tracks
        .flatMap((track) => [...track.events()])
        .map(({ at, event }) => ({ at, name: event.name, argument: event.argument, actor })),
    );
    const signals = (this.#options.signals ?? []).map(({ at, name }) => ({ at, name }));
    this.#cues = [...signals, ...events].sort((a, b) => a.at - b.at);
    const spans = [...this.actors.flatMap(({ tracks }) => tracks), ...this.#custom].flatMap((track) => track.spans);
    this.#duration = Math.max(this.#cues.at(-1)?.at ?? 0, ...spans.map(({ end }) => end));
    this.#memory[Slot.time] = Math.min(this.#memory[Slot.time], this.#duration);
    this.#findNextCue();
  }

  get #snapshotLength(): number {
    return HEADER + Slot.origins + this.actors.length * TRAVEL;
  }

  #checkOrigins(): void {
    for (let k = 0; k < this.actors.length; k++) this.actors[k].checkOrigin();
  }
}
