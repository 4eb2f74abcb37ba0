/** How a humanoid stands: which way is up and forward, and where its feet are when they are flat on the floor. */

import type { Vector3 } from "../math/affine.js";
import { about, after, angleOf, NO_TURN, type Rotation, roll, rotate, swing, undone } from "../math/rotation.js";
import { add, dot, flat, length, mean, subtract, unit } from "../math/vector.js";
import { type Bone, least, lengthOf } from "./bones.js";
import { type Humanoid, type Leg, spanOf } from "./humanoid.js";
import { nearestAxis } from "./nearest-axis.js";
import { type Pose, turned } from "./poses.js";
import { unfolded } from "./unfold.js";

export const LEFT: Vector3 = [1, 0, 0];
export const UP: Vector3 = [0, 1, 0];
export const FORWARD: Vector3 = [0, 0, 1];

export interface Stance {
  /** Turns the rest pose so that it stands along +Y and faces +Z. */
  upright: Rotation;
  /** Turns the motion so that +Y is up, and the way that the rest pose faces is +Z. */
  world: Rotation;
  /** For each leg, a pose in which its foot is flat on the floor, after `world` has turned it. */
  flat: Pose[];
  /** For a folded skeleton, the turns that bring its limbs out. */
  unfolds?: Map<Bone, Rotation>;
}

/** A rest pose that is turned by less than this from an axis is taken to be along it. */
const NEARLY_SQUARE = Math.PI / 18;

// These are shares of the leg's length.
const LEVEL_FEET = 0.05;
const SOLE_BELOW = 0.05;
const SOLE_ABOVE = 0.45;
const STANDING_HEIGHT = 0.7;
const OFF_CENTRE = 0.25;

/** How far a foot that stands is raised from the line of its leg. */
const FOOT_ANGLE = 1.2;
/** A body lies along an axis if the cosine between them is over this. */
const ALONG = 0.8;

/** Of the frames on which a leg stands, this share have its ankle lower than when it is flat, from noise. */
const LOW_SHARE = 0.1;

export function legLength({ legs }: Humanoid): number {
  return (lengthOf(legs[0].limb) + lengthOf(legs[1].limb)) / 2;
}

export function solePoints({ limb, toe }: Leg): Bone[] {
  return toe ? [limb[2], toe] : [limb[2]];
}

/** The stance of a character, which is modelled standing. */
export function restStance(body: Humanoid, bones: readonly Bone[]): Stance {
  const upright = uprightOf(body);
  const rest = { turns: bones.map(() => upright), heads: bones.map(({ head }) => rotate(upright, head)) };
  return { upright, world: upright, flat: [rest, rest] };
}

/** Whether the rest pose is one that was made to stand on the floor, and not a frame of motion or a bare skeleton. */
export function standsAtRest(body: Humanoid): boolean {
  const [upright, leg] = [uprightOf(body), legLength(body)];
  const [left, right] = body.legs.map(({ limb }) => rotate(upright, limb[2].head));
  const sole = Math.min(...body.legs.flatMap(solePoints).map(({ head }) => head[1]));
  const isLevel = Math.hypot(left[1] - right[1], left[2] - right[2]) < LEVEL_FEET * leg;
  // Many BVH files rest wherever the hips were on the first frame, and so at any height.
  const isPlaced = body.root !== undefined || length(flat(body.hips.head)) < OFF_CENTRE * leg;
  return !body.isFolded && isLevel && isPlaced && rotate(upright, UP)[1] > 0.99 && isOnFloor(sole, leg);
}

function isOnFloor(height: number, leg: number): boolean {
  return height > -SOLE_BELOW * leg && height < SOLE_ABOVE * leg;
}

