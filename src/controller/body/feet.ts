import type { FeetData } from "../../format/body-data.js";
import type { Character } from "../../runtime/character.js";
import { checkElapsed, checkFinite } from "../../runtime/finite.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { shared } from "../../runtime/shared.js";
import { settingsOf } from "./settings.js";
import { Skeleton } from "./skeleton.js";
import { assertFinite, clamp, ease, type Point, RADIANS_PER_DEGREE, Rotation, Vector } from "./space.js";
import { TwoBoneIk } from "./two-bone-ik.js";

/** Moves `point` up or down to the ground, and may write the ground's `normal`, which starts as straight up. */
export type Ground = (point: Point, normal: Point) => void;

/** For each foot: the last ground point under it, in world space, and that ground's tilt as a rotation vector. */
const Slot = { isKnown: 0, ground: 1, tilt: 4, count: 7 } as const;
const STEP_METRES_PER_SECOND = 2;
const TILT_RADIANS_PER_SECOND = 8;
// A foot that is lifted by this many times its ankle's height no longer tilts with the ground.
const LIFTED = 2;
const UP = new Vector().set(0, 1, 0);

const [point, normal, known, tilt, target, shift] = Array.from({ length: 6 }, () => new Vector());
const [turn, present] = [new Rotation(), new Rotation()];

interface Leg {
  ik: TwoBoneIk;
  foot: number;
  ankleMetres: number;
  /** Where the foot is to be held. The position and rotation are valid only from `note` to `hold`. */
  position: Vector;
  rotation: Rotation;
}

const legsOf = shared(({ legs }: FeetData, character: Character): Leg[] => {
  const skeleton = Skeleton.of(character).take(character.bundle.rest);
  return legs.map((limb) => ({
    ik: new TwoBoneIk(character, limb),
    foot: limb.end,
    ankleMetres: Math.max(0.01, skeleton.position(limb.end, point).y),
    position: new Vector(),
    rotation: new Rotation(),
  }));
});

/** Puts the feet on uneven ground, and holds them still while the body above is moved. */
export class Feet {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory: Float64Array;
  readonly #data: FeetData;
  readonly #skeleton: Skeleton;
  readonly #legs: Leg[];

  constructor(character: Character) {
    const data = settingsOf(character, "feet");
    this.#data = data;
    this.#skeleton = Skeleton.of(character);
    this.memory = new Float64Array(data.legs.length * Slot.count);
    this.#legs = legsOf(data, character);
  }

  /**
   * Puts each foot as far above the ground as the pose has it above `place`. `seconds` is the time since the last pose.
   */
  plant(pose: Float32Array, place: Place, ground: Ground, seconds: number, weight = 1): void {
    this.plantOn(this.#skeleton.take(pose), place, ground, seconds, weight);
  }

  /** @internal */
  plantOn(skeleton: Skeleton, place: Place, ground: Ground, seconds: number, weight: number): void {
    checkPlace("A place", place);
    checkElapsed(seconds);
    checkFinite("A weight", weight);
    const { pose } = skeleton;
    this.note(skeleton);
    for (let k = 0; k < this.#legs.length; k++) assertFinite(this.#legs[k].position, "A pose's foot");
    let lowest = Number.POSITIVE_INFINITY;
    for (let k = 0; k < this.#legs.length; k++) {
      const { position, rotation, ankleMetres } = this.#legs[k];
      point.copy(position).toWorld(place).y = place.y;
      ground(point, normal.copy(UP));
      assertFinite(point, "The ground");
      assertFinite(normal, "The ground's normal");
      this.#follow(k * Slot.count, place, seconds);
      const rise = (point.y - place.y) * weight;
      lowest = Math.min(lowest, rise);
      tilt.turnAboutY(-place.yaw).scale(weight * (1 - ease((position.y / ankleMetres - 1) / LIFTED)));
      rotation.product(turn.fromVector(tilt), rotation);
      // On a slope, the ankle is higher above the point under it than it is above the sole.
      position.y += rise + ankleMetres * (1 / Math.cos(tilt.length) - 1);
    }
    // The game's function may have had the skeleton work on another pose.
    if (skeleton.pose !== pose) skeleton.take(pose);
    if (weight === 0) return;
    skeleton.move(this.#data.hips, shift.set(0, lowest, 0));
    this.hold(skeleton);
  }

  /** @internal Notes where the feet are. */
  note(skeleton: Skeleton): void {
    for (let k = 0; k < this.#legs.length; k++) {
      const { foot, position, rotation } = this.#legs[k];
      skeleton.position(foot, position);
      skeleton.rotation(foot, rotation);
    }
  }

  /** @internal Puts the feet back where they were noted, and lowers the hips if the legs are too short to reach. */
  hold(skeleton: Skeleton, weight = 1): void {
    if (weight === 0) return;
    let drop = 0;
    for (let k = 0; k < this.#legs.length; k++) {
      const { ik, foot, position } = this.#legs[k];
      if (weight < 1) position.scale(weight).add(skeleton.position(foot, target), 1 - weight);
      drop = Math.max(drop, ik.dropToReach(skeleton, position));
    }
    if (drop > 0) skeleton.move(this.#data.hips, shift.set(0, -Math.min(drop, this.#data.maxStepMetres), 0));
    for (let k = 0; k < this.#legs.length; k++) {
      const { ik, foot, position, rotation } = this.#legs[k];
      ik.moveTo(skeleton, position);
      if (weight === 1) skeleton.setRotation(foot, rotation);
      else skeleton.turn(foot, turn.product(rotation, skeleton.rotation(foot, present).invert()).scale(weight));
    }
  }

  /**
   * Limits the ground's height (`point`) and tilt (from `normal`), and how fast they change, so that the edge of a step
   * does not jerk the leg.
   */
  #follow(at: number, place: Place, seconds: number): void {
    const { memory } = this;
    const { maxStepMetres, maxTiltDegrees } = this.#data;
    const radians = turn.between(UP, normal).toVector(tilt).length;
    if (radians > 0) tilt.scale(Math.min(1, (maxTiltDegrees * RADIANS_PER_DEGREE) / radians));
    if (memory[at + Slot.isKnown]) {
      known.read(memory, at + Slot.ground);
      const most = Math.sqrt((point.x - known.x) ** 2 + (point.z - known.z) ** 2) + STEP_METRES_PER_SECOND * seconds;
      point.y = clamp(point.y, known.y - most, known.y + most);
      const change = known.read(memory, at + Slot.tilt).subtract(tilt).length;
      if (change > 0) tilt.add(known, Math.max(0, 1 - (TILT_RADIANS_PER_SECOND * seconds) / change));
    }
    point.y = clamp(point.y, place.y - maxStepMetres, place.y + maxStepMetres);
    memory[at + Slot.isKnown] = 1;
    point.write(memory, at + Slot.ground);
    tilt.write(memory, at + Slot.tilt);
  }
}
