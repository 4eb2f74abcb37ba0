import { followsStep } from "../clip/motion.js";
import type { Packer, Track } from "../clip/track.js";
import type { ChannelValues, TrackPath } from "../clip/track-kinds.js";
import { dot4, lerp, slerp } from "../math/interpolate.js";

export interface Channel extends ChannelValues {
  path: TrackPath;
}

type Values = Omit<Channel, "rest">;

/** What the tracks of one clip share. */
export interface KeyTimes {
  times: readonly number[];
  seconds: Float32Array;
  /** The sets of poses that tracks already use as keys. Reusing a set saves storing another list of times. */
  keySets: number[][];
}

// The size of the JSON for an accessor with its minimum and maximum.
const TIME_ACCESSOR_BYTES = 100;
const TIME_BYTES = 4;
// A pose is a jolt if it lies this many allowances off the line between its neighbours.
const JOLT = 3;
// If two keys are more than about 150° apart, it is unclear which way round the turn goes.
const LEAST_QUATERNION_DOT = 0.25;

export function makeKeyTimes(times: readonly number[], fps: number): KeyTimes {
  // A step's time is rounded down, so that the step has happened when a player asks for exactly its frame.
  const seconds = Float32Array.from(
    times,
    (time, pose) => (time / fps) * (followsStep(times, pose) ? 1 - 2 ** -23 : 1),
  );
  return { times, seconds, keySets: [[...times.keys()]] };
}

/**
 * The smallest track that stays within `allowance` metres of the channel. If the rest value does, no track is needed.
 */
export function reduceTrack(
  channel: Channel,
  allowance: number,
  keyTimes: KeyTimes,
  packer: Packer,
): Track | undefined {
  return strayFrom(channel, channel.rest) <= allowance ? undefined : fitTrack(channel, allowance, keyTimes, packer);
}

export function fitTrack(channel: Values, allowance: number, keyTimes: KeyTimes, packer: Packer): Track {
  const { target, path, values, levers } = channel;
  const constant = constantWithin(channel, allowance);
  if (constant) {
    const bytes = new Uint8Array(constant.buffer);
    return { target, path, stepped: false, seconds: Float32Array.of(0), storage: "float", bytes };
  }

  const poses = [...keyTimes.times.keys()];
  const width = levers.length;
  let stored: Pick<Track, "storage" | "bytes"> = { storage: "float", bytes: new Uint8Array(values.buffer) };
  let decoded = values;
  for (const candidate of packer.candidates(path, values, allowance / Math.max(...levers))) {
    const unpacked = packer.unpack(candidate.storage, candidate.bytes);
    if (poses.every((pose) => distance(channel, pose, unpacked, pose * width) <= allowance)) {
      [stored, decoded] = [candidate, unpacked];
      break;
    }
  }

  const stride = stored.bytes.length / poses.length;
  const held = heldKeys(channel, decoded, allowance, keyTimes.times);
  const keys =
    held ?? chooseKeys(segmentTest(channel, decoded, allowance, keyTimes), keyTimes, stride * packer.compressionRatio);
  const bytes = new Uint8Array(keys.length * stride);
  const seconds = new Float32Array(keys.length);
  for (let index = 0; index < keys.length; index++) {
    seconds[index] = keyTimes.seconds[keys[index]];
    for (let k = 0; k < stride; k++) bytes[index * stride + k] = stored.bytes[keys[index] * stride + k];
  }
  return { target, path, stepped: held !== undefined, seconds, storage: stored.storage, bytes };
}

/** The furthest that the channel gets from `value`, in metres. */
export function strayFrom(channel: Values, value: ArrayLike<number>): number {
  const fixed = new Float32Array(value);
  let worst = 0;
  for (let pose = 0; pose * fixed.length < channel.values.length; pose++) {
    worst = Math.max(worst, distance(channel, pose, fixed, 0));
  }
  return worst;
}

/** Whether most of the channel's poses are jolts. A step is not one. */
export function isRestless(channel: Values, allowance: number, keyTimes: KeyTimes): boolean {
  const { times } = keyTimes;
  const fits = segmentTest(channel, channel.values, allowance * JOLT, keyTimes);
  let jolts = 0;
  for (let pose = 1; pose + 1 < times.length; pose++)
    if (!followsStep(times, pose) && !fits(pose - 1, pose + 1)) jolts++;
  return jolts * 2 > times.length;
}

