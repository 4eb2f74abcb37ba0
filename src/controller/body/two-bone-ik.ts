import type { TwoBoneData } from "../../format/body-data.js";
import { hingeOf } from "../../math/hinge.js";
import type { Character } from "../../runtime/character.js";
import { unknownName } from "../../runtime/errors.js";
import { nodeMatrix } from "../../runtime/matrices.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { Skeleton } from "./skeleton.js";
import { assertFinite, clamp, type Point, Rotation, TINY, Vector } from "./space.js";

// One pass is exact, unless an uneven scale above the limb changes its lengths as it turns.
const MOST_PASSES = 6;
const NEAR_ENOUGH_METRES = 1e-5;
// If the joint is closer to the limb's straight line than this share of the limb's length, its bend has no clear side.
const NEARLY_STRAIGHT = 0.05;

const [top, joint, tip, goal, line, side, from, to, point] = Array.from({ length: 9 }, () => new Vector());
const [newJoint, newTip] = [new Vector(), new Vector()];
/** The lengths of the two bones. */
const bones = { first: 0, second: 0 };
/** The limb's wanted shape: the distance from its top to its end, and how far its joint is along and off that line. */
const triangle = { span: 0, along: 0, height: 0, isInReach: false };
const [turn, kept, ofUpper, ofMiddle] = Array.from({ length: 4 }, () => new Rotation());

/** Bends and swings a limb, so that its end comes to a target. The end keeps its rotation, and no bone changes length. */
export class TwoBoneIk {
  readonly #skeleton: Skeleton;
  readonly #limb: TwoBoneData;
  /**
   * The limb's end, or the socket if that is on the forearm. Such a socket turns with the forearm, so it acts as the
   * end.
   */
  readonly #tip: number;
  readonly #socket: number;

  /** `limb` is one of the character's `limbs`. */
  constructor(character: Character, limb: string);
  /** @internal `socket` is a node below the limb's middle joint. It goes to the target in place of the limb's end. */
  constructor(character: Character, limb: TwoBoneData, socket?: number);
  constructor(character: Character, limb: string | TwoBoneData, socket?: number) {
    this.#skeleton = Skeleton.of(character);
    this.#limb = typeof limb === "string" ? namedLimb(character, limb) : limb;
    const { end } = this.#limb;
    this.#socket = socket ?? end;
    this.#tip = this.#skeleton.carries(end, this.#socket) ? end : this.#socket;
  }

  /**
   * If the target is out of reach, the limb points at it. Without a pole, the limb keeps bending in the same direction.
   */
  solve(pose: Float32Array, place: Place, target: Point, pole?: Point): void {
    checkPlace("A place", place);
    assertFinite(target, "A target");
    if (pole) assertFinite(pole, "A pole");
    const skeleton = this.#skeleton.take(pose);
    this.moveTo(skeleton, point.copy(target).fromWorld(place));
    if (pole) this.#face(skeleton, point.copy(pole).fromWorld(place));
  }

