import { type CharacterData, HIT_DIRECTIONS, type HitReactionData, type WindowData } from "../format/character-data.js";
import type { GameData } from "../format/combat-data.js";
import type { CharacterEntry } from "../format/manifest.js";
import type { Pack, TargetedCurve } from "../format/pack.js";
import type { Box, BoxBuffer } from "../format/state-boxes.js";
import type { Bundle, PoseLayout } from "./bundle.js";
import { noPoses, RuntimeError, unknownName } from "./errors.js";
import { checkFinite, checkFrames } from "./finite.js";
import { type Matrix, nodeMatrix } from "./matrices.js";
import type { PackedClip } from "./packed-clip.js";
import { addWholePose, blendPoses, normaliseRotations, shareOfPose } from "./pose.js";
import { Seal } from "./snapshot.js";
import { asMissing, boxesOf, type State, statesOf } from "./state.js";

/** The names that a character has. The generated types narrow each to a union. */
export interface Names {
  states: string;
  clips: string;
  events: string;
  masks: string;
  sockets: string;
  /** The parameters of the character's controller. */
  parameters: string;
  layers: string;
  /** The generated types have these two only for a character that has some. */
  costumes?: string;
  palettes?: string;
}

/** The type of the game's data on a state, a window, a hitbox or a hurtbox. The generated types narrow it. */
export type DataOf<Own extends Names, Holder extends "state" | "window" | "hitbox" | "hurtbox"> = Own extends {
  data: Record<Holder, infer Declared>;
}
  ? Declared
  : GameData | undefined;

/** A state, or a clip to be played as a state of its own. */
export type Playable<Own extends Names> = Own["states"] | Own["clips"];

export interface Hit {
  /** The length of the hitstun, in frames. */
  hitstun: number;
  /** Default: `side`. */
  direction?: HitReactionData["direction"];
  /** The character is on the ground, and the hit does not lift it. */
  grounded?: boolean;
}

/** @internal */
export interface Contents {
  entry: CharacterEntry;
  data: CharacterData;
  bundle?: Bundle;
  /** The packs that are loaded, by name. */
  packs: Map<string, Pack>;
  /** Adds a pack to the character's contents, which may have been rebuilt meanwhile. */
  loadPack(character: Character, name: string): Promise<void>;
}

/** A loaded character: frame data and clips, shared by all of its players and never changed by them. */
export class Character<Own extends Names = Names> {
  /** @internal Counts the rebuilds that have been swapped in. */
  revision = 0;
  /** @internal */
  contents: Contents;
  /** @internal The state that is stretched to an attack's landing lag. */
  landingLagState?: State;
  /** @internal The fidgets that have a clip. */
  fidgetNumbers: number[] = [];
  /** @internal True if, after a rebuild, a fresh load would give some state another number. */
  isRenumbered = false;
  /** @internal Marks the snapshots of this character's players. */
  readonly playerSeal: Seal;
  /**
   * A state's index here is its number. Numbers stay the same through rebuilds, so a fresh load may number the states
   * differently.
   */
  readonly #states: State[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #listeners = new Set<() => unknown>();
  /** The clips that have been played since the last rebuild. */
  readonly #clips = new Map<string, PackedClip>();
  readonly #clock = new Float64Array(1);
  readonly #weight = new Float64Array(1);

  /** @internal */
  constructor(
    readonly id: string,
    contents: Contents,
  ) {
    this.contents = contents;
    this.playerSeal = new Seal(`a player of ${id}`, "player", id);
    this.#adoptStates();
  }

  /** The data file. */
  get data(): CharacterData {
    return this.contents.data;
  }

  /** True if the character's last build failed, so that this is an earlier build. */
  get stale(): boolean {
    return this.contents.entry.stale === true;
  }

  /** The .glb, for the engine's own loader. */
  get glb(): Uint8Array {
    return this.bundle.bytes;
  }

  get layout(): PoseLayout {
    return this.bundle.layout;
  }

  /** Loads one of the character's packs. Until then, its clips have frame data and no poses. */
  async loadPack(name: string): Promise<void> {
    const { packs = {} } = this.data;
    if (!Object.hasOwn(packs, name)) throw unknownName(this.id, "pack", name, Object.keys(packs));
    if (!this.contents.bundle) throw noPoses(this.id);
    await this.contents.loadPack(this as Character, name);
  }

  /** Whether the poses of a state or a clip are loaded. */
  hasPoses(state: Playable<Own>): boolean {
    const { clip, air } = this.state(this.numberOf(state)).data;
    const { bundle, packs, data } = this.contents;
    const needed = [clip, air].flatMap((name) => (name ? (data.clips[name]?.pack ?? []) : []));
    return bundle !== undefined && needed.every((pack) => packs.has(pack));
  }

