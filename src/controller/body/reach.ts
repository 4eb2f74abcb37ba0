import type { RangeData, ReachData } from "../../format/body-data.js";
import type { Character } from "../../runtime/character.js";
import { checkElapsed } from "../../runtime/finite.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { shared } from "../../runtime/shared.js";
import { Glide } from "./glide.js";
import { indexOf, settingsOf } from "./settings.js";
import { Skeleton } from "./skeleton.js";
import { assertFinite, clamp, type Point, Vector } from "./space.js";
import { TwoBoneIk } from "./two-bone-ik.js";

const Slot = { target: 0, isAiming: 3, inRange: 4, key: 5, lastGoal: 6, glide: 9 } as const;
// If the socket would jump by more than this between two poses, the target counts as new and the socket eases to it.
const JUMP_METRES = 0.1;

const [socket, offset, last] = [new Vector(), new Vector(), new Vector()];
const glide = new Glide(Slot.glide, 3);
const ikOf = shared(({ limb, socket }: ReachData, character: Character) => new TwoBoneIk(character, limb, socket));

/** Moves a limb toward a point, within a range around the animated pose. */
export class Reach {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory = glide.createMemory();
  readonly #data: ReachData;
  readonly #skeleton: Skeleton;
  readonly #ik: TwoBoneIk;

  /** `name` is one of the `reaches` in the controller's settings. */
  constructor(character: Character, name: string) {
    const reaches = settingsOf(character, "reaches");
    const data = reaches[indexOf(character.id, reaches, "reach", name)];
    this.#data = data;
    this.#skeleton = Skeleton.of(character);
    this.#ik = ikOf(data, character);
  }

  /** Whether there was a point in range at the last pose. */
  get inRange(): boolean {
    return this.memory[Slot.inRange] === 1;
  }

  /** Sets the point to reach for. With no point, the limb goes back to the animated pose. */
  aim(point: Point | undefined): void {
    if (point) {
      assertFinite(point, "A target");
      offset.copy(point).write(this.memory, Slot.target);
    }
    this.memory[Slot.isAiming] = point ? 1 : 0;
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
    const isIdle = !memory[Slot.isAiming] && glide.isAtRest(memory);
    if (!isIdle) assertFinite(skeleton.position(this.#data.socket, socket), "A pose's socket");
    memory[Slot.inRange] = 0;
    if (isIdle) return;
    if (memory[Slot.isAiming]) {
      offset.read(memory, Slot.target).fromWorld(place).subtract(socket);
      memory[Slot.inRange] = Number(keepWithin(this.#data.range, offset));
      if (offset.distanceTo(last.read(memory, Slot.lastGoal)) > JUMP_METRES) memory[Slot.key]++;
      offset.write(memory, Slot.lastGoal);
      offset.write(glide.goal, 0);
    }
    const follows = memory[Slot.isAiming] && (this.inRange || this.#data.beyond === "edge");
    glide.step(memory, follows ? memory[Slot.key] + 1 : 0, seconds / this.#data.seconds);
    this.#ik.moveTo(skeleton, socket.add(offset.read(memory, glide.valueAt)));
  }
}

/** Moves `point` to the nearest point in the range, and returns whether it was already inside. A disc ignores depth. */
function keepWithin(range: RangeData, point: Vector): boolean {
  if ("box" in range) {
    const { box } = range;
    const { x, y, z } = point;
    point.set(clamp(x, -box[0], box[0]), clamp(y, -box[1], box[1]), clamp(z, -box[2], box[2]));
    return point.x === x && point.y === y && point.z === z;
  }
  if ("disc" in range) point.z = 0;
  const radius = "disc" in range ? range.disc : range.sphere;
  if (point.length <= radius) return true;
  point.scale(radius / point.length);
  return false;
}
