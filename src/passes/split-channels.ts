import type { LocalPoses } from "../clip/local-poses.js";
import type { Motion } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { TRACK_KINDS, TRACK_PATHS } from "../clip/track-kinds.js";
import { AFFINE, longestAxis, positionDistance } from "../math/affine.js";
import { column } from "../math/column.js";
import { JOINT_PATHS, type JointPath } from "../math/curve.js";
import { TRS } from "../math/trs.js";
import type { Channel } from "./reduce-track.js";

// Without this minimum, a channel would seem to move nothing while its joint is scaled to zero, and be dropped.
const LEAST_SCALE = 1e-3;

/**
 * Each joint's translation, rotation and scale channels, with how far a change in each moves everything below the
 * joint. Nothing counts beyond the head of a joint in `ends`.
 */
export function jointChannels(
  poses: LocalPoses,
  rig: Rig,
  { joints }: Skeleton,
  ends?: ReadonlySet<number>,
): Channel[] {
  const poseCount = poses.locals.length / TRS / joints.length;
  const radii = new Float64Array(joints.length);
  const sizes = new Float64Array(joints.length).fill(LEAST_SCALE);
  const radiusNow = new Float64Array(joints.length);
  for (let pose = 0; pose < poseCount; pose++) {
    const at = (joint: number): number => (pose * joints.length + joint) * AFFINE;
    radiusNow.fill(0);
    for (let joint = joints.length - 1; joint >= 0; joint--) {
      const { parent, node } = joints[joint];
      const size = longestAxis(poses.worlds, at(joint));
      const radius = Math.max(radiusNow[joint], Math.max(rig.nodes[node].reach, rig.nodes[node].length) * size);
      sizes[joint] = Math.max(sizes[joint], size);
      radii[joint] = Math.max(radii[joint], radius);
      if (parent < 0) continue;
      const beyond = ends?.has(joint) ? 0 : radius;
      const fromParent = beyond + positionDistance(poses.worlds, at(joint), poses.worlds, at(parent));
      radiusNow[parent] = Math.max(radiusNow[parent], fromParent);
    }
  }

  return joints.flatMap(({ parent, rest }, joint) => {
    const parentSize = parent < 0 ? 1 : sizes[parent];
    const radius = Math.max(radii[joint], LEAST_SCALE);
    const levers: Record<JointPath, number> = {
      translation: parentSize,
      // A quaternion moves by half the angle.
      rotation: radius * 2,
      scale: (radius * parentSize) / sizes[joint],
    };
    return (Object.keys(JOINT_PATHS) as JointPath[]).map((path) => {
      const { offset, width } = JOINT_PATHS[path];
      return {
        target: joint,
        path,
        values: column(poses.locals, joints.length * TRS, joint * TRS + offset, width),
        rest: rest.slice(offset, offset + width),
        levers: Array<number>(width).fill(levers[path]),
      };
    });
  });
}

/** The channels of every other kind of track than the joints'. */
export function otherChannels(motion: Motion, rig: Rig): Channel[] {
  return TRACK_PATHS.flatMap(
    (path) => TRACK_KINDS[path].channels?.(motion, rig).map((channel) => ({ ...channel, path })) ?? [],
  );
}
