/** Places a character's bones from their turns, so that every bone keeps its length. */

import { NO_TURN, type Rotation, rotate } from "../math/rotation.js";
import { add, distance, subtract } from "../math/vector.js";
import { TWIST } from "./bone-names.js";
import { type Bone, isWithin, lineTo } from "./bones.js";
import type { Humanoid } from "./humanoid.js";
import type { Pose } from "./poses.js";

/** The bone that each bone hangs from in the body, whatever its parent in the rig. */
export type Carriers = Map<Bone, Bone | undefined>;

/** Heads that are this near, in metres, are one joint. */
export const SAME_PLACE = 0.002;

export function humanoidCarriers({ root, hips, spine, neck, arms, legs }: Humanoid, bones: readonly Bone[]): Carriers {
  const body: Carriers = new Map([[hips, undefined]]);
  const chain = (top: Bone, ...line: (Bone | undefined)[]): Bone =>
    line
      .filter((bone) => bone !== undefined)
      .reduce((above, bone) => {
        if (!body.has(bone)) body.set(bone, above);
        return bone;
      }, top);
  const chest = chain(hips, ...spine);
  chain(chest, ...neck);
  for (const { shoulder, limb, palm } of arms) chain(chest, shoulder, ...limb, palm);
  for (const { limb, toe } of legs) chain(hips, ...limb, toe);

  const carriers = new Map(body);
  const overHips = lineTo(hips);
  const joints = [
    ...arms.flatMap(({ limb }) => limb),
    ...legs.flatMap(({ limb, toe }) => (toe ? [...limb, toe] : limb)),
  ];
  for (const bone of bones.filter((each) => !body.has(each))) {
    // An IK target or a prop's bone hangs from the root, and would be left behind there.
    const isLoose = !bone.parent || bone.parent === root || overHips.includes(bone);
    const isNear = ({ head }: Bone): boolean => distance(head, bone.head) < SAME_PLACE;
    const joint = overHips.includes(bone) ? undefined : [...body.keys(), ...(root ? [root] : [])].find(isNear);
    const model = joints.find((each) => isNear(each) && standsIn(bone, each, hips));
    const isTop = root !== undefined && isWithin(root, bone);
    carriers.set(bone, isTop ? undefined : (model ?? (isLoose ? (joint ?? hips) : bone.parent)));
  }
  return carriers;
}

/**
 * Whether a bone that lies on a joint was made to follow it by a constraint, which an export drops. Such are 3ds Max's
 * twist bones, MMD's second legs and Unreal's IK bones.
 */
function standsIn(bone: Bone, joint: Bone, hips: Bone): boolean {
  if (bone.isTip || isWithin(joint, bone) || isWithin(bone, joint)) return false;
  // A twist bone that has nothing under it may as well be the last of the part above.
  const startsTwist = TWIST.test(bone.word) && (bone.children.length > 0 || bone.parent?.side !== joint.side);
  return startsTwist || (bone.word !== "" && bone.word === joint.word) || (bone.isHelper && !isWithin(bone, hips));
}

export function isCarriedBy(carriers: Carriers, bone: Bone | undefined, top: Bone): boolean {
  return bone !== undefined && (bone === top || isCarriedBy(carriers, carriers.get(bone), top));
}

/** Each bone with its carrier, with carriers first. A bone that would carry itself is left to the first that is free. */
export function inCarryingOrder(carriers: Carriers): [bone: Bone, carrier: Bone | undefined][] {
  const [ordered, started]: [Carriers, Set<Bone>] = [new Map(), new Set()];
  const visit = (bone: Bone): void => {
    if (started.has(bone)) return;
    started.add(bone);
    const carrier = carriers.get(bone);
    if (carrier) visit(carrier);
    ordered.set(bone, carrier && ordered.has(carrier) ? carrier : undefined);
  };
  for (const bone of carriers.keys()) visit(bone);
  return [...ordered];
}

/** Where a bone's head is, if it keeps its place on a carrier that is already posed. */
export function headOn({ turns, heads }: Pose, carrier: Bone, bone: Bone) {
  return add(heads[carrier.index], rotate(turns[carrier.index], subtract(bone.head, carrier.head)));
}

/** Fills in the turns and the heads that the pose lacks. A bone with no carrier rests, after the turn `atRest`. */
export function completePose(pose: Pose, order: ReturnType<typeof inCarryingOrder>, atRest: Rotation = NO_TURN): void {
  for (const [bone, carrier] of order) {
    pose.turns[bone.index] ??= carrier ? pose.turns[carrier.index] : atRest;
    pose.heads[bone.index] ??= carrier ? headOn(pose, carrier, bone) : rotate(atRest, bone.head);
  }
}
