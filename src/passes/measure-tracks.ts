import { nodeError, sphereError, type WorstError } from "../clip/error-measure.js";
import { type LocalPoses, placeJoint } from "../clip/local-poses.js";
import { type Motion, worldOffset } from "../clip/motion.js";
import { morphGroups, type Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { curveOf, type Packer, type Track } from "../clip/track.js";
import { TRACK_KINDS } from "../clip/track-kinds.js";
import { AFFINE } from "../math/affine.js";
import { sampleCurve } from "../math/curve.js";
import { TRS } from "../math/trs.js";

export interface MeasuredClip {
  motion: Motion;
  /** The best poses that the skeleton can show, with every key and no rounding. */
  ideal: LocalPoses;
  rig: Rig;
  skeleton: Skeleton;
  fps: number;
}

export interface Measurement {
  /** The largest error, compared with Blender. */
  worst: WorstError;
  /** For each rig node, the furthest that the reduction has moved it from the ideal pose, in any direction. */
  drift: Float64Array;
}

/** Plays the stored bytes back through the hierarchy, as an engine would, and measures every pose. */
export function measureTracks(tracks: readonly Track[], subject: MeasuredClip, packer: Packer): Measurement {
  const { motion, ideal, rig, skeleton, fps } = subject;
  const { joints, carriers } = skeleton;
  const locals = Float64Array.from(joints.flatMap((joint) => joint.rest));
  const weights = Float64Array.from(rig.morphs, (morph) => morph.rest);
  const groups = morphGroups(rig.morphs);
  const players = tracks.flatMap((track) => {
    const place = TRACK_KINDS[track.path].placeInPose?.(track.target, groups);
    if (!place) return [];
    return [{ curve: curveOf(track, packer), out: { locals, weights }[place.table], at: place.at, key: 0 }];
  });
  const worlds = new Float64Array(joints.length * AFFINE);
  const drift = new Float64Array(rig.nodes.length);
  const worst: WorstError = { metres: 0, time: 0, node: rig.nodes[0].name };

  for (const [pose, time] of motion.times.entries()) {
    for (const player of players) player.key = sampleCurve(player.out, player.at, player.curve, time / fps, player.key);
    let morphError = 0;
    for (const { first, count } of groups) {
      let sum = 0;
      for (let morph = first; morph < first + count; morph++) {
        sum += Math.abs(weights[morph] - motion.weights[pose * motion.morphCount + morph]) * rig.morphs[morph].reach;
      }
      morphError = Math.max(morphError, sum);
    }

    // three.js uses a stored quaternion as it is, and Godot normalises it. The bound holds for both.
    for (const normalise of [false, true]) {
      for (let joint = 0; joint < joints.length; joint++) {
        placeJoint(worlds, 0, joint, joints[joint].parent, locals, joint * TRS, normalise);
      }
      for (let index = 0; index < rig.nodes.length; index++) {
        const node = rig.nodes[index];
        const at = carriers[index] * AFFINE;
        const idealAt = pose * joints.length * AFFINE + at;
        drift[index] = Math.max(drift[index], sphereError(worlds, at, ideal.worlds, idealAt, node));
        const metres = nodeError(worlds, at, motion.worlds, worldOffset(motion, pose, index), node) + morphError;
        if (metres > worst.metres) Object.assign(worst, { metres, time, node: node.name });
      }
    }
  }
  return { worst, drift };
}
