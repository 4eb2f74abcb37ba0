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
  const influences = new Influences(mesh.groupBones.length);
  const sourceWeights = mesh.groupBones.some((bone) => bone?.carriedBy !== undefined) ? handedOver(mesh) : mesh.weights;

  for (let vertex = 0, next = 0; vertex < vertexCount; vertex++) {
    influences.count = 0;
    let total = 0;
    for (const end = next + mesh.weightCounts[vertex]; next < end; next++) {
      const bone = mesh.groupBones[mesh.groups[next]];
      const weight = sourceWeights[next];
      if (!bone || !(weight > 0)) continue;
      influences.add(bone.node, weight);
      total += weight;
      doubts[vertex] |= (bone.segments > 1 ? Doubt.bendyBone : 0) | (bone.dropped ? Doubt.droppedBone : 0);
    }
    if (total <= LEAST_TOTAL) {
      weights[vertex * limit] = 1;
      doubts[vertex] = Doubt.unweighted;
      continue;
    }
    while (influences.count > 0 && influences.weights[influences.count - 1] <= total * LEAST_SHARE) influences.count--;
    if (influences.count > limit) doubts[vertex] |= Doubt.overLimit;
    const kept = Math.min(influences.count, limit);
    let keptTotal = 0;
    for (let slot = 0; slot < kept; slot++) keptTotal += influences.weights[slot];
    for (let slot = 0; slot < kept; slot++) {
      nodes[vertex * limit + slot] = influences.nodes[slot];
      weights[vertex * limit + slot] = influences.weights[slot] / keptTotal;
    }
  }
  return { limit, nodes, weights, doubts };
}

/** A jaw that is carried by the head moves as the head does too, so it takes over the head's weight on its vertices. */
function handedOver({ weightCounts, groups, weights, groupBones }: SourceMesh): Float32Array {
  const out = weights.slice();
  let first = 0;
  for (const count of weightCounts) {
    const entries = Array.from({ length: count }, (_, at) => first + at).filter((at) => weights[at] > 0);
    first += count;
    const carried = entries.filter((at) => groupBones[groups[at]]?.carriedBy !== undefined);
    const carrier = entries.find((at) =>
      carried.some((own) => groupBones[groups[own]]?.carriedBy === groupBones[groups[at]]?.node),
    );
    if (carrier === undefined) continue;
    const total = carried.reduce((sum, at) => sum + weights[at], 0);
    for (const at of carried) out[at] *= weights[carrier] / total;
    out[carrier] = 0;
  }
  return out;
}

/** One vertex's weight for each node, strongest first. Of two equal weights, the lower node is first. */
class Influences {
  readonly nodes: Uint16Array;
  readonly weights: Float64Array;
  count = 0;

  constructor(capacity: number) {
    this.nodes = new Uint16Array(capacity);
    this.weights = new Float64Array(capacity);
  }

  /** Several bones have the same node if settings leave some of them out. Their weights add up. */
  add(node: number, weight: number): void {
    const { nodes, weights } = this;
    let at = 0;
    while (at < this.count && nodes[at] !== node) at++;
    const sum = at < this.count ? weights[at] + weight : weight;
    if (at === this.count) this.count++;
    for (; at > 0 && (weights[at - 1] < sum || (weights[at - 1] === sum && nodes[at - 1] > node)); at--) {
      nodes[at] = nodes[at - 1];
      weights[at] = weights[at - 1];
    }
    nodes[at] = node;
    weights[at] = sum;
  }
}
