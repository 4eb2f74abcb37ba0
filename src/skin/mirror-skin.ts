/** Works out where the vertices belong in a mirrored clip, which the source has never shown. */

import { Doubt, type Skinning } from "../clip/mesh.js";
import type { RigNode } from "../clip/rig.js";
import { affine, POSITION, product, transformPoint } from "../math/affine.js";
import { twinAxes } from "../passes/mirror-motion.js";
import { skinMesh } from "../passes/skin-mesh.js";
import { NearestVertex } from "./nearest-vertex.js";
import { type MeshPose, missOf, poseMesh, type RigPose, type SkinMesh } from "./posed-mesh.js";

// A vertex has a twin if another lies this near to its mirror image.
const TWIN_METRES = 0.02;
const MOST_WEIGHTS = 16;

/**
 * Returns a function that poses the mesh in a mirrored pose. A vertex goes where all of its own weights take it. Then it
 * moves on by the mirror image of what its twin's weights leave undone, as far as the two are weighted alike. So a mesh
 * or a rig that is not symmetric stays on its bones.
 */
export function skinMirror(skin: SkinMesh, nodes: readonly RigNode[]) {
  const whole = wholeSkinning(skin);
  const twins = twinVertices(skin, nodes);
  const likeness = likenessOf(whole, twins, nodes);
  const [own, theirs] = [affine(), affine()];
  return (source: MeshPose, mirrored: RigPose): MeshPose => {
    const pose = poseMesh(skin, mirrored, new Float32Array(source.target.length));
    for (let vertex = 0; vertex < twins.length; vertex++) {
      // The target is still zero, so this miss is the skinned position, reversed.
      missOf(whole, vertex, pose, own);
      const share = likeness[vertex];
      if (share > 0) missOf(whole, twins[vertex], source, theirs);
      for (let k = 0; k < 3; k++) pose.target[vertex * 3 + k] = theirs[k] * (k === 0 ? -share : share) - own[k];
    }
    return pose;
  };
}

/** The artist's weights with no limit on their number. A vertex that has none keeps those that were fitted to it. */
function wholeSkinning({ mesh, skinning }: SkinMesh): Skinning {
  if (mesh.node >= 0) return skinning;
  const whole = skinMesh(mesh, MOST_WEIGHTS);
  for (const [vertex, doubts] of whole.doubts.entries()) {
    if (!(doubts & Doubt.unweighted)) continue;
    const [first, end] = [vertex * skinning.limit, (vertex + 1) * skinning.limit];
    whole.nodes.set(skinning.nodes.subarray(first, end), vertex * MOST_WEIGHTS);
    whole.weights.set(skinning.weights.subarray(first, end), vertex * MOST_WEIGHTS);
  }
  return whole;
}

function twinVertices({ mesh }: SkinMesh, nodes: readonly RigNode[]): Int32Array {
  const { positions, node, bake } = mesh;
  const toWorld = node < 0 ? bake : product(affine(nodes[node].rest), bake);
  const world = new Float32Array(positions.length);
  for (let at = 0; at < world.length; at += 3)
    world.set(transformPoint(toWorld, 0, positions[at], positions[at + 1], positions[at + 2]), at);
  const [nearest, middle] = [new NearestVertex(world, TWIN_METRES), nodes[0].rest[POSITION]];
  return new Int32Array(world.length / 3).map((_, vertex) =>
    nearest.find(2 * middle - world[vertex * 3], world[vertex * 3 + 1], world[vertex * 3 + 2]),
  );
}

/** For each vertex, 1 if its twin has the same weights on the twin bones, down to 0 if half of the weight differs. */
function likenessOf(skinning: Skinning, twins: Int32Array, nodes: readonly RigNode[]): Float32Array {
  const { limit, weights } = skinning;
  const boneOf = nodes.map(({ parent, segmentEnd }, node) => (segmentEnd === undefined ? node : parent));
  const twinNodes = twinAxes(nodes);
  const gaps = new Float64Array(nodes.length);
  return Float32Array.from(twins, (twin, vertex) => {
    if (twin < 0) return 0;
    gaps.fill(0);
    for (let slot = 0; slot < limit; slot++) {
      gaps[boneOf[skinning.nodes[vertex * limit + slot]]] += weights[vertex * limit + slot];
      gaps[twinNodes[boneOf[skinning.nodes[twin * limit + slot]]].twin] -= weights[twin * limit + slot];
    }
    return Math.max(0, 1 - gaps.reduce((sum, gap) => sum + Math.abs(gap), 0));
  });
}