  windowAt(state: Playable<Own>, frame: number): WindowData | undefined {
    const { timing } = this.state(this.numberOf(state));
    const index = timing.windowIndexAt(frame);
    return index < 0 ? undefined : timing.windows[index];
  }

  /** Whether the state, or its window on that frame, has the flag. */
  hasFlag(state: Playable<Own>, frame: number, flag: string): boolean {
    return (
      (this.windowAt(state, frame)?.flags?.includes(flag) ||
        this.state(this.numberOf(state)).data.flags?.includes(flag)) === true
    );
  }

  /** Whether the player may act on that frame. It is undefined if the frame data leaves that to the game. */
  isActionable(state: Playable<Own>, frame: number): boolean | undefined {
    return this.state(this.numberOf(state)).timing.isActionableOn(frame, 0);
  }

  /** Pass a buffer, and nothing is allocated. A state that has an aerial clip gives its boxes on the ground. */
  hitboxesAt(state: Playable<Own>, frame: number, buffer?: BoxBuffer): Box<DataOf<Own, "hitbox">>[] {
    checkFrames("A frame", frame, 1);
    return boxesOf(this.state(this.numberOf(state)), false).at("hitboxes", frame, buffer) as Box<never>[];
  }

  hurtboxesAt(state: Playable<Own>, frame: number, buffer?: BoxBuffer): Box<DataOf<Own, "hurtbox">>[] {
    checkFrames("A frame", frame, 1);
    return boxesOf(this.state(this.numberOf(state)), false).at("hurtboxes", frame, buffer) as Box<never>[];
  }

  /** Whether the state can be cancelled into another on that frame. `condition` is what holds, such as `hit`. */
  canCancel(state: Playable<Own>, frame: number, into: Playable<Own>, condition?: string): boolean {
    this.numberOf(into);
    return this.state(this.numberOf(state)).timing.cancelsOn(frame, into, condition);
  }

  /** The game's own data on a state. */
  stateData(state: Playable<Own>): DataOf<Own, "state"> | undefined {
    return this.state(this.numberOf(state)).data.data as never;
  }

  /** The game's own data on the window that is open on that frame. */
  windowData(state: Playable<Own>, frame: number): DataOf<Own, "window"> | undefined {
    return this.windowAt(state, frame)?.data as never;
  }

  /** The state that the spec gives for a hit. */
  reactionTo({ hitstun, direction = "side", grounded = false }: Hit): Own["states"] {
    if (!HIT_DIRECTIONS.includes(direction)) throw unknownName("A hit", "direction", direction, HIT_DIRECTIONS);
    for (const reaction of this.data.hitReactions ?? []) {
      const fits =
        hitstun <= (reaction.maxFrames ?? hitstun) &&
        direction === (reaction.direction ?? direction) &&
        grounded === (reaction.grounded ?? grounded);
      if (fits) return reaction.state;
    }
    throw new RuntimeError(
      "unknown-name",
      `${this.id}'s spec has no hit reaction for ${hitstun} frames, ${direction}.`,
    );
  }

  /** A new buffer, holding the rest pose. */
  createPose(): Float32Array {
    return this.bundle.rest.slice();
  }