function distance({ path, values, levers }: Values, pose: number, other: Float32Array, at: number): number {
  const width = levers.length;
  const addsUp = path === "weights";
  let sum = 0;
  let opposite = 0;
  for (let k = 0; k < width; k++) {
    const apart = (values[pose * width + k] - other[at + k]) * levers[k];
    const together = (values[pose * width + k] + other[at + k]) * levers[k];
    sum += addsUp ? Math.abs(apart) : apart * apart;
    opposite += together * together;
  }
  if (addsUp) return sum;
  // A quaternion and its negative are the same rotation.
  return Math.sqrt(path === "rotation" ? Math.min(sum, opposite) : sum);
}

/** A single value that fits the whole channel. It is rounded if the allowance permits, so that clips can share it. */
function constantWithin(channel: Values, allowance: number): Float32Array | undefined {
  const first = channel.values.slice(0, channel.levers.length);
  if (strayFrom(channel, first) > allowance) return undefined;
  const rounded = first.map((value) => Math.round(value * 2 ** 17) / 2 ** 17 + 0);
  return strayFrom(channel, rounded) <= allowance ? rounded : first;
}

/** The keys of a channel that changes only at steps, or undefined for any other channel. */
function heldKeys(
  channel: Values,
  decoded: Float32Array,
  allowance: number,
  times: readonly number[],
): number[] | undefined {
  const keys = [0];
  for (let pose = 1; pose < times.length; pose++) {
    if (distance(channel, pose, decoded, keys[keys.length - 1] * channel.levers.length) <= allowance) continue;
    if (!followsStep(times, pose)) return undefined;
    keys.push(pose);
  }
  return keys;
}

type SegmentTest = (from: number, to: number) => boolean;

/** Tells whether blending from one pose to another stays within the allowance on the poses between. */
function segmentTest(channel: Values, decoded: Float32Array, allowance: number, { times }: KeyTimes): SegmentTest {
  const width = channel.levers.length;
  const blended = new Float64Array(width);
  const rounded = new Float32Array(width);
  const turns = channel.path === "rotation";
  return (from, to) => {
    if (turns && to > from + 1 && dot4(channel.values, from * width, to * width) < LEAST_QUATERNION_DOT) return false;
    for (let pose = from + 1; pose < to; pose++) {
      const t = (times[pose] - times[from]) / (times[to] - times[from]);
      if (turns) slerp(blended, 0, decoded, from * width, to * width, t);
      else lerp(blended, 0, decoded, from * width, to * width, t, width);
      for (let k = 0; k < width; k++) rounded[k] = blended[k];
      if (distance(channel, pose, rounded, 0) > allowance) return false;
    }
    return true;
  };
}

/** The fewest keys are not always the fewest bytes, because a new list of times takes space too. */
function chooseKeys(fits: SegmentTest, keyTimes: KeyTimes, bytesPerKey: number): number[] {
  const own = fewestKeys(fits, keyTimes.times.length - 1);
  const ownBytes = TIME_ACCESSOR_BYTES + own.length * (bytesPerKey + TIME_BYTES);
  const shared = keyTimes.keySets.find(
    (keys) =>
      keys.length >= own.length &&
      keys.length * bytesPerKey <= ownBytes &&
      keys.every((key, index) => index === 0 || fits(keys[index - 1], key)),
  );
  if (shared) return shared;
  keyTimes.keySets.push(own);
  keyTimes.keySets.sort((a, b) => a.length - b.length);
  return own;
}

/** From each key, takes the longest segment that fits. It finds that segment by doubling and then halving. */
function fewestKeys(fits: SegmentTest, last: number): number[] {
  const keys = [0];
  for (let from = 0; from < last; from = keys[keys.length - 1]) {
    let good = from + 1;
    let bad = last + 1;
    for (let stride = 1; bad - good > 1; stride *= 2) {
      const next = bad > last ? Math.min(last, good + stride) : Math.floor((good + bad) / 2);
      if (fits(from, next)) good = next;
      else bad = next;
    }
    keys.push(good);
  }
  return keys;
}
