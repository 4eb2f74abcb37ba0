import { nodeError } from "../clip/error-measure.js";
import { toLocalPoses } from "../clip/local-poses.js";
import { type Motion, worldOffset } from "../clip/motion.js";
import { ancestorsOf, type Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import type { EncodedClip, Packer, Track } from "../clip/track.js";
import type { Sliced } from "../concurrency/slices.js";
import { AFFINE } from "../math/affine.js";
import { type JointChannel, turnCorrector, withCorrections } from "./correct-turns.js";
import { type MeasuredClip, measureTracks } from "./measure-tracks.js";
import { reduceProperties } from "./reduce-properties.js";
import { type Channel, makeKeyTimes, reduceTrack, strayFrom } from "./reduce-track.js";
import { jointChannels, otherChannels } from "./split-channels.js";

export interface ReduceOptions {
  rig: Rig;
  skeleton: Skeleton;
  fps: number;
  toleranceMetres: number;
  packer: Packer;
}

/** Shares of the tolerance. The remainder is for the rounding of vertices and weights, and for engines' floats. */
const MOTION_SHARE = 0.85;
const OTHER_TRACKS_SHARE = 0.15;
/** The smallest share that the reduction gets, even if shear has used up the tolerance. */
const LEAST_SHARE = 0.02;
/** A channel that moves by less than this share counts as still, and does not count toward its chain's length. */
const STILL_SHARE = 0.01;
/**
 * Errors along a chain of n tracks partly cancel. So each track starts with 1/n to this power, which is more than 1/n.
 */
const CHAIN_EXPONENT = 0.4;
/** After this many tries, the tracks above a node that is still too far off keep all their data. */
const TRIES = 6;

/** Drops keys and precision as far as the tolerance allows, and checks the error on the decoded result. */
export function* reduceClip(motion: Motion, options: ReduceOptions): Sliced<EncodedClip> {
  const { rig, skeleton, fps, toleranceMetres, packer } = options;
  const subject: MeasuredClip = { motion, ideal: toLocalPoses(motion, skeleton.joints), rig, skeleton, fps };
  const keyTimes = makeKeyTimes(motion.times, fps);

  const otherBudget = toleranceMetres * OTHER_TRACKS_SHARE;
  const otherTracks = otherChannels(motion, rig).map((channel) => reduceTrack(channel, otherBudget, keyTimes, packer));
  const budget = toleranceMetres * MOTION_SHARE - (rig.morphs.length > 0 || rig.isShared ? otherBudget : 0);
  const nodeBudgets = unavoidableErrors(subject).map((error) =>
    // A node that cannot be brought within the tolerance gets a warning, and no extra data is spent on it.
    error > toleranceMetres ? budget : Math.max(budget - error, toleranceMetres * LEAST_SHARE),
  );

  const plain = jointChannels(subject.ideal, rig, skeleton);
  const allowances = shareOut(plain, skeleton, budget);
  const channels: JointChannel[] = packer.paysPerBit ? withCorrections(plain, allowances, subject, keyTimes) : plain;
  const tracks: (Track | undefined)[] = [];
  let factors = new Map(skeleton.joints.map((_, joint) => [joint, 1]));
  for (let tries = 0; ; tries++) {
    const corrected = turnCorrector(channels, tracks, subject, packer);
    for (const [index, channel] of channels.entries()) {
      const factor = factors.get(channel.target);
      // A rotation that corrects must follow any change above it.
      if (factor === undefined && !channel.corrects) continue;
      yield [index, channels.length];
      if (factor !== undefined) allowances[index] *= tries < TRIES ? factor : 0;
      tracks[index] = reduceTrack(corrected(channel), allowances[index], keyTimes, packer);
    }
    const kept = [...tracks, ...otherTracks].filter((track): track is Track => track !== undefined);
    const { worst, drift } = measureTracks(kept, subject, packer);
    factors = tightening(drift, nodeBudgets, skeleton);
    const canImprove = channels.some(({ target }, index) => factors.has(target) && allowances[index] > 0);
    if (!canImprove) {
      return {
        durationSeconds: keyTimes.seconds[motion.times.length - 1],
        tracks: [...kept, ...reduceProperties(motion, rig, fps)],
        error: worst,
      };
    }
  }
}

/** For each rig node, the error that remains however much data is stored, because the skeleton cannot show the pose. */
function unavoidableErrors({ motion, ideal, rig, skeleton }: MeasuredClip): number[] {
  return rig.nodes.map((node, index) => {
    let worst = 0;
    for (let pose = 0; pose < motion.times.length; pose++) {
      const at = (pose * skeleton.joints.length + skeleton.carriers[index]) * AFFINE;
      worst = Math.max(worst, nodeError(ideal.worlds, at, motion.worlds, worldOffset(motion, pose, index), node));
    }
    return worst;
  });
}

/** Splits the budget among the moving channels of the longest chain through each joint. */
function shareOut(channels: readonly Channel[], { joints }: Skeleton, budget: number): number[] {
  const moves = channels.map(
    (channel) => strayFrom(channel, channel.values.subarray(0, channel.levers.length)) > budget * STILL_SHARE,
  );
  const depths = new Float64Array(joints.length);
  for (const [index, { target }] of channels.entries()) depths[target] += Number(moves[index]);
  for (const [joint, { parent }] of joints.entries()) depths[joint] += parent < 0 ? 0 : depths[parent];
  for (let joint = joints.length - 1; joint > 0; joint--) {
    depths[joints[joint].parent] = Math.max(depths[joints[joint].parent], depths[joint]);
  }
  return channels.map(
    ({ target }, index) => budget * (moves[index] ? depths[target] ** -CHAIN_EXPONENT : STILL_SHARE * 3),
  );
}

/** For each joint above a node that drifted past its budget, the factor by which its tracks' allowance must shrink. */
function tightening(drift: Float64Array, budgets: readonly number[], skeleton: Skeleton): Map<number, number> {
  const factors = new Map<number, number>();
  for (const [node, carrier] of skeleton.carriers.entries()) {
    if (drift[node] <= budgets[node]) continue;
    const factor = (0.9 * budgets[node]) / drift[node];
    for (const joint of [carrier, ...ancestorsOf(skeleton.joints, carrier)]) {
      factors.set(joint, Math.min(factor, factors.get(joint) ?? 1));
    }
  }
  return factors;
}