  /**
   * `frame` counts from 1, may fall between frames, and holds at the clip's ends. NaN gives the first frame.
   * An additive clip gives its differences.
   */
  sampleClip(clip: Own["clips"], frame: number, pose: Float32Array): void {
    this.#clock[0] = (frame > 1 ? frame - 1 : 0) / this.contents.data.fps;
    this.sampleAt(clip, this.#clock, pose);
  }

  /** Moves `pose` toward `other`. */
  blend(pose: Float32Array, other: Float32Array, weight: number, mask?: Float32Array): void {
    checkFinite("A weight", weight);
    this.#weight[0] = weight;
    const { parts } = this.bundle;
    blendPoses(parts, pose, other, this.#weight, mask);
    normaliseRotations(parts, pose);
  }

  /** Applies a pose of an additive clip to `pose`. */
  add(pose: Float32Array, differences: Float32Array, weight = 1, mask?: Float32Array): void {
    checkFinite("A weight", weight);
    this.#weight[0] = weight;
    const { parts } = this.bundle;
    const share = shareOfPose(parts, differences, this.#weight, mask);
    normaliseRotations(parts, share);
    addWholePose(parts, pose, share);
  }

  /**
   * Returns a new array with a weight for each node. An attached object gets its bone's weight, and a skinned mesh's
   * morphs get 1. The correctives of an exact skin follow their limbs.
   */
  createMask(name: Own["masks"]): Float32Array {
    const { masks = {}, joints } = this.data;
    if (!Object.hasOwn(masks, name)) throw unknownName(this.id, "mask", name, Object.keys(masks));
    const byNode = new Map(joints.map(({ node }, joint) => [node, masks[name][joint]]));
    const weights = new Float32Array(this.layout.nodes.length);
    for (const [node, { parent }] of this.layout.nodes.entries())
      weights[node] = byNode.get(node) ?? (parent < 0 ? 1 : weights[parent]);
    return weights;
  }

  /**
   * Writes a socket's matrix in the character's space. Pass the character's world matrix as `placement` to get the
   * matrix in world space.
   */
  socketMatrix(pose: Float32Array, socket: Own["sockets"], out: Matrix, placement?: Matrix): void {
    nodeMatrix(this.bundle.layout, pose, this.socketNode(socket), out, placement);
  }

  /** The value in a pose of one of the custom properties that `export.curves` names. */
  curve(pose: Float32Array, name: string): number {
    const { curves } = this.bundle;
    const offset = curves.get(name);
    if (offset === undefined) throw unknownName(this.id, "curve", name, curves.keys());
    return pose[offset];
  }

  /**
   * Calls the listener after a rebuild has been swapped in. `Library.refresh` waits for the listener's result. Returns
   * a function that removes the listener.
   */
  onSwap(listener: () => unknown): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** @internal */
  get bundle(): Bundle {
    const { bundle } = this.contents;
    if (!bundle) throw noPoses(this.id);
    return bundle;
  }

  /** @internal */
  sampleAt(clip: string, clock: Float64Array, pose: Float32Array): void {
    this.packedClip(clip).sample(clock, pose);
  }

  /** @internal */
  packedClip(name: string): PackedClip {
    return this.#clips.get(name) ?? this.#findClip(name);
  }

  /** @internal */
  curvesInPack(clip: string): TargetedCurve[] {
    const { packs, data } = this.contents;
    const { pack = "" } = data.clips[clip];
    const curves = packs.get(pack)?.curvesOf(clip, data.joints);
    if (curves) return curves;
    throw new RuntimeError("no-poses", `${this.id}'s clip "${clip}" is in a pack. Await loadPack("${pack}") first.`);
  }

  /** @internal */
  socketNode(socket: string): number {
    const { sockets } = this.contents.data;
    if (!sockets || !Object.hasOwn(sockets, socket))
      throw unknownName(this.id, "socket", socket, Object.keys(sockets ?? {}));
    return sockets[socket].node;
  }

  /** @internal */
  numberOf(name: string): number {
    const number = this.#numbers.get(name);
    if (number === undefined) throw unknownName(this.id, "state or clip", name, this.#numbers.keys());
    return number;
  }

  /** @internal */
  state(number: number): State {
    return this.#states[number];
  }

  /** @internal The number of the state whose id is `ids[at]`, or -1. The id is in an array to avoid an allocation. */
  numberWithId(ids: Float64Array, at: number): number {
    let number = this.#states.length - 1;
    while (number >= 0 && this.#states[number].id !== ids[at]) number--;
    return number;
  }

  /** @internal */
  async swap(contents: Contents): Promise<void> {
    this.contents = contents;
    this.revision++;
    this.#clips.clear();
    this.#adoptStates();
    await Promise.all([...this.#listeners].map((listener) => listener()));
  }

  #findClip(name: string): PackedClip {
    const { clips } = this.contents.data;
    if (!Object.hasOwn(clips, name)) throw unknownName(this.id, "clip", name, Object.keys(clips));
    const [{ bundle }, additive] = [this, clips[name].additive !== undefined];
    const clip =
      clips[name].pack === undefined ? bundle.clip(name, additive) : bundle.clipOf(this.curvesInPack(name), additive);
    this.#clips.set(name, clip);
    return clip;
  }

  /** A state that a rebuild has lost is kept as a missing state, so that a player that is in it can go on. */
  #adoptStates(): void {
    for (const [number, state] of this.#states.entries()) this.#states[number] = asMissing(state);
    const present = statesOf(this.contents.data);
    for (const state of present) {
      const number = this.#numbers.get(state.name) ?? this.#states.length;
      this.#numbers.set(state.name, number);
      this.#states[number] = state;
    }
    this.isRenumbered = present.some((state, number) => state !== this.#states[number]);
    this.landingLagState = present.find(({ data }) => data.stretch?.to === "landingLag");
    this.fidgetNumbers = (this.data.fidgets?.states ?? [])
      .map((name) => this.numberOf(name))
      .filter((number) => this.#states[number].ground);
  }
}
