import type { RigNode } from "../../../clip/rig.js";
import { affine, transformPoint } from "../../../math/affine.js";
import { distance } from "../../../math/vector.js";
import type { BoneFacts } from "./rig-facts.js";

// Tails only decide between bones whose heads are in about the same place.
const TAIL_SHARE = 0.1;

/**
 * For a bone that the game's skeleton leaves out, such as a control: the kept bone that is nearest to it at rest. Its
 * parent would not do, since an IK control hangs from the root.
 */
export function nearestJoint(name: string, bones: readonly BoneFacts[], nodes: readonly RigNode[]): string | undefined {
  const kept = new Set(nodes.filter(({ kind }) => kind === "bone").map((node) => node.name));
  const own = bones.find((bone) => bone.name === name);
  if (!own || kept.has(name)) return undefined;
  const along = ({ rest, length }: BoneFacts, share: number) => transformPoint(affine(rest), 0, 0, share * length, 0);
  const gapTo = (other: BoneFacts): number =>
    distance(along(own, 0), along(other, 0)) + TAIL_SHARE * distance(along(own, 1), along(other, 1));
  return bones.filter((bone) => kept.has(bone.name)).sort((a, b) => gapTo(a) - gapTo(b))[0]?.name;
}
