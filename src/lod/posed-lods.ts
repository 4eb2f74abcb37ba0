/** Deforms a character's meshes as a game does, and measures their levels of detail. */

import type { MorphTarget, Skinning, SourceMesh, Surface } from "../clip/mesh.js";
import { type Motion, worldOffset } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import type { Sliced } from "../concurrency/slices.js";
import { AFFINE, affine, inverse, multiply, POSITION, product } from "../math/affine.js";
import { concatenated } from "../math/concatenated.js";
import { pickRows } from "../math/pick-rows.js";
import { blendMatrices, morphed, rigidSkinning } from "../skin/posed-mesh.js";
import { LodGauge } from "./lod-gauge.js";

interface Bound {
  mesh: SourceMesh;
  skinning?: Skinning;
  correctives?: readonly MorphTarget[];
}

interface GaugedMesh {
  positions: Float32Array;
  skinning: Skinning;
  /** For each node, the matrix from the mesh object's space to the node's. */
  binds: Float64Array[];
  morphs: MorphTarget[];
  firstMorph: number;
  gauge: LodGauge;
}

/** A world matrix for each node, and a weight for each morph. */
interface Pose {
  worlds: Float64Array;
  weights: Float64Array;
}

export class PosedLods {
  readonly #meshes: GaugedMesh[];

  constructor(
    meshes: readonly Bound[],
    surfaces: readonly Surface[],
    private readonly rig: Rig,
    private readonly levelCount: number,
  ) {
    const inverseRests = rig.nodes.map(({ rest }) => inverse(affine(rest)));
    this.#meshes = meshes.map(({ mesh, skinning, correctives = [] }, index) => ({
      positions: mesh.positions,
      skinning: skinning ?? rigidSkinning(mesh),
      binds: inverseRests.map((toNode) => (skinning ? product(toNode, mesh.bake) : mesh.bake)),
      morphs: [...surfaces[index].morphs, ...correctives],
      firstMorph: rig.morphs.findIndex(({ object }) => object === mesh.name),
      gauge: gaugeOf(surfaces[index], mesh.positions, levelCount),
    }));
  }

  errorsAtRest(): Sliced<number[]> {
    const worlds = Float64Array.from(this.rig.nodes.flatMap(({ rest }) => rest));
    const weights = Float64Array.from(this.rig.morphs, ({ rest }) => rest);
    return this.#errors([{ worlds, weights }], Array(this.levelCount).fill(0));
  }

  /** No level's error is given as less than its entry in `least`, which spares most of the searching. */
  errorsIn(motion: Motion, poses: readonly number[], least: readonly number[]): Sliced<number[]> {
    const poseAt = (pose: number): Pose => ({
      worlds: motion.worlds.subarray(worldOffset(motion, pose, 0)),
      weights: motion.weights.subarray(pose * motion.morphCount),
    });
    return this.#errors(poses.map(poseAt), least);
  }

  *#errors(poses: readonly Pose[], least: readonly number[]): Sliced<number[]> {
    const worst = [...least];
    for (const [done, pose] of poses.entries())
      for (const mesh of this.#meshes)
        for (const _ of mesh.gauge.measure(deformed(mesh, pose), worst)) yield [done, poses.length];
    return worst;
  }
}

function gaugeOf({ primitives, cornerVertices }: Surface, rest: Float32Array, levelCount: number): LodGauge {
  const simplified = primitives.flatMap(({ corners, lods = [] }) => (lods.length > 0 ? [[corners, ...lods]] : []));
  const [full, ...levels] = Array.from({ length: levelCount + 1 }, (_, level) =>
    pickRows(cornerVertices, 1, concatenated(simplified.map((corners) => corners[level]))),
  );
  return new LodGauge(full, levels, rest);
}

function deformed(
  { positions, skinning, binds, morphs, firstMorph }: GaugedMesh,
  { worlds, weights }: Pose,
): Float32Array {
  const matrices = new Float64Array(binds.length * AFFINE);
  for (const [node, bind] of binds.entries()) multiply(matrices, node * AFFINE, worlds, node * AFFINE, bind, 0);
  const points = morphed(positions, morphs, weights.subarray(firstMorph));
  const [out, m] = [new Float32Array(points.length), affine()];
  for (let at = 0; at < points.length; at += 3) {
    blendMatrices(m, skinning, at / 3, matrices);
    for (let k = 0; k < 3; k++)
      out[at + k] = m[k] * points[at] + m[3 + k] * points[at + 1] + m[6 + k] * points[at + 2] + m[POSITION + k];
  }
  return out;
}