/** For a skeleton that does not stand at rest, the poses of a take show where the floor is. */
export function stanceIn(take: readonly Pose[], body: Humanoid, bones: readonly Bone[]): Stance {
  const rest = restStance(body, bones);
  const world = worldIn(take, body, rest.upright);
  const unfolds = body.isFolded ? unfolded(take, body, rest.upright) : undefined;

  const heightIn = ({ heads }: Pose, bone: Bone): number => rotate(world, heads[bone.index])[1];
  const flatPoses = body.legs.map(({ limb: [thigh, , foot] }) => {
    const standing = take
      .filter((pose) => heightIn(pose, thigh) - heightIn(pose, foot) > STANDING_HEIGHT * legLength(body))
      .sort((a, b) => heightIn(a, foot) - heightIn(b, foot));
    const pose = standing.at(Math.floor(standing.length * LOW_SHARE));
    if (pose) return turned(pose, world);
    const leg = unfolds?.get(thigh);
    const turn = leg ? after(about(LEFT, -FOOT_ANGLE), leg) : rest.upright;
    const [turns, heads] = [bones.map(() => turn), bones.map(({ head }) => rotate(turn, head))];
    const lowest = take.reduce((low, each) => Math.min(low, heightIn(each, foot)), Number.POSITIVE_INFINITY);
    return { turns, heads: heads.map((head) => add(head, [0, lowest - heads[foot.index][1], 0])) };
  });
  return { upright: rest.upright, world, flat: flatPoses, unfolds };
}

/** A rest pose may lie on its back while the motion stands up. Or the motion may have Z up, with or without the rest pose. */
function worldIn(take: readonly Pose[], body: Humanoid, upright: Rotation): Rotation {
  const trunk = mean(take.map((pose) => unit(subtract(jointsIn(pose, body.arms, 0), jointsIn(pose, body.legs, 0)))));
  const restUp = rotate(undone(upright), UP);
  if (restUp[1] <= 0.99 && !body.isFolded) return dot(trunk, restUp) > dot(trunk, UP) ? squared(upright) : NO_TURN;
  if (trunk[2] > ALONG && standsOnZ(take, body)) return swing(FORWARD, UP);
  return body.isFolded ? NO_TURN : squared(upright);
}

/** Tells a body that stands along Z from one that swims, falls or lies that way. */
function standsOnZ(take: readonly Pose[], body: Humanoid): boolean {
  const leg = legLength(body);
  const lowest = take.reduce((low, pose) => Math.min(low, jointsIn(pose, body.legs, 2)[2]), Number.POSITIVE_INFINITY);
  const rises = take.some(
    (pose) => unit(subtract(jointsIn(pose, body.arms, 0), jointsIn(pose, body.legs, 2)))[1] > ALONG,
  );
  const lies = take.map((pose) => jointsIn(pose, body.legs, 0)[1] / leg).every((y) => y > SOLE_BELOW && y < SOLE_ABOVE);
  return !body.root && isOnFloor(lowest, leg) && !rises && !lies;
}

/** The point between a joint of the left limb and the same of the right. */
function jointsIn({ heads }: Pose, pair: readonly { limb: Bone[] }[], joint: number): Vector3 {
  return mean(pair.map(({ limb }) => heads[limb[joint].index]));
}

function uprightOf({ arms, legs, isFolded }: Humanoid): Rotation {
  const collar = mean(arms.map(({ limb }) => limb[0].head));
  const base = mean(legs.map(({ limb }) => limb[isFolded ? 0 : 2].head));
  const raised = swing(nearestAxis(subtract(collar, base)), UP);
  const leftward = mean((isFolded ? [legs] : [arms, legs]).map((pair) => unit(spanOf(pair.map(({ limb }) => limb)))));
  const exact = after(roll(UP, rotate(raised, leftward), LEFT), raised);
  const square = squared(exact);
  return angleOf(after(exact, undone(square))) < NEARLY_SQUARE ? square : exact;
}

/** The nearest rotation that takes axes to axes, for one that already takes an axis to +Y. */
function squared(turn: Rotation): Rotation {
  const raised = swing(nearestAxis(rotate(undone(turn), UP)), UP);
  const quarters = [0, 1, 2, 3].map((count) => after(about(UP, (count * Math.PI) / 2), raised));
  return least(quarters, (quarter) => angleOf(after(turn, undone(quarter)))) ?? raised;
}
