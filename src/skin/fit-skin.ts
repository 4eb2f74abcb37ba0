/**
 * Brings meshes within a tolerance of the source's, first by fitting their weights, and then with correctives: morph
 * targets for what is left. It walks over the poses several times, so that it never holds them all.
 */

import type { Skinning } from "../clip/mesh.js";
import type { RigNode } from "../clip/rig.js";
import type { Sliced } from "../concurrency/slices.js";
import { groupBy } from "../math/group-by.js";
import { pickRows } from "../math/pick-rows.js";
import { fitWeights } from "./fit-weights.js";
import { limbTops } from "./limbs.js";
import { skinMirror } from "./mirror-skin.js";
import { Patch, type PatchOptions, type WeightedCorrective } from "./patch.js";
import {
  furthestVertex,
  type MeshPose,
  missOf,
  morphed,
  poseMesh,
  type RigPose,
  type SkinMesh,
  type VertexDistance,
} from "./posed-mesh.js";

// Weights are fitted to about this many poses, spread evenly over all the clips. Correctives are fitted to every pose.
const POSES_FOR_WEIGHTS = 48;

/** A pose of the source. `row` numbers it among all the poses, mirrored ones included. */
export interface SourcePose extends RigPose {
  row: number;
  /** The source's vertices for each mesh, if it has that mesh in this pose. */
  targets: (Float32Array | undefined)[];
  /** Present if the clip is also played mirrored. */
  mirrored?: RigPose & { row: number };
}

export interface FitOptions extends PatchOptions {
  nodes: readonly RigNode[];
  /** Visits every pose in order, or only about `sample` of them. */
  walk(doing: string, visit: (pose: SourcePose) => void, sample?: number): Promise<void>;
  run<Result>(doing: string, work: Sliced<Result>): Promise<Result>;
}

export interface MeshFit {
  /** Absent if the weights stay as they were. */
  skinning?: Skinning;
  correctives: WeightedCorrective[];
  /** No vertex is further than this from its target. If it is past the tolerance, it is the true distance. */
  worst: VertexDistance & { row: number };
}

type Visit = (mesh: number, pose: MeshPose, row: number) => void;

export async function fitSkins(meshes: readonly SkinMesh[], options: FitOptions): Promise<MeshFit[]> {
  const { nodes, toleranceMetres } = options;

  const samples = meshes.map((): MeshPose[] => []);
  const keep = (source: SourcePose): void => {
    for (const [index, target] of source.targets.entries())
      if (target) samples[index].push(poseMesh(meshes[index], source, target));
  };
  await options.walk("fitting weights", keep, POSES_FOR_WEIGHTS);
  const fitted: (Skinning | undefined)[] = [];
  for (const [index, skin] of meshes.entries()) {
    const work = fitWeights(skin, samples[index].splice(0), nodes, toleranceMetres);
    fitted.push(skin.mesh.node < 0 ? await options.run("fitting weights", work) : undefined);
  }
  const skins = meshes.map((skin, index) => ({ ...skin, skinning: fitted[index] ?? skin.skinning }));

  const walk = meshWalk(skins, options);
  const misses = skins.map(({ skinning }) => new Float32Array(skinning.doubts.length));
  await walk("measuring the skin", (mesh, pose) => {
    const [worst, { skinning }] = [misses[mesh], skins[mesh]];
    for (let vertex = 0; vertex < worst.length; vertex++)
      worst[vertex] = Math.max(worst[vertex], missOf(skinning, vertex, pose));
  });
  const patches = skins.map((skin, index) => patchesOf(skin, misses[index], options));
  if (options.maxCorrectives > 0 && patches.flat().length > 0) {
    await walk("finding correctives", (mesh, pose) => {
      for (const patch of patches[mesh]) patch.learn(pose);
    });
    for (const patch of patches.flat()) patch.endLearning();
    await walk("keying correctives", (mesh, pose, row) => {
      for (const patch of patches[mesh]) patch.weigh(pose, row);
    });
  }

  const fits = patches.map((own, index): MeshFit => {
    const { correctives, metres } = withinBudget(own, options.maxCorrectives);
    const unpatched = misses[index].reduce(
      (most, miss) => (miss > toleranceMetres ** 2 ? most : Math.max(most, miss)),
      0,
    );
    const worst = { metres: Math.max(metres, Math.sqrt(unpatched)), vertex: 0, row: 0 };
    return { skinning: fitted[index], correctives, worst };
  });
  const unsure = fits.map(
    ({ worst }, index) =>
      worst.metres > toleranceMetres || patches[index].some(({ residuals }) => residuals.wasFlattened),
  );
  if (unsure.includes(true)) await measureAgain(fits, skins, unsure, walk);
  return fits;
}

