/** Fits a mesh's weights to the source's deformed vertices, and holds them near the artist's. */

import { Doubt, type Skinning } from "../clip/mesh.js";
import type { RigNode } from "../clip/rig.js";
import type { Sliced } from "../concurrency/slices.js";
import { AFFINE, affine, transformPoint } from "../math/affine.js";
import { distanceToSegment, subtract } from "../math/vector.js";
import { skinMesh } from "../passes/skin-mesh.js";
import { type MeshPose, missOf, type SkinMesh } from "./posed-mesh.js";
import { MOST_CANDIDATES, WeightSolver } from "./weight-solver.js";

const MOST_OWN = 10;
const MOST_STRANGERS = MOST_CANDIDATES - MOST_OWN;
// What weights cannot explain is noise to the fit. The more there is, the nearer they are held to the artist's.
const HOLDING_PER_MEAN_SQUARE = 10;
const LEAST_HOLDING_SHARE = 0.2;
/** New weights must cut the vertex's distance to this share. With a bone that the artist did not use, to the second. */
const WORTH_CHANGING = 0.8;
const WORTH_A_STRANGER = 0.25;
// A vertex tries other bones only if its own leave it this many tolerances off.
const FAR_OFF = 10;
// Of bones that move alike in every clip, the nearest gets the weight. One that is this far away is held twice as hard.
const NEAR_METRES = 0.05;

/** Returns undefined if no vertex gains by other weights. */
export function* fitWeights(
  skin: SkinMesh,
  poses: readonly MeshPose[],
  nodes: readonly RigNode[],
  toleranceMetres: number,
): Sliced<Skinning | undefined> {
  const { limit, doubts } = skin.skinning;
  const fitted = { limit, doubts, nodes: skin.skinning.nodes.slice(), weights: skin.skinning.weights.slice() };
  const fit = new VertexFit(skin, poses, nodes, toleranceMetres);
  // Envelopes or a cage move such a mesh. Even a part that no clip moves must go with its nearest bone in a game.
  const hasNoWeights = doubts.every((doubt) => doubt & Doubt.unweighted);
  let isChanged = false;
  /** Returns the vertex's distance afterwards. */
  const tryWith = (vertex: number, strangers: boolean, metres: number, toBeat: number): number => {
    const tried = fit.solve(vertex, strangers);
    if (!(tried < toBeat)) return metres;
    fit.copyTo(fitted, vertex);
    isChanged = true;
    return tried;
  };
  for (let vertex = 0; vertex < doubts.length; vertex++) {
    if (vertex % 256 === 0) yield [vertex, doubts.length];
    const metres = distanceOf(fitted, vertex, poses);
    if (hasNoWeights) {
      tryWith(vertex, true, metres, Math.max(metres, toleranceMetres));
    } else if (metres > toleranceMetres) {
      const left = tryWith(vertex, false, metres, metres * WORTH_CHANGING);
      if (left > toleranceMetres * FAR_OFF) tryWith(vertex, true, left, left * WORTH_A_STRANGER);
    }
  }
  return isChanged ? fitted : undefined;
}

function distanceOf(skinning: Skinning, vertex: number, poses: readonly MeshPose[]): number {
  let worst = 0;
  for (const pose of poses) worst = Math.max(worst, missOf(skinning, vertex, pose));
  return Math.sqrt(worst);
}

class VertexFit {
  readonly #solver = new WeightSolver();
  readonly #candidates = new Uint16Array(MOST_CANDIDATES);
  readonly #misses = new Float64Array(MOST_CANDIDATES * 3);
  /** The artist's weights, with more of them than a game takes. */
  readonly #own: Skinning;
  readonly #tried: Skinning;
  readonly #bones;

