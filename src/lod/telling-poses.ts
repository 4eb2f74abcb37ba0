import { type Motion, worldOffset } from "../clip/motion.js";
import { type Rig, restMatrices } from "../clip/rig.js";
import { AFFINE, affine, copyAffine, invert, multiply, POSITION } from "../math/affine.js";

/** Each joint's bend, or each morph's weight: a row of `width` numbers for each pose, and a last row for the rest pose. */
interface Channel {
  width: number;
  rows: Float64Array;
}

/**
 * Chooses the few poses that show the most of what a clip does to its meshes. Each is the pose whose joints and morphs
 * are, one by one, furthest from how they are at rest and in the poses chosen before.
 */
export function tellingPoses(motion: Motion, rig: Rig, most: number): number[] {
  const count = motion.times.length;
  const channels = [...bends(motion, rig), ...morphWeights(motion, rig)];
  const gaps = channels.map(() => new Float64Array(count).fill(Number.POSITIVE_INFINITY));
  const chosen: number[] = [];
  while (chosen.length < most) {
    const last = chosen.at(-1) ?? count;
    const novelty = new Float64Array(count);
    for (const [channel, { width, rows }] of channels.entries()) {
      for (let pose = 0; pose < count; pose++) {
        let squared = 0;
        for (let k = 0; k < width; k++) squared += (rows[pose * width + k] - rows[last * width + k]) ** 2;
        gaps[channel][pose] = Math.min(gaps[channel][pose], squared);
        novelty[pose] += gaps[channel][pose];
      }
    }
    const next = novelty.reduce((best, value, pose) => (value > novelty[best] ? pose : best), 0);
    if (chosen.length > 0 && novelty[next] === 0) break;
    chosen.push(next);
  }
  return chosen;
}

function bends(motion: Motion, { nodes }: Rig): Channel[] {
  const count = motion.times.length;
  const { offsets } = restMatrices(nodes);
  const toParent = affine();
  return nodes.map(({ parent, reach }, node) => {
    const rows = new Float64Array((count + 1) * AFFINE);
    for (let pose = 0; pose <= count; pose++) {
      const at = pose * AFFINE;
      if (pose < count && parent >= 0 && invert(toParent, 0, motion.worlds, worldOffset(motion, pose, parent)))
        multiply(rows, at, toParent, 0, motion.worlds, worldOffset(motion, pose, node));
      else copyAffine(rows, at, offsets[node], 0);
      // Sliding by its reach counts about as much as a right angle.
      for (let k = POSITION; k < AFFINE; k++) rows[at + k] /= reach || 1;
    }
    return { width: AFFINE, rows };
  });
}

function morphWeights({ times, weights, morphCount }: Motion, { morphs }: Rig): Channel[] {
  const longest = Math.max(Number.MIN_VALUE, ...morphs.map(({ reach }) => reach));
  return morphs.map(({ rest, reach }, morph) => ({
    width: 1,
    rows: Float64Array.from(
      [...times.map((_, pose) => weights[pose * morphCount + morph]), rest],
      (weight) => (weight * reach) / longest,
    ),
  }));
}