/** Turns a walk over the source's poses into one over each mesh's poses, mirrored ones included. */
function meshWalk(meshes: readonly SkinMesh[], { walk, nodes }: FitOptions) {
  const mirrors: ReturnType<typeof skinMirror>[] = [];
  const visitMeshes = (source: SourcePose, visit: Visit): void => {
    for (const [index, target] of source.targets.entries()) {
      if (!target) continue;
      const pose = poseMesh(meshes[index], source, target);
      visit(index, pose, source.row);
      if (!source.mirrored) continue;
      mirrors[index] ??= skinMirror(meshes[index], nodes);
      visit(index, mirrors[index](pose, source.mirrored), source.mirrored.row);
    }
  };
  return (doing: string, visit: Visit) => walk(doing, (source) => visitMeshes(source, visit));
}

/** Each limb gets correctives of its own. That keeps them sparse, and lets a layer's mask play them with their limb. */
function patchesOf(skin: SkinMesh, misses: Float32Array, options: FitOptions): Patch[] {
  const { limit, nodes } = skin.skinning;
  const tops = limbTops(options.nodes);
  const off = [...misses.keys()].filter((vertex) => misses[vertex] > options.toleranceMetres ** 2);
  const limbs = groupBy(off, (vertex) => (skin.mesh.node < 0 ? tops[nodes[vertex * limit]] : skin.mesh.node));
  return [...limbs]
    .sort(([a], [b]) => a - b)
    .map(([node, listed]) => {
      const vertices = Uint32Array.from(listed);
      return new Patch(skin, node, vertices, pickRows(misses, 1, vertices), options);
    });
}

/** Each corrective that the budget allows goes to the patch that is then furthest off. */
function withinBudget(patches: readonly Patch[], budget: number) {
  const shares = patches.map((patch) => ({ patch, distances: patch.distances(), count: 0 }));
  const left = ({ distances, count }: (typeof shares)[number]): number => distances[count];
  for (let spent = 0; spent < budget; spent++) {
    const [neediest] = shares
      .filter(({ distances, count }) => count + 1 < distances.length)
      .sort((a, b) => left(b) - left(a));
    if (!neediest) break;
    neediest.count++;
  }
  return {
    correctives: shares.flatMap(({ patch, count }) => patch.correctives(count)),
    metres: Math.max(0, ...shares.map(left)),
  };
}

/** Replaces a bound on each unsure mesh's distance with the true distance. */
async function measureAgain(
  fits: readonly MeshFit[],
  skins: readonly SkinMesh[],
  unsure: readonly boolean[],
  walk: (doing: string, visit: Visit) => Promise<void>,
): Promise<void> {
  for (const [index, fit] of fits.entries()) if (unsure[index]) fit.worst.metres = 0;
  await walk("measuring the skin", (mesh, pose, row) => {
    if (!unsure[mesh]) return;
    const fit = fits[mesh];
    const weights = fit.correctives.map((corrective) => corrective.weights[row]);
    const positions = morphed(pose.positions, fit.correctives, weights);
    const found = furthestVertex(skins[mesh].skinning, { ...pose, positions });
    if (found.metres > fit.worst.metres) fit.worst = { ...found, row };
  });
}
