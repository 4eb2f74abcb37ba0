import { type HitsData, SIDES } from "../../format/body-data.js";
import type { DamageTier } from "../../format/controller-data.js";
import type { Character } from "../../runtime/character.js";
import { checkElapsed } from "../../runtime/finite.js";
import type { MovingParts } from "../../runtime/moving-parts.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { addWholePose, blendPoses } from "../../runtime/pose.js";
import { shared } from "../../runtime/shared.js";
import { ownedPart, type Part } from "../snapshot/parts.js";
import { Inertializer } from "./inertializer.js";
import { settingsOf } from "./settings.js";
import { Skeleton } from "./skeleton.js";
import { assertFinite, ease, type Point, RADIANS_PER_DEGREE, Vector } from "./space.js";

const Slot = { age: 0, quarterTurns: 1, strength: 2, quietPoses: 3, count: 4 } as const;
// After this many poses with no hit, the inertializer holds no trace of one, and can be skipped.
const QUIET = 2;

const clock = new Float64Array(1);
const away = new Vector();
const share = new Float64Array(1);
const buffersOf = shared(makeBuffers);

/** The side of the character at `place` that a point is on, in degrees: 0 in front, 90 to its left, -90 to its right. */
export function hitAngle(place: Place, point: Point): number {
  checkPlace("A place", place);
  assertFinite(point, "A point");
  away.copy(point).fromWorld(place);
  return Math.atan2(away.x, away.z) / RADIANS_PER_DEGREE;
}

/** Adds the reaction to a blow from any side over a pose. */
export class HitReaction {
  /** The seconds since the blow. */
  #age = 0;
  #quarterTurns = 0;
  #strength = 0;
  #quietPoses = 0;
  readonly #memory = new Float64Array(Slot.count);
  readonly #character: Character;
  readonly #data: HitsData;
  readonly #buffers: Buffers;
  /** The inertializer smooths only the difference that the hit makes, so the motion underneath is never held back. */
  readonly #inertializer: Inertializer;

  constructor(character: Character) {
    const data = settingsOf(character, "hits");
    this.#character = character;
    this.#data = data;
    this.#buffers = buffersOf(data, character);
    this.#inertializer = new Inertializer(character);
    this.#inertializer.apply(character.bundle.parts.noDifference, 0);
  }

  /** @internal The blow is saved as a separate part, so that it survives a rebuild whose clips move other bones. */
  get parts(): Part[] {
    const blow = ownedPart(this, this.#memory, "hit");
    return [blow, this.#inertializer.part(this.#character, "hit")];
  }

  /** @internal */
  store(): void {
    this.#memory[Slot.age] = this.#age;
    this.#memory[Slot.quarterTurns] = this.#quarterTurns;
    this.#memory[Slot.strength] = this.#strength;
    this.#memory[Slot.quietPoses] = this.#quietPoses;
  }

  /** @internal */
  load(): void {
    this.#age = this.#memory[Slot.age];
    this.#quarterTurns = this.#memory[Slot.quarterTurns];
    this.#strength = this.#memory[Slot.strength];
    this.#quietPoses = this.#memory[Slot.quietPoses];
  }

  /** The strength, times how far the reaction has risen or fallen. */
  get weight(): number {
    const { attackSeconds, decaySeconds } = this.#data;
    const age = this.#age;
    return this.#strength * (ease(age / attackSeconds) - ease((age - attackSeconds) / decaySeconds));
  }

  /** @internal Whether `apply` may change a pose. */
  get isActive(): boolean {
    return this.#strength > 0 || this.#inertializer.isActive;
  }

  /** `degrees` is where the blow comes from, as `hitAngle` gives it. */
  hit(degrees: number, strength: number | DamageTier = 1): void {
    const { attackSeconds, decaySeconds, strengths } = this.#data;
    const amount = typeof strength === "number" ? strength : strengths[strength];
    if (!Number.isFinite(degrees + amount) || amount < 0)
      throw new RangeError(`A hit cannot come from ${degrees}° with a strength of ${strength}.`);
    if (amount === 0) return;
    const { weight } = this;
    if (this.isActive) {
      // A blow as strong as the current reaction takes over as it rises. A weaker blow lets that reaction die away.
      const takeOver = Math.min(1, amount / weight);
      this.#inertializer.start(2 * attackSeconds * takeOver + decaySeconds * (1 - takeOver));
    }
    // A reaction that is still rising is not restarted. Otherwise quick blows would keep it from ever rising.
    if (this.#strength === 0 || this.#age >= attackSeconds) this.#age = 0;
    this.#quarterTurns = (((degrees / 90) % SIDES.length) + SIDES.length) % SIDES.length;
    this.#strength = amount;
  }

  /** Ends the reaction early, over this long. */
  end(seconds: number): void {
    if (this.isActive) this.#inertializer.start(seconds);
    this.#strength = 0;
  }

  advance(seconds: number): void {
    checkElapsed(seconds);
    if (this.#strength === 0) return;
    this.#age += seconds;
    if (this.#age >= this.#data.attackSeconds + this.#data.decaySeconds) this.#strength = 0;
  }

  /** `seconds` is the time since the last pose. */
  apply(pose: Float32Array, seconds: number): void {
    checkElapsed(seconds);
    const { isActive } = this;
    if (!isActive && this.#quietPoses >= QUIET) return;
    this.#quietPoses = isActive ? 0 : this.#quietPoses + Math.sign(seconds);
    const character = this.#character;
    const { parts, mask, difference, first, second } = this.#buffers;
    difference.set(parts.noDifference);
    if (this.#strength > 0) {
      const side = Math.floor(this.#quarterTurns);
      clock[0] = this.#age;
      character.packedClip(this.#data.clips[side]).sample(clock, first, parts);
      character.packedClip(this.#data.clips[(side + 1) % SIDES.length]).sample(clock, second, parts);
      share[0] = this.#quarterTurns - side;
      blendPoses(parts, first, second, share);
      share[0] = this.weight;
      blendPoses(parts, difference, first, share, mask);
    }
    this.#inertializer.apply(difference, seconds);
    if (isActive) addWholePose(parts, pose, difference);
  }
}

/** These buffers hold nothing between calls, so all of a character's reactions share them. */
interface Buffers extends Record<"difference" | "first" | "second" | "mask", Float32Array> {
  /** The parts that the mask lets a hit move. */
  parts: MovingParts;
}

function makeBuffers({ mask: name, hips, pelvis }: HitsData, character: Character): Buffers {
  const { nodes } = character.layout;
  const mask = name === undefined ? new Float32Array(nodes.length).fill(1) : character.createMask(name);
  // A bone above the hips moves them too.
  for (const node of nodes.keys())
    if (hips !== undefined && Skeleton.of(character).carries(node, hips)) mask[node] *= pelvis;
  const parts = character.bundle.parts.only(({ node }) => mask[node] !== 0);
  const [difference, first, second] = [0, 1, 2].map(() => parts.noDifference.slice());
  return { parts, mask, difference, first, second };
}