  constructor(
    private readonly skin: SkinMesh,
    private readonly poses: readonly MeshPose[],
    nodes: readonly RigNode[],
    private readonly toleranceMetres: number,
  ) {
    this.#own = skinMesh(skin.mesh, MOST_OWN);
    this.#tried = { ...skin.skinning, nodes: skin.skinning.nodes.slice(), weights: skin.skinning.weights.slice() };
    this.#bones = nodes.flatMap(({ kind, rest, length }, node) => {
      const [head, tail] = [0, length].map((along) => transformPoint(affine(rest), 0, 0, along, 0));
      return kind === "object" ? [] : { node, head, step: subtract(tail, head) };
    });
  }

  /** Fits the vertex to its own bones, and with `strangers` to those near it too. Returns the distance that is left. */
  solve(vertex: number, strangers: boolean): number {
    const [solver, { limit }] = [this.#solver, this.#tried];
    solver.count = 0;
    if (!(this.#own.doubts[vertex] & Doubt.unweighted)) {
      const { nodes, weights } = this.#own;
      for (let at = vertex * MOST_OWN; at < (vertex + 1) * MOST_OWN && weights[at] > 0; at++)
        this.#add(nodes[at], weights[at], 1);
    }
    if (strangers) this.#addStrangers(vertex);
    if (solver.count < 2 && !strangers) return Number.POSITIVE_INFINITY;

    this.#multiplyMisses(vertex);
    const least = (this.toleranceMetres * LEAST_HOLDING_SHARE) ** 2;
    solver.solve(least, limit);
    solver.solve(least + solver.meanSquare() * HOLDING_PER_MEAN_SQUARE, limit);

    const { weights } = solver;
    const order = [...weights.subarray(0, solver.count).keys()].sort((a, b) => weights[b] - weights[a]);
    for (let slot = 0; slot < limit; slot++) {
      const weight = slot < order.length ? weights[order[slot]] : 0;
      this.#tried.weights[vertex * limit + slot] = weight;
      this.#tried.nodes[vertex * limit + slot] = weight > 0 ? this.#candidates[order[slot]] : 0;
    }
    return distanceOf(this.#tried, vertex, this.poses);
  }

  copyTo({ limit, nodes, weights }: Skinning, vertex: number): void {
    const [first, end] = [vertex * limit, (vertex + 1) * limit];
    nodes.set(this.#tried.nodes.subarray(first, end), first);
    weights.set(this.#tried.weights.subarray(first, end), first);
  }

  #add(node: number, prior: number, stiffness: number): void {
    const at = this.#solver.count++;
    this.#candidates[at] = node;
    this.#solver.prior[at] = prior;
    this.#solver.stiffness[at] = stiffness;
  }

  /** The root is always among them, for the part of a vertex that an Armature modifier's mask leaves behind. */
  #addStrangers(vertex: number): void {
    const { bake, positions } = this.skin.mesh;
    const point = transformPoint(bake, 0, positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]);
    const taken = this.#candidates.slice(0, this.#solver.count);
    const nearest = this.#bones
      .filter(({ node }) => !taken.includes(node))
      .map(({ node, head, step }) => ({ node, metres: distanceToSegment(point, head, step) }))
      .sort((a, b) => a.metres - b.metres);
    for (const [rank, { node, metres }] of nearest.entries())
      if (rank < MOST_STRANGERS - 1 || node === 0) this.#add(node, 0, 1 + (metres / NEAR_METRES) ** 2);
  }

  #multiplyMisses(vertex: number): void {
    const [{ count, products }, misses] = [this.#solver, this.#misses];
    const share = 1 / this.poses.length;
    products.fill(0);
    for (const { matrices: m, positions, target } of this.poses) {
      const x = positions[vertex * 3];
      const y = positions[vertex * 3 + 1];
      const z = positions[vertex * 3 + 2];
      for (let i = 0; i < count; i++) {
        const at = this.#candidates[i] * AFFINE;
        const dx = m[at] * x + m[at + 3] * y + m[at + 6] * z + m[at + 9] - target[vertex * 3];
        const dy = m[at + 1] * x + m[at + 4] * y + m[at + 7] * z + m[at + 10] - target[vertex * 3 + 1];
        const dz = m[at + 2] * x + m[at + 5] * y + m[at + 8] * z + m[at + 11] - target[vertex * 3 + 2];
        misses[i * 3] = dx;
        misses[i * 3 + 1] = dy;
        misses[i * 3 + 2] = dz;
        for (let j = 0; j <= i; j++)
          products[i * MOST_CANDIDATES + j] +=
            (dx * misses[j * 3] + dy * misses[j * 3 + 1] + dz * misses[j * 3 + 2]) * share;
      }
    }
    for (let i = 0; i < count; i++)
      for (let j = 0; j < i; j++) products[j * MOST_CANDIDATES + i] = products[i * MOST_CANDIDATES + j];
  }
}
