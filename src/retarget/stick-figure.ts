/** Chooses the joints by which a library's skeleton is drawn. */

import { length } from "../math/vector.js";
import { type Bone, lineTo, pointsAlongY } from "./bones.js";
import type { Links } from "./links.js";

export interface Stick {
  /** The stick ends at this bone's head. */
  bone: Bone;
  /** The index of the stick at whose end it starts, or -1. */
  parent: number;
}

const AT_ORIGIN_METRES = 0.001;

/** The bones that the character follows, and the joints under them. Controls and a root on the floor are left out. */
export function stickFigure(bones: readonly Bone[], links: Links): Stick[] {
  const followed = new Set([...links.values()].map(({ from }) => from.node));
  const isFloorRoot = ({ name, head }: Bone): boolean => /root/i.test(name) && length(head) < AT_ORIGIN_METRES;
  const leads = (bone: Bone): boolean => followed.has(bone.node) && !isFloorRoot(bone);
  const joints = bones.filter((bone) => !bone.isHelper && lineTo(bone).some(leads));
  const hasTrueTails = pointsAlongY(bones);
  const ends = joints
    .filter((joint) => !joints.some((other) => other !== joint && lineTo(other).includes(joint)))
    .flatMap(({ children, tip }) => children.at(0) ?? (hasTrueTails && tip ? tip : []));
  const drawn = [...joints, ...ends];
  return drawn.map((bone) => {
    const above = lineTo(bone).findLast((other) => other !== bone && joints.includes(other));
    return { bone, parent: above ? drawn.indexOf(above) : -1 };
  });
}
