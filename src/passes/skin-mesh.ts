import { Doubt, type Skinning, type SourceMesh } from "../clip/mesh.js";

// Blender leaves a vertex where it is when its weights add up to less than this.
const LEAST_TOTAL = 1e-4;
// A weight below this share rounds to nothing in 16 bits.
const LEAST_SHARE = 1e-5;

/** Keeps each vertex's strongest influences. A vertex with none follows the root. */
export function skinMesh(mesh: SourceMesh, limit: number): Skinning {
  const vertexCount = mesh.weightCounts.length;
  const nodes = new Uint16Array(vertexCount * limit);
  const weights = new Float32Array(vertexCount * limit);
  const doubts = new Uint8Array(vertexCount);
  const byNode = new Map<number, number>();

  for (let vertex = 0, next = 0; vertex < vertexCount; vertex++) {
    byNode.clear();
    let total = 0;
    for (const end = next + mesh.weightCounts[vertex]; next < end; next++) {
      const bone = mesh.groupBones[mesh.groups[next]];
      const weight = mesh.weights[next];
      if (!bone || !(weight > 0)) continue;
      byNode.set(bone.node, (byNode.get(bone.node) ?? 0) + weight);
      total += weight;
      doubts[vertex] |= (bone.bendy ? Doubt.bendyBone : 0) | (bone.dropped ? Doubt.droppedBone : 0);
    }
    if (total <= LEAST_TOTAL) {
      weights[vertex * limit] = 1;
      doubts[vertex] = Doubt.unweighted;
      continue;
    }

    const strongest = [...byNode]
      .filter(([, weight]) => weight > total * LEAST_SHARE)
      .sort((a, b) => b[1] - a[1] || a[0] - b[0]);
    if (strongest.length > limit) doubts[vertex] |= Doubt.overLimit;
    const kept = strongest.slice(0, limit);
    const keptTotal = kept.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [slot, [node, weight]] of kept.entries()) {
      nodes[vertex * limit + slot] = node;
      weights[vertex * limit + slot] = weight / keptTotal;
    }
  }
  return { limit, nodes, weights, doubts };
}
