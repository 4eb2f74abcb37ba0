import type { LookAtData } from "../../format/body-data.js";
import type { Character } from "../../runtime/character.js";
import { checkElapsed } from "../../runtime/finite.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { shared } from "../../runtime/shared.js";
import { Glide } from "./glide.js";
import { settingsOf } from "./settings.js";
import { Skeleton } from "./skeleton.js";
import { assertFinite, clamp, type Point, RADIANS_PER_DEGREE, Rotation, Vector } from "./space.js";

const Slot = { target: 0, weight: 3, key: 4, lastGoal: 5, glide: 8 } as const;
/** The eased values: the turn from the animated face, the weight, and 1 divided by the distance (0 for no target). */
const [YAW, PITCH, WEIGHT, NEARNESS, WIDTH] = [0, 1, 2, 3, 4];
// If the gaze would jump by more than this between two poses, the target counts as new and the gaze eases to it.
const JUMP_RADIANS = 0.25;
const NEAREST_METRES = 0.2;

const [origin, face, gaze, from, toward] = Array.from({ length: 5 }, () => new Vector());
const turn = new Rotation();
const glide = new Glide(Slot.glide, WIDTH);

/** The head and then the eyes, each with its forward direction in its own space. */
const lookersOf = shared(({ turns, eyes }: LookAtData, character: Character) => {
  const skeleton = Skeleton.of(character).take(character.bundle.rest);
  return [turns[turns.length - 1].node, ...eyes].map((node) => ({
    node,
    forward: new Vector().set(0, 0, 1).turn(skeleton.rotation(node, turn).invert()),
  }));
});

/** Turns the spine, head and eyes toward a point. */
export class LookAt {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory = glide.createMemory();
  readonly #data: LookAtData;
  readonly #skeleton: Skeleton;
  readonly #lookers: { node: number; forward: Vector }[];

  constructor(character: Character) {
    const data = settingsOf(character, "lookAt");
    this.#data = data;
    this.#skeleton = Skeleton.of(character);
    this.#lookers = lookersOf(data, character);
  }

  /** Sets the point to look at. With no point, the character stops looking. */
  aim(point: Point | undefined, weight = 1): void {
    if (!(weight >= 0 && weight <= 1)) throw new RangeError(`A look's weight is from 0 to 1, not ${weight}.`);
    if (point) {
      assertFinite(point, "A target");
      toward.copy(point).write(this.memory, Slot.target);
    }
    this.memory[Slot.weight] = point ? weight : 0;
  }

  /** `seconds` is the time since the last pose. */
  apply(pose: Float32Array, place: Place, seconds: number): void {
    this.applyTo(this.#skeleton.take(pose), place, seconds);
  }

  /** @internal */
  applyTo(skeleton: Skeleton, place: Place, seconds: number): void {
    checkPlace("A place", place);
    checkElapsed(seconds);
    const { memory } = this;
    const isAiming = memory[Slot.weight] > 0;
    if (!isAiming && glide.isAtRest(memory)) return;
    const { turns, eyes } = this.#data;
    skeleton.position(this.#lookers[0].node, origin);
    assertFinite(origin, "A pose's head");
    assertFinite(this.#face(skeleton, 0), "A pose's face");
    if (isAiming) this.#chooseGoal(place);
    glide.step(memory, isAiming ? memory[Slot.key] + 1 : 0, seconds / this.#data.seconds);

    const yaw = Math.atan2(face.x, face.z) + memory[glide.valueAt + YAW];
    const pitch = Math.asin(clamp(face.y, -1, 1)) + memory[glide.valueAt + PITCH];
    gaze.set(0, Math.sin(pitch), Math.cos(pitch)).turnAboutY(yaw);
    for (let k = 0; k < turns.length; k++) {
      turn.between(this.#face(skeleton, 0), this.#sightLine(skeleton, 0));
      skeleton.turn(turns[k].node, turn.scale(turns[k].share));
    }
    for (let k = 0; k < eyes.length; k++) {
      // At less than full weight, an eye keeps some of the glance that it is animated with.
      from.copy(this.#face(skeleton, 0)).scale(1 - memory[glide.valueAt + WEIGHT]);
      from.add(this.#face(skeleton, k + 1), memory[glide.valueAt + WEIGHT]);
      skeleton.turn(eyes[k], turn.between(from, this.#sightLine(skeleton, k + 1)));
    }
  }

  #face(skeleton: Skeleton, looker: number): Vector {
    const { node, forward } = this.#lookers[looker];
    return face.copy(forward).turn(skeleton.rotation(node, turn));
  }

  #chooseGoal(place: Place): void {
    const { memory } = this;
    const { goal } = glide;
    const most = this.#data.maxDegrees * RADIANS_PER_DEGREE;
    const weight = memory[Slot.weight];
    const distance = toward.read(memory, Slot.target).fromWorld(place).subtract(origin).length;
    toward.normalise();
    const yaw = Math.atan2(face.z * toward.x - face.x * toward.z, face.x * toward.x + face.z * toward.z);
    const pitch = Math.asin(clamp(toward.y, -1, 1)) - Math.asin(clamp(face.y, -1, 1));
    goal[YAW] = clamp(yaw, -most, most) * weight;
    goal[PITCH] = clamp(pitch, -most, most) * weight;
    goal[WEIGHT] = weight;
    goal[NEARNESS] = weight / Math.max(distance, NEAREST_METRES);
    let jump = 0;
    for (let k = YAW; k <= WEIGHT; k++) {
      jump = Math.max(jump, Math.abs(goal[k] - memory[Slot.lastGoal + k]));
      memory[Slot.lastGoal + k] = goal[k];
    }
    if (jump > JUMP_RADIANS) memory[Slot.key]++;
  }

  /**
   * The direction from the head or an eye to the point. Each has its own, because the head moves as the spine turns,
   * and the eyes are not at the head's pivot.
   */
  #sightLine(skeleton: Skeleton, looker: number): Vector {
    skeleton.position(this.#lookers[looker].node, toward).subtract(origin);
    return toward.scale(-this.memory[glide.valueAt + NEARNESS]).add(gaze);
  }
}
