/** Spreads points over a character's surface, for measuring boxes against it. */

import type { Skinning, SourceMesh, Surface } from "../clip/mesh.js";
import { type Motion, worldMatrix } from "../clip/motion.js";
import { hasBones, type RigNode } from "../clip/rig.js";
import { isTriangles } from "../format/gltf-json.js";
import { affine, inverse, product, transformPoint, type Vector3 } from "../math/affine.js";
import { add, cross, length, scale, subtract } from "../math/vector.js";

export interface SkinPoint {
  /** In the world, at rest. */
  position: Vector3;
  /** The node with the most weight on it. On a rigid mesh, it is the bone that holds the mesh, if any does. */
  node: number;
  /** The nodes that move it, with their weights. */
  weights: [node: number, weight: number][];
  /** False on a prop that a bone holds, if the character has a skinned mesh too. */
  isBody: boolean;
}

const POINT_COUNT = 4000;

/** Each point stands for an equal area, so a finely modelled face counts for no more than a plain back. */
export function skinPoints(
  nodes: readonly RigNode[],
  meshes: readonly { mesh: SourceMesh; skinning?: Skinning }[],
  surfaces: readonly Surface[],
): SkinPoint[] {
  const hasSkin = meshes.some(({ skinning }) => skinning);
  const isRigged = hasBones(nodes);
  const holderOf = (node: number): number =>
    nodes[node].kind === "object" && nodes[node].parent >= 0 && isRigged ? holderOf(nodes[node].parent) : node;
  const eachTriangle = (visit: (mesh: number, vertices: number[], corners: Vector3[], area: number) => void): void => {
    for (const [index, { mesh }] of meshes.entries()) {
      const toWorld = mesh.node < 0 ? mesh.bake : product(affine(nodes[mesh.node].rest), mesh.bake);
      const at = (vertex: number): Vector3 =>
        transformPoint(
          toWorld,
          0,
          mesh.positions[vertex * 3],
          mesh.positions[vertex * 3 + 1],
          mesh.positions[vertex * 3 + 2],
        );
      const { primitives, cornerVertices } = surfaces[index];
      for (const { corners } of primitives.filter(({ json }) => isTriangles(json))) {
        for (let first = 0; first < corners.length; first += 3) {
          const vertices = [0, 1, 2].map((k) => cornerVertices[corners[first + k]]);
          const [a, b, c] = vertices.map(at);
          visit(index, vertices, [a, b, c], length(cross(subtract(b, a), subtract(c, a))));
        }
      }
    }
  };
  let total = 0;
  eachTriangle((_, __, ___, area) => {
    total += area;
  });

  const points: SkinPoint[] = [];
  let covered = 0;
  eachTriangle((index, vertices, corners, area) => {
    const { mesh, skinning } = meshes[index];
    for (covered += area; points.length + 0.5 < (covered / total) * POINT_COUNT; ) {
      const shares = spreadShares(points.length);
      const weights = skinning ? blendedWeights(skinning, vertices, shares) : [[mesh.node, 1] as [number, number]];
      const position = corners.map((corner, k) => scale(corner, shares[k])).reduce(add);
      points.push({ position, node: holderOf(weights[0][0]), weights, isBody: skinning !== undefined || !hasSkin });
    }
  });
  return points;
}

/** The shares of a triangle's corners. Multiples of these two irrational numbers fill a square evenly. */
function spreadShares(index: number): number[] {
  const [u, v] = [0.7548776662466927, 0.5698402909980532].map((step) => (0.5 + index * step) % 1);
  return u + v > 1 ? [1 - u, 1 - v, u + v - 1] : [u, v, 1 - u - v];
}

/** Strongest first. */
function blendedWeights(
  { limit, nodes, weights }: Skinning,
  vertices: number[],
  shares: number[],
): SkinPoint["weights"] {
  const sums = new Map<number, number>();
  for (const [corner, vertex] of vertices.entries())
    for (let at = vertex * limit; at < (vertex + 1) * limit && weights[at] > 0; at++)
      sums.set(nodes[at], (sums.get(nodes[at]) ?? 0) + weights[at] * shares[corner]);
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** For each node, the matrix that takes a point from the world at rest to where the node carries it in the pose. */
export function skinningMatrices(nodes: readonly RigNode[], motion: Motion, pose: number): Float64Array[] {
  return nodes.map(({ rest }, node) => product(worldMatrix(motion, pose, node), inverse(affine(rest))));
}

export function posedPoint({ position, weights }: SkinPoint, matrices: readonly Float64Array[]): Vector3 {
  return weights.map(([node, weight]) => scale(transformPoint(matrices[node], 0, ...position), weight)).reduce(add);
}

/** The longest side of the box around the body, which is the height of a character that stands. */
export function bodySize(points: readonly SkinPoint[]): number {
  const body = points.filter(({ isBody }) => isBody);
  const spans = [0, 1, 2].map((axis) => body.map(({ position }) => position[axis]));
  return Math.max(0, ...spans.map((values) => Math.max(...values) - Math.min(...values)));
}
