import { nodeError } from "../clip/error-measure.js";
import { type Motion, worldOffset } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import type { Sliced } from "../concurrency/slices.js";
import { affine, dotAxes, invert, multiply } from "../math/affine.js";
import { compose, decompose, identityTrs } from "../math/trs.js";

/**
 * What a clip does to each rig node's shape, as lists of node indices. The skeleton is made from all the clips' lists.
 */
export interface Stretch {
  /** Nodes that are scaled unevenly, or to zero. */
  stretched: number[];
  /** Nodes whose axes are not perpendicular in world space. A joint can get such axes only from a stretched parent. */
  sheared: number[];
  /** Nodes whose matrix cannot be made by a translation, rotation and scale under their parent. */
  unnestable: number[];
}

// Shear below this share of the tolerance is not worth a joint.
const SHARE_OF_TOLERANCE = 0.25;
// Scale counts as even within this share of an axis's squared length. Blender's floats are ten times more precise.
const EVEN = 2e-5;
const VANISHED = 1e-12;

export function* findStretch(motion: Motion, rig: Rig, toleranceMetres: number): Sliced<Stretch> {
  const allowed = toleranceMetres * SHARE_OF_TOLERANCE;
  const { worlds } = motion;
  const [inverted, local, rebuilt] = [affine(), affine(), affine()];
  const trs = identityTrs();
  const found: Stretch = { stretched: [], sheared: [], unnestable: [] };

  for (const [index, node] of rig.nodes.entries()) {
    yield [index, rig.nodes.length];
    let stretched = false;
    let sheared = false;
    let unnestable = false;
    for (let pose = 0; pose < motion.times.length; pose++) {
      const at = worldOffset(motion, pose, index);
      const uneven = isUneven(worlds, at);
      stretched ||= uneven;
      if (uneven && !sheared) {
        decompose(trs, 0, worlds, at);
        compose(rebuilt, 0, trs, 0);
        sheared = nodeError(rebuilt, 0, worlds, at, node) > allowed;
      }
      const parentAt = worldOffset(motion, pose, node.parent);
      if (node.parent >= 0 && !unnestable && (uneven || isUneven(worlds, parentAt))) {
        if (invert(inverted, 0, worlds, parentAt)) {
          multiply(local, 0, inverted, 0, worlds, at);
          decompose(trs, 0, local, 0);
        }
        compose(local, 0, trs, 0);
        multiply(rebuilt, 0, worlds, parentAt, local, 0);
        unnestable = nodeError(rebuilt, 0, worlds, at, node) > allowed;
      }
    }
    if (stretched) found.stretched.push(index);
    if (sheared) found.sheared.push(index);
    if (unnestable) found.unnestable.push(index);
  }
  return found;
}

function isUneven(m: Float64Array, at: number): boolean {
  const y = dotAxes(m, at, 1, 1);
  const lengths = Math.max(Math.abs(dotAxes(m, at, 0, 0) - y), Math.abs(dotAxes(m, at, 2, 2) - y));
  const angles = Math.max(
    Math.abs(dotAxes(m, at, 0, 1)),
    Math.abs(dotAxes(m, at, 1, 2)),
    Math.abs(dotAxes(m, at, 0, 2)),
  );
  return y < VANISHED || Math.max(lengths, angles) > y * EVEN;
}
