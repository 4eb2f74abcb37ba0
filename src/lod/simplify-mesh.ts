/** Simplifies one mesh to a series of sizes. Every size draws some of the full mesh's own vertices. */

import { MeshoptSimplifier, type SimplifierFlags } from "meshoptimizer/simplifier";
import type { Sliced } from "../concurrency/slices.js";

/** All of a mesh's materials together. */
export interface WeldedMesh {
  indices: Uint32Array;
  positions: Float32Array;
  /** A row for each vertex, of values that should blend across a large triangle as they did across the small ones. */
  attributes: Float32Array;
  /** 1 for each vertex that has to stay. */
  locks: Uint8Array;
  /** 1 for each vertex on a seam, which may only move along it. */
  seams: Uint8Array;
  /** It bends in ways that its weights do not show, so it needs triangles even where it is flat at rest. */
  isSupple: boolean;
}

export interface Simplified {
  indices: Uint32Array;
  /** The simplifier's estimate, in metres. It is only for comparing one mesh's loss with another's. */
  cost: number;
}

/** meshoptimizer's flags for a vertex. */
const [LOCK, PROTECT] = [1, 2];

const STEP = 0.8;
/** A dense mesh may go this far below the lowest share, to spare a coarse one. */
const SPARE = 4;
/** A size is made from one that is at least this much larger, which is quicker than from the full mesh and as good. */
const HEADROOM = 4;
/** A mesh stops when its error reaches this share of its own size, so that it keeps a shape. */
const MOST_ERROR = 0.05;

/** The first size is the full mesh, and each of the others has fewer triangles than the one before. */
export function* simplifyMesh(mesh: WeldedMesh, shares: readonly number[]): Sliced<Simplified[]> {
  const { indices, positions, attributes, seams } = mesh;
  const locks = mesh.locks.map((isLocked, vertex) => isLocked * LOCK + seams[vertex] * PROTECT);
  const sizes: Simplified[] = [{ indices, cost: 0 }];
  if (indices.length === 0) return sizes;
  const width = attributes.length / locks.length;
  const weights = Array<number>(width).fill(1);
  const flags: SimplifierFlags[] = ["Permissive", mesh.isSupple ? "Regularize" : "RegularizeLight"];
  const scale = MeshoptSimplifier.getScale(positions, 3);

  const wanted = sharesToTry(shares);
  for (const [step, share] of wanted.entries()) {
    const target = Math.floor((indices.length / 3) * share) * 3;
    const last = sizes[sizes.length - 1];
    if (target >= last.indices.length) continue;
    const from = sizes.findLast((size) => size.indices.length >= target * HEADROOM) ?? sizes[0];
    const [kept, error] = MeshoptSimplifier.simplifyWithAttributes(
      ...([from.indices, positions, 3, attributes, width, weights, locks, target, MOST_ERROR, flags] as const),
    );
    if (kept.length === 0 || kept.length >= last.indices.length) break;
    sizes.push({ indices: kept, cost: Math.max(last.cost, Math.hypot(from.cost, error * scale)) });
    yield [step, wanted.length];
  }
  return sizes;
}

export function simplifierReady(): Promise<void> {
  return MeshoptSimplifier.ready;
}

function sharesToTry(shares: readonly number[]): number[] {
  const steps: number[] = [];
  for (let share = STEP; share * SPARE > Math.min(...shares); share *= STEP) steps.push(share);
  return [...steps, ...shares].sort((a, b) => b - a);
}
