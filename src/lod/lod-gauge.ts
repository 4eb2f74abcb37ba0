/** Measures how far a mesh's levels are from its full surface, in any pose. */

import type { Sliced } from "../concurrency/slices.js";
import { TriangleTree } from "./triangle-tree.js";

/** Points on one surface, which are measured against another. */
interface Probes {
  /** Three vertices for each. The point is halfway between the first two if the third repeats the second, and otherwise amid all three. */
  vertices: Uint32Array;
  against: TriangleTree;
  /** For each, the triangle that was near enough last time. It only saves searching, and never changes a result. */
  guesses: Int32Array;
}

export class LodGauge {
  readonly #trees: TriangleTree[];
  /** A level's probes go both ways, since it may cut a corner off the surface or bridge a hollow. */
  readonly #levels: Probes[][];

  /** `full` and each of `levels` have three vertices for each triangle. */
  constructor(full: Uint32Array, levels: readonly Uint32Array[], rest: Float32Array) {
    this.#trees = [full, ...levels].map((triangles) => new TriangleTree(triangles, rest));
    this.#levels = levels.map((triangles, level) =>
      triangles.length === full.length
        ? []
        : [
            probes(droppedVertices(full, triangles, rest.length / 3), this.#trees[level + 1]),
            probes(pointsOn(triangles), this.#trees[0]),
          ],
    );
  }

  /** Raises each level's entry in `worst`, in metres, if the level is further off than that with these positions. */
  *measure(positions: Float32Array, worst: number[]): Sliced<void> {
    for (const tree of this.#trees) tree.pose(positions);
    for (const [level, both] of this.#levels.entries()) {
      for (const each of both) worst[level] = furthest(each, positions, worst[level]);
      yield [level, worst.length];
    }
  }
}

function probes(vertices: number[], against: TriangleTree): Probes {
  return { vertices: Uint32Array.from(vertices), against, guesses: new Int32Array(vertices.length / 3).fill(-1) };
}

function droppedVertices(full: Uint32Array, level: Uint32Array, vertexCount: number): number[] {
  const isDone = new Uint8Array(vertexCount);
  for (const vertex of level) isDone[vertex] = 1;
  const points: number[] = [];
  for (const vertex of full) {
    if (!isDone[vertex]) points.push(vertex, vertex, vertex);
    isDone[vertex] = 1;
  }
  return points;
}

/** Each triangle's middle, and the middles of its edges. Its corners are on the full surface. */
function pointsOn(triangles: Uint32Array): number[] {
  const points: number[] = [];
  for (let at = 0; at < triangles.length; at += 3) {
    const [a, b, c] = [triangles[at], triangles[at + 1], triangles[at + 2]];
    points.push(a, b, c, a, b, b, b, c, c, c, a, a);
  }
  return points;
}

function furthest({ vertices, against, guesses }: Probes, p: Float32Array, known: number): number {
  let worst = known ** 2;
  for (let probe = 0; probe < guesses.length; probe++) {
    const a = vertices[probe * 3] * 3;
    const b = vertices[probe * 3 + 1] * 3;
    const c = vertices[probe * 3 + 2] * 3;
    const first = b === c ? 1 / 2 : 1 / 3;
    const others = (1 - first) / 2;
    const x = p[a] * first + (p[b] + p[c]) * others;
    const y = p[a + 1] * first + (p[b + 1] + p[c + 1]) * others;
    const z = p[a + 2] * first + (p[b + 2] + p[c + 2]) * others;
    worst = Math.max(worst, against.search(x, y, z, guesses[probe] < 0 ? against.found : guesses[probe], worst));
    guesses[probe] = against.found;
  }
  return Math.sqrt(worst);
}
