import { LEAST_REACH } from "../clip/error-measure.js";
import type { Skinning, SourceMesh } from "../clip/mesh.js";
import type { RigNode } from "../clip/rig.js";
import { affine, inverse, length3, product, transformPoint } from "../math/affine.js";

/**
 * For each node, the distance to its farthest vertex or attached object, along its own axes.
 *
 * It is rounded up to a centimetre, so that most edits to a mesh leave the reduced clips cached.
 */
export function measureReach(
  nodes: readonly RigNode[],
  meshes: readonly { mesh: SourceMesh; skinning?: Skinning }[],
): number[] {
  const reach = nodes.map(() => LEAST_REACH);
  const fromWorld = nodes.map((node) => inverse(affine(node.rest)));
  const include = (node: number, matrix: Float64Array, x: number, y: number, z: number): void => {
    reach[node] = Math.max(reach[node], length3(...transformPoint(matrix, 0, x, y, z)));
  };

  for (const { mesh, skinning } of meshes) {
    const toNode = fromWorld.map((matrix) => product(matrix, mesh.bake));
    const { positions } = mesh;
    for (let vertex = 0; vertex * 3 < positions.length; vertex++) {
      const [x, y, z] = [positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]];
      if (!skinning) {
        include(mesh.node, mesh.bake, x, y, z);
        continue;
      }
      for (let at = vertex * skinning.limit; at < (vertex + 1) * skinning.limit; at++) {
        if (skinning.weights[at] > 0) include(skinning.nodes[at], toNode[skinning.nodes[at]], x, y, z);
      }
    }
  }
  for (const { kind, sampled, parent, rest } of nodes) {
    if (kind === "object" && !sampled) include(parent, fromWorld[parent], rest[9], rest[10], rest[11]);
  }
  return reach.map((metres) => Math.ceil(metres * 100 - 1e-3) / 100);
}
