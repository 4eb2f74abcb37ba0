import { toLocalPoses } from "../clip/local-poses.js";
import { emptyMotion } from "../clip/motion.js";
import { ancestorsOf, type Rig } from "../clip/rig.js";
import { type Joint, SCALE_SUFFIX, SHEAR_SUFFIXES, type Skeleton } from "../clip/skeleton.js";
import { identityTrs, TRS } from "../math/trs.js";
import type { Stretch } from "./find-stretch.js";

// Rest transforms are written as JSON, where noise in the eighth digit only costs bytes.
const REST_DECIMALS = 1e7;

export interface SkeletonOptions {
  /** Of the joints that follow a node's scale and shear, exactly those in this list are made. */
  pinnedJoints?: readonly string[];
  holdsShear?: boolean;
}

/**
 * Makes the joints. A stretched bone above an unnestable node gets a leaf joint for its scale, so the chain stays
 * rigid.
 */
export function makeSkeleton(rig: Rig, clips: readonly Stretch[], options: SkeletonOptions = {}): Skeleton {
  const { pinnedJoints, holdsShear = false } = options;
  const union = (kind: keyof Stretch): Set<number> => new Set(clips.flatMap((clip) => clip[kind]));
  const [stretched, sheared, unnestable] = [union("stretched"), union("sheared"), union("unnestable")];
  const above = new Set([...unnestable].flatMap((node) => ancestorsOf(rig.nodes, node)));
  const names = new Set(rig.nodes.map((node) => node.name));

  const joints: Joint[] = [];
  const chain: number[] = [];
  const carriers: number[] = [];
  for (const [index, { name, kind, parent, segmentEnd }] of rig.nodes.entries()) {
    const [leafName, ...shearNames] = [SCALE_SUFFIX, ...SHEAR_SUFFIXES].map((suffix) => freeName(name + suffix, names));
    const isAbove = stretched.has(index) && above.has(index);
    // A segment's shear is left to the correctives, which cost less than five joints for each.
    const needsShear = sheared.has(index) && (isAbove || unnestable.has(index)) && segmentEnd === undefined;
    const shears = holdsShear && (pinnedJoints?.includes(shearNames[0]) ?? needsShear);
    const splits = shears || (pinnedJoints?.includes(leafName) ?? isAbove);
    // A node that inherits its parent's stretch in Blender is exact only under the joint that has the stretch.
    const inherits = !splits && !unnestable.has(index) && (kind === "object" || (sheared.has(index) && !pinnedJoints));
    const under = parent < 0 ? -1 : (inherits ? carriers : chain)[parent];

    chain.push(joints.length);
    joints.push({ name, parent: under, node: index, role: splits ? "rigid" : "whole", rest: [...identityTrs()] });
    const addLeaf = (own: string, role: Joint["role"]) =>
      joints.push({ name: own, parent: joints.length - 1, node: index, role, rest: [...identityTrs()] });
    if (splits) addLeaf(leafName, "scale");
    if (shears) for (const own of shearNames) addLeaf(own, "shear");
    carriers.push(joints.length - 1);
  }

  const atRest = emptyMotion([0], rig.nodes.length, 0);
  atRest.worlds.set(rig.nodes.flatMap((node) => node.rest));
  const { locals } = toLocalPoses(atRest, joints);
  for (const [index, joint] of joints.entries()) {
    joint.rest = Array.from(locals.subarray(index * TRS, (index + 1) * TRS), tidy);
  }
  return { joints, carriers };
}

/** The name, with underscores added until no other node has it. */
export function freeName(wanted: string, taken: ReadonlySet<string>): string {
  return taken.has(wanted) ? freeName(`${wanted}_`, taken) : wanted;
}

function tidy(value: number): number {
  // An engine would treat a joint as scaled if its scale differed from 1 in a float's last bits.
  return Math.abs(value - 1) < 2e-6 ? 1 : Math.round(value * REST_DECIMALS) / REST_DECIMALS + 0;
}
