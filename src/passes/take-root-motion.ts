import { nodeError } from "../clip/error-measure.js";
import { onWholeFrames } from "../clip/frame-values.js";
import { type Motion, worldMatrix, worldOffset } from "../clip/motion.js";
import { ancestorsOf, type Rig } from "../clip/rig.js";
import type { RootMotionData } from "../format/character-data.js";
import { inverse, multiply, product, transformPoint, turnAndMove } from "../math/affine.js";
import { flat, length, subtract } from "../math/vector.js";

export const ROOT_MODES = ["keep", "strip", "extract"] as const;
export type RootMode = (typeof ROOT_MODES)[number];

export interface RootMotionOptions {
  /** The node whose travel counts as the character's travel. */
  node: number;
  modes: [x: RootMode, y: RootMode, z: RootMode, yaw: RootMode];
  fps: number;
  /** Absent for a clip that does not loop. */
  leadIn?: number;
}

type Key = RootMotionData["keys"][number];

const STILL_METRES = 2e-5;
// A body that is nearly upside down has no clear heading. The measure is 2 when it is upright, and 0 when upside down.
const LEAST_UPRIGHT = 0.5;
const DECIMALS = 1e6;

/**
 * Removes a node's travel since the first frame from every pose. The extracted part of the travel is returned as data.
 */
export function takeRootMotion(
  motion: Motion,
  rig: Rig,
  options: RootMotionOptions,
): { motion: Motion; rootMotion?: RootMotionData } {
  const { node, modes, fps, leadIn } = options;
  // A still root that the hips walk away from is kept under the hips. Otherwise it would slide backward, and jump at a
  // loop's seam.
  const staying = ancestorsOf(rig.nodes, node).filter((above) => isStill(motion, rig, above));
  const inPlace = { ...motion, worlds: motion.worlds.slice() };
  for (const [pose, back] of inPlaceMoves(motion, options).entries()) {
    for (let index = 0; index < motion.nodeCount; index++) {
      const at = worldOffset(motion, pose, index);
      if (!staying.includes(index)) multiply(inPlace.worlds, at, back, 0, motion.worlds, at);
    }
  }
  if (!modes.includes("extract")) return { motion: inPlace };

  const extracted = onWholeFrames(motion.times, travelOf(motion, node)).map((key) => only(key, modes, "extract"));
  // A loop of one pose has no closing pose of its own.
  if (leadIn !== undefined && extracted.length === 1) extracted.push(extracted[0]);
  const [start, end] = [leadIn ?? 0, extracted.length - 1];
  const [from, to] = [extracted[start], extracted[end]].map(([x, y, z]) => flat([x, y, z]));
  const speed = end > start ? (length(subtract(to, from)) * fps) / (end - start) : 0;
  const keys = extracted.map((key) => aboutOrigin(key, motion, node).map(rounded) as Key);
  return { motion: inPlace, rootMotion: { keys, speed: rounded(speed) } };
}

/** For each pose, the matrix that takes the travel out of it. */
export function inPlaceMoves(motion: Motion, { node, modes }: RootMotionOptions): Float64Array[] {
  return travelOf(motion, node).map((key) => {
    const [x, y, z, yaw] = aboutOrigin(only(key, modes, "strip", "extract"), motion, node);
    return inverse(turnAndMove(yaw, x, y, z));
  });
}

function only(key: Key, modes: readonly RootMode[], ...wanted: RootMode[]): Key {
  return key.map((value, axis) => (wanted.includes(modes[axis]) ? value : 0)) as Key;
}

/** The measured turn is about the node, but a key's turn is about the origin. */
function aboutOrigin([x, y, z, yaw]: Key, motion: Motion, node: number): Key {
  const pivot = transformPoint(motion.worlds, worldOffset(motion, 0, node), 0, 0, 0);
  const turned = transformPoint(turnAndMove(yaw), 0, ...pivot);
  return [x + pivot[0] - turned[0], y, z + pivot[2] - turned[2], yaw];
}

/** For each pose, how far the node has moved and turned. The yaw keeps growing past a half turn, and does not wrap. */
function travelOf(motion: Motion, node: number): Key[] {
  const worldAt = (pose: number): Float64Array => worldMatrix(motion, pose, node);
  const start = worldAt(0);
  const undoStart = inverse(start);
  let yaw = 0;
  return motion.times.map((_, pose) => {
    const world = worldAt(pose);
    const turn = product(world, undoStart);
    const [sine, cosine] = [turn[6] - turn[2], turn[0] + turn[8]];
    const size = length([turn[3], turn[4], turn[5]]);
    if (length([sine, cosine, 0]) > LEAST_UPRIGHT * size) {
      const angle = Math.atan2(sine, cosine);
      yaw = angle + Math.round((yaw - angle) / (2 * Math.PI)) * 2 * Math.PI;
    }
    return [...subtract(transformPoint(world, 0, 0, 0, 0), transformPoint(start, 0, 0, 0, 0)), yaw];
  });
}

function isStill(motion: Motion, rig: Rig, node: number): boolean {
  const { worlds } = motion;
  const start = worldOffset(motion, 0, node);
  return motion.times.every(
    (_, pose) => nodeError(worlds, start, worlds, worldOffset(motion, pose, node), rig.nodes[node]) < STILL_METRES,
  );
}

function rounded(value: number): number {
  return Math.round(value * DECIMALS) / DECIMALS + 0;
}