  /** @internal `target` is in the character's space. */
  moveTo(skeleton: Skeleton, target: Vector): void {
    const { end } = this.#limb;
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      goal.copy(target).subtract(skeleton.position(this.#socket, tip));
      if (goal.isShorterThan(NEAR_ENOUGH_METRES)) return;
      this.#locate(skeleton);
      const isExact = !skeleton.isSheared(this.#socket);
      goal.add(tip);
      skeleton.rotation(end, kept);
      this.#bendAndSwing(skeleton);
      if (this.#tip === end) skeleton.setRotation(end, kept);
      if (isExact || !triangle.isInReach) return;
    }
  }

  /** @internal How far the limb's top must come down for its end to reach the target. */
  dropToReach(skeleton: Skeleton, target: Vector): number {
    this.#locate(skeleton);
    const length = bones.first + bones.second;
    goal.copy(target).subtract(top);
    return -goal.y - Math.sqrt(Math.max(0, length ** 2 - goal.x ** 2 - goal.z ** 2));
  }

  /** @internal The vector from the limb's top to its end. */
  span(skeleton: Skeleton, out: Vector): Vector {
    this.#locate(skeleton);
    return out.copy(tip);
  }

  /**
   * @internal Changes an offset of the socket to the nearest offset that the limb can reach, once its span has changed
   * by `ahead`.
   */
  limit(skeleton: Skeleton, offset: Vector, ahead: Vector): void {
    this.#locate(skeleton);
    const { first, second } = bones;
    const span = clamp(offset.add(tip.add(ahead)).length, Math.abs(first - second), first + second);
    offset.normalise().scale(span).subtract(tip);
  }

  /** `joint` and `tip` are measured from `top`. */
  #locate(skeleton: Skeleton): void {
    skeleton.position(this.#limb.upper, top);
    skeleton.position(this.#limb.middle, joint).subtract(top);
    skeleton.position(this.#tip, tip).subtract(top);
    measureBones();
  }

  /** Both bones turn in the limb's own plane, which adds no twist, and then the whole limb swings. */
  #bendAndSwing(skeleton: Skeleton): void {
    const { upper, middle, bend } = this.#limb;
    skeleton.rotation(upper, ofUpper);
    skeleton.rotation(middle, ofMiddle);
    measureTriangle();
    choosePlane(bend);
    turn.between(joint, newJoint);
    ofUpper.product(turn, ofUpper);
    ofMiddle.product(turn, ofMiddle);
    from.copy(tip).subtract(joint).turn(turn);
    ofMiddle.product(turn.between(from, newTip.subtract(newJoint)), ofMiddle);
    turn.between(line, goal);
    skeleton.setRotation(upper, ofUpper.product(turn, ofUpper));
    skeleton.setRotation(middle, ofMiddle.product(turn, ofMiddle));
  }

  #face(skeleton: Skeleton, pole: Vector): void {
    const { upper, end, bend } = this.#limb;
    this.#locate(skeleton);
    line.copy(tip).normalise();
    if (from.copy(joint).flatten(line).length < NEAR_ENOUGH_METRES)
      from.read(bend, 0).turn(skeleton.rotation(upper, turn)).flatten(line);
    to.copy(pole).subtract(top).flatten(line);
    const radians = Math.atan2(side.copy(from).cross(to).dot(line), from.dot(to));
    skeleton.rotation(end, kept);
    skeleton.turn(upper, turn.fromVector(line.scale(radians)));
    if (this.#tip === end) skeleton.setRotation(end, kept);
  }
}

function namedLimb({ id, data, bundle }: Character, name: string): TwoBoneData {
  const { limbs = {} } = data;
  if (!Object.hasOwn(limbs, name)) throw unknownName(id, "limb", name, Object.keys(limbs));
  const { nodes } = limbs[name];
  if (nodes.length < 3) throw new RangeError(`${id}'s ${name} has no elbow or knee to bend. It needs three bones.`);
  const { middle, bend } = hingeOf(
    nodes.map((node) => {
      const matrix: number[] = [];
      nodeMatrix(bundle.layout, bundle.rest, node, matrix);
      return matrix.filter((_, k) => k % 4 < 3);
    }),
  );
  return { upper: nodes[0], middle: nodes[middle], end: nodes[nodes.length - 1], bend };
}

function measureBones(): void {
  bones.first = joint.length;
  bones.second = joint.distanceTo(tip);
}

function measureTriangle(): void {
  const { first, second } = bones;
  const wanted = goal.length;
  const span = Math.max(TINY, Math.abs(first - second), Math.min(wanted, first + second));
  triangle.span = span;
  triangle.along = (first ** 2 - second ** 2 + span ** 2) / (2 * span);
  triangle.height = Math.sqrt(Math.max(0, first ** 2 - triangle.along ** 2));
  triangle.isInReach = Math.abs(span - wanted) < NEAR_ENOUGH_METRES;
}

/**
 * Lays the triangle along the limb's current line, on the side that the limb is bent to. A straight limb uses `bend`.
 */
function choosePlane(bend: readonly number[]): void {
  line.copy(tip.isShorterThan(NEAR_ENOUGH_METRES) ? goal : tip).normalise();
  const oldHeight = side.copy(joint).flatten(line).length;
  const straightness = 1 - oldHeight / (NEARLY_STRAIGHT * (bones.first + bones.second) + TINY);
  if (straightness > 0)
    side.add(from.read(bend, 0).turn(ofUpper).flatten(line), straightness * Math.max(0, triangle.height - oldHeight));
  if (side.isShorterThan(TINY)) side.squareTo(line);
  else side.normalise();
  newJoint.copy(line).scale(triangle.along).add(side, triangle.height);
  newTip.copy(line).scale(triangle.span);
}
