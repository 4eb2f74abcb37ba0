/**
 * Lets a joint take back the error in its ancestors' rotations. That error then moves the joint's head, but does not
 * swing all that hangs from it, so the ancestors need fewer bits.
 */

import { curveOf, type Packer, type Track } from "../clip/track.js";
import { sampleCurve } from "../math/curve.js";
import { quaternionProduct, SCALE, TRS } from "../math/trs.js";
import type { MeasuredClip } from "./measure-tracks.js";
import { type Channel, isRestless, type KeyTimes } from "./reduce-track.js";
import { jointChannels } from "./split-channels.js";

export interface JointChannel extends Channel {
  /** Whether this rotation takes back the error of those above it. */
  corrects?: boolean;
}

// All of a translation's error reaches every joint below, and only part of a correcting rotation's does. These weights
// gave the smallest files on a range of characters. The error is measured afterwards, whatever they are.
const TRANSLATION_WEIGHT = 1.6;
const CORRECTING_WEIGHT = 0.75;
// A 16-bit quaternion's length is off by about this much. In three.js that stretches all below it, and no turn can take
// it back. So a rotation whose allowance has no room for it keeps its whole lever.
const LENGTH_ERROR = 2 ** -16;

/** For each pose, the small rotation by which a joint's axes are off in the world. */
type Errors = Float32Array;

/**
 * Chooses the rotations that correct, and shortens the levers of those above them. A correction is noise, which costs
 * nothing only in a track that is restless anyway.
 */
export function withCorrections(
  channels: readonly Channel[],
  allowances: readonly number[],
  { ideal, rig, skeleton }: MeasuredClip,
  keyTimes: KeyTimes,
): JointChannel[] {
  const correcting = new Set(
    channels
      .filter((channel, index) => channel.path === "rotation" && isRestless(channel, allowances[index], keyTimes))
      .map(({ target }) => target),
  );
  const shortened = jointChannels(ideal, rig, skeleton, correcting);
  return channels.map((channel, index) => {
    if (channel.path === "translation") return weighted(channel, TRANSLATION_WEIGHT);
    if (channel.path !== "rotation") return channel;
    const corrects = correcting.has(channel.target);
    if (channel.levers[0] * LENGTH_ERROR > allowances[index]) return { ...channel, corrects };
    return corrects ? { ...weighted(shortened[index], CORRECTING_WEIGHT), corrects } : shortened[index];
  });
}

function weighted(channel: Channel, weight: number): Channel {
  return { ...channel, levers: channel.levers.map((lever) => lever * weight) };
}

/**
 * Returns a function that gives a channel the values to store, which for most channels are its own. It reads `tracks`
 * once for each joint, so the tracks above a channel must be settled before it is asked about that channel.
 */
export function turnCorrector(
  channels: readonly JointChannel[],
  tracks: readonly (Track | undefined)[],
  subject: MeasuredClip,
  packer: Packer,
): (channel: JointChannel) => Channel {
  const { motion, ideal, skeleton, fps } = subject;
  const { joints } = skeleton;
  const known: Errors[] = [];

  const errorsOf = (joint: number): Errors => {
    if (joint < 0) return new Float32Array(motion.times.length * 4).map((_, at) => Number(at % 4 === 3));
    known[joint] ??= measure(joint, errorsOf(joints[joint].parent));
    return known[joint];
  };

  const measure = (joint: number, above: Errors): Errors => {
    const index = channels.findIndex(({ target, path }) => target === joint && path === "rotation");
    const [{ values, rest }, track] = [channels[index], tracks[index]];
    const curve = track && curveOf(track, packer);
    const played = Float64Array.from(rest);
    const errors = new Float32Array(above.length);
    for (let pose = 0, key = 0; pose < motion.times.length; pose++) {
      if (curve) key = sampleCurve(played, 0, curve, motion.times[pose] / fps, key);
      const shown = quaternionProduct(quaternionAt(above, pose), quaternionAt(played, 0));
      const error = quaternionProduct(inverseAt(values, pose), shown);
      errors.set(asChildrenSeeIt(error, ideal.locals, (pose * joints.length + joint) * TRS + SCALE), pose * 4);
    }
    return errors;
  };

  return (channel) => {
    if (!channel.corrects) return channel;
    const above = errorsOf(joints[channel.target].parent);
    const values = new Float32Array(channel.values.length);
    for (let pose = 0; pose < motion.times.length; pose++)
      values.set(quaternionProduct(inverseAt(above, pose), quaternionAt(channel.values, pose)), pose * 4);
    return { ...channel, values };
  };
}

/** A joint's children are turned after its scale, which may mirror them. The result has a length of 1, and w above 0. */
function asChildrenSeeIt([x, y, z, w]: number[], locals: Float64Array, scaleAt: number): number[] {
  const size = Math.sqrt(x * x + y * y + z * z + w * w) * (w < 0 ? -1 : 1);
  const signX = locals[scaleAt] < 0 ? -1 : 1;
  const signY = locals[scaleAt + 1] < 0 ? -1 : 1;
  const signZ = locals[scaleAt + 2] < 0 ? -1 : 1;
  return [(x * signY * signZ) / size, (y * signX * signZ) / size, (z * signX * signY) / size, w / size];
}

function quaternionAt(values: ArrayLike<number>, pose: number): number[] {
  return [values[pose * 4], values[pose * 4 + 1], values[pose * 4 + 2], values[pose * 4 + 3]];
}

function inverseAt(values: ArrayLike<number>, pose: number): number[] {
  return [-values[pose * 4], -values[pose * 4 + 1], -values[pose * 4 + 2], values[pose * 4 + 3]];
}
