/** Makes the tracks of a clip's properties. They are no distances, so each has a precision of its own. */

import { followsStep, type Motion, STEP_WIDTH, worldOffset } from "../clip/motion.js";
import { gatheringTarget, propertyOffsets, type RigProperty } from "../clip/properties.js";
import type { Rig } from "../clip/rig.js";
import type { Packer, Track } from "../clip/track.js";
import { isPlacement } from "../format/material-values.js";
import { affine, invert, POSITION, transformPoint } from "../math/affine.js";
import { column } from "../math/column.js";
import { fitTrack, makeKeyTimes } from "./reduce-track.js";

/** A share of the value's range, or of 1 if the range is less. In a UV map, it is a fifth of a pixel in 2048. */
const PRECISION = 1e-4;
const GATHERING_METRES = 1e-4;

const FLOATS: Packer = {
  candidates: () => [],
  unpack: (_, bytes) => new Float32Array(new Uint8Array(bytes).buffer),
  compressionRatio: 1,
  paysPerBit: false,
};

/** Every property that was sampled gets a track, since its value at rest is not known yet. */
export function reduceProperties(motion: Motion, rig: Rig, fps: number): Track[] {
  const offsets = propertyOffsets(rig.properties);
  return rig.properties.flatMap((property, index) => {
    const values = column(motion.properties, motion.propertyWidth, offsets[index], property.width);
    if (property.kind === "box" || Number.isNaN(values[0])) return [];
    if (property.kind === "material" && property.pointer.endsWith("/rotation")) unwrapAngles(values);

    const { times, poses } = withHolds(motion.times, jumpsOf(property, values, motion.times));
    const keyTimes = makeKeyTimes(times, fps);
    const reduce = (target: number, path: Track["path"], own: Float32Array, allowance: number): Track => {
      const width = own.length / motion.times.length;
      const held = new Float32Array(poses.length * width).map(
        (_, at) => own[poses[Math.floor(at / width)] * width + (at % width)],
      );
      const channel = { target, path, values: held, levers: Array<number>(width).fill(1) };
      return fitTrack(channel, allowance, keyTimes, FLOATS);
    };
    const range = values.reduce((most, value, at) => Math.max(most, Math.abs(value - values[at % property.width])), 1);
    const skinnedTo = property.kind === "visibility" ? property.skinnedTo : [];
    return [
      reduce(index, "property", values, PRECISION * range),
      ...skinnedTo
        .slice(1)
        .map((node) =>
          reduce(
            gatheringTarget(index, node, motion.nodeCount),
            "gathering",
            gathered(motion, node, skinnedTo[0], values),
            GATHERING_METRES,
          ),
        ),
    ];
  });
}

/**
 * The poses on which the property jumps, though the source has no step there. A driver can do that. A texture that only
 * ever moves for one frame at a time is taken to be flipping between the cells of an atlas.
 */
function jumpsOf(property: RigProperty, values: Float32Array, times: readonly number[]): Set<number> {
  const { width } = property;
  const changes = (pose: number): boolean =>
    pose > 0 &&
    !followsStep(times, pose) &&
    values.subarray(pose * width, (pose + 1) * width).some((value, k) => value !== values[(pose - 1) * width + k]);
  const changing = [...times.keys()].filter(changes);
  const flips = property.kind === "material" && isPlacement(property.pointer) && times.length > 2;
  const isStepped = property.kind === "visibility" || (flips && !changing.some((pose) => changes(pose + 1)));
  return new Set(isStepped ? changing : []);
}

/** Adds a time just before each jump, which holds the pose before it. */
function withHolds(times: readonly number[], jumps: ReadonlySet<number>) {
  const keys = times.flatMap((time, pose) => [
    ...(jumps.has(pose) ? [[time - STEP_WIDTH, pose - 1]] : []),
    [time, pose],
  ]);
  return { times: keys.map(([time]) => time), poses: keys.map(([, pose]) => pose) };
}

function unwrapAngles(radians: Float32Array): void {
  for (let at = 1; at < radians.length; at++)
    radians[at] -= Math.round((radians[at] - radians[at - 1]) / (2 * Math.PI)) * 2 * Math.PI;
}

/** In each pose in which the mesh is hidden, where the anchor is in the node's own space. */
function gathered(motion: Motion, node: number, anchor: number, shown: Float32Array): Float32Array {
  const [points, inverted] = [new Float32Array(shown.length * 3), affine()];
  for (let pose = 0; pose < shown.length; pose++) {
    if (shown[pose] || !invert(inverted, 0, motion.worlds, worldOffset(motion, pose, node))) continue;
    const [x, y, z] = motion.worlds.subarray(worldOffset(motion, pose, anchor) + POSITION);
    points.set(transformPoint(inverted, 0, x, y, z), pose * 3);
  }
  return points;
}
