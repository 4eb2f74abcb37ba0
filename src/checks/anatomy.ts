import { type Body, type BodyPart, otherSides, recogniseBody } from "../clip/body-parts.js";
import { hasBones, type Rig } from "../clip/rig.js";
import { affine, transformPoint, type Vector3 } from "../math/affine.js";
import { CannotRun } from "./check.js";

/** A point on the body that checks follow: the head or the tail of a bone that deforms. */
export interface Landmark {
  bone: string;
  node: number;
  /** The distance along the bone from its head. */
  offset: number;
  /** The index of the matching landmark on the other side of the body. */
  twin: number;
}

// A quadruped or a snake is much longer than it is tall, so its height counts as at least this share of its length.
const LEAST_HEIGHT_OF_LENGTH = 0.5;

/** A character at rest, as checks see it. */
export class Anatomy {
  readonly body: Body;
  readonly landmarks: Landmark[];
  /** The distance from the lowest landmark to the highest. Thresholds are shares of this height. */
  readonly height: number;

  /** `deforming` are the nodes that move the skin. */
  constructor(
    readonly rig: Rig,
    deforming: readonly number[],
    named: Body,
  ) {
    this.body = recogniseBody(rig.nodes, named);
    // A prop's objects serve as its bones, and each is as long as it reaches.
    const isProp = !hasBones(rig.nodes);
    const bones = [...rig.nodes.keys()].filter((node) => rig.nodes[node].kind === (isProp ? "object" : "bone"));
    // The root bone often deforms by default. It lies along the floor and says nothing about the body, so it is left
    // out.
    const moving = bones.filter((node) => deforming.includes(node) && !/^root$/i.test(rig.nodes[node].name));
    const nodes = moving.length > 0 && !isProp ? moving : bones;
    const twins = otherSides(nodes.map((node) => rig.nodes[node].name));
    this.landmarks = nodes.flatMap((node, index) => {
      const { name: bone, length, reach } = rig.nodes[node];
      return [0, isProp ? reach : length].map((offset, end) => ({ bone, node, offset, twin: twins[index] * 2 + end }));
    });
    const [width, height, depth] = sizeOf(this.landmarks.map(({ node, offset }) => this.restPoint(node, offset)));
    this.height = Math.max(height, Math.max(width, depth) * LEAST_HEIGHT_OF_LENGTH) || 1;
  }

  /** The node of a body part, or of a bone by its name. */
  node(part: BodyPart | (string & {})): number {
    const isPart = Object.hasOwn(this.body, part);
    const name = isPart ? this.body[part as BodyPart] : part;
    const node = this.rig.nodes.findIndex((other) => other.name === name);
    if (node >= 0) return node;
    if (isPart && name === undefined)
      throw new CannotRun(`no bone was recognised as the ${part}`, `Set body.${part} in character.yaml.`, "warning");
    throw new CannotRun(`the game skeleton has no bone "${name}"`, "Add it to export.bones.keep.", "warning");
  }

  restPoint(node: number, offset = 0): Vector3 {
    return transformPoint(affine(this.rig.nodes[node].rest), 0, 0, offset, 0);
  }
}

/** The size along each axis of the smallest box around the points. */
export function sizeOf(points: readonly Vector3[]): Vector3 {
  const side = (axis: number): number =>
    Math.max(...points.map((point) => point[axis])) - Math.min(...points.map((point) => point[axis]));
  return points.length > 0 ? [side(0), side(1), side(2)] : [0, 0, 0];
}
