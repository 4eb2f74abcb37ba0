/** Compares a published bundle's deformed meshes with the source's. */

import { framePoses } from "../clip/motion.js";
import { failure } from "../diagnostics/failure.js";
import { list } from "../diagnostics/wording.js";
import { MESHOPT } from "../format/gltf-json.js";
import type { CharacterEntry } from "../format/manifest.js";
import type { BundlePlayer } from "../gltf/bundle-player.js";
import type { WrittenModel } from "../gltf/write-model.js";
import { length3, product } from "../math/affine.js";
import { openPublished } from "../output/publish/open-published.js";
import type { Publisher } from "../output/publish/publisher.js";
import { blenderToGame } from "../passes/to-game-space.js";
import type { BundleClip } from "../pipeline/bundle/bundle-inputs.js";
import type { BoundModel, ModelBinding } from "../pipeline/bundle/model-steps.js";
import type { Planned } from "../pipeline/bundle/open-bundle.js";
import { describeDistance, type SkinDistance } from "../pipeline/bundle/skin-distance.js";
import { deformRequests } from "../pipeline/bundle/skin-poses.js";
import { type CompileRequest, readAndPlan } from "../pipeline/compile.js";
import { type DeformRequest, framesOf } from "../pipeline/sources/common/deformed.js";
import type { VertexDistance } from "../skin/posed-mesh.js";
import { sourceVertices } from "../skin/source-vertices.js";

/** A published bundle, beside the sources as they are now. */
export interface Comparison {
  entry: CharacterEntry;
  player: BundlePlayer;
  planned: Planned;
  model: BoundModel;
  binding: ModelBinding;
  written: WrittenModel;
}

/** As many of a clip's whole frames as the source deforms at once. */
export interface Run {
  poses: number[];
  request: DeformRequest;
}

/** How far one mesh is from the source's in one pose. */
export interface MeshDistances extends VertexDistance {
  pose: number;
  /** The mesh's index in the model. */
  mesh: number;
}

export interface MeasuredPose {
  pose: number;
  /** In the order of the request's meshes. It is undefined for one that has other vertices in the source. */
  meshes: ({ furthest: MeshDistances; metres: Float64Array } | undefined)[];
}

export const READ_WARNINGS = 'Run "clipwright build" and read its warnings: the bundle may be out of date.';
const BUILD_FIRST = 'Run "clipwright build" first.';

export async function openComparison(request: CompileRequest, publisher: Publisher): Promise<Comparison> {
  const entry = (await publisher.entries()).get(request.character.id);
  if (!entry) throw outOfDate("It has not been published.");
  const { player, data } = await openPublished(publisher, entry, (file) =>
    outOfDate(`${file === entry.bundle ? "Its bundle" : file.path} is not the one that the manifest lists.`),
  );
  // The bundle is taken with the skin that it was built with, which a flag may have chosen.
  const skin = request.project.skin ?? (data.skin ? "exact" : "plain");
  const settings = { ...request.settings, export: { ...request.settings.export, skin } };
  // Findings about the sources are dropped here, because `build` reports them.
  const planned = await readAndPlan({ ...request, settings }, { findings: [] });
  const { parts } = planned;
  const profile = player.json.extensionsUsed?.includes(MESHOPT) ? "compact" : "standard";
  const base = await parts.base();
  const written = await (await parts.packedMeshes(base, profile)).load();
  const absent = parts.inputs.clips.filter(({ name }) => !player.hasClip(name)).map(({ name }) => name);
  if (absent.length > 0) throw outOfDate(`The published bundle lacks ${list(absent)}.`);
  return { entry, player, planned, model: await base.model.load(), binding: base.binding, written };
}

/**
 * Each mesh in the clip's file gets a result, for the frame on which it is furthest off. `remeshed` has those that have
 * other vertices on some frame.
 */
export async function compareSkin(
  comparison: Comparison,
  clip: BundleClip,
): Promise<{ distances: SkinDistance[]; remeshed: string[] }> {
  const found: MeshDistances[] = [];
  const remeshed = new Set<string>();
  for (const run of runsOf(comparison, clip)) {
    for (const { meshes } of await measureRun(comparison, clip, run)) {
      for (const [place, measured] of meshes.entries()) {
        if (measured) found.push(measured.furthest);
        else remeshed.add(run.request.meshNames[place]);
      }
    }
  }
  return { distances: worstOfEachMesh(comparison, clip, found), remeshed: [...remeshed] };
}

/** There are none if the clip's file has none of the model's meshes. */
export function runsOf({ binding }: Comparison, clip: BundleClip): Run[] {
  return deformRequests(clip, { meshes: binding.meshes, poses: framePoses(clip.motion.recipe.value.times) }).runs;
}

/** Where the run's meshes are in the model, and in the bundle. */
export function meshesOf({ player, binding, written }: Comparison, { request }: Run) {
  return request.meshNames.map((name) => {
    const index = binding.meshes.findIndex((mesh) => mesh.name === name);
    const node = player.json.nodes.findIndex(({ mesh }) => mesh === index);
    return { name, index, node, vertices: written.meshes[index].vertices };
  });
}

/**
 * Has the source deform the run's meshes. Each pose is measured only when it is asked for, and has a distance for each
 * of the bundle's vertices. `moves` are what the bundle has moved each pose by.
 */
export async function measureRun(
  comparison: Comparison,
  clip: BundleClip,
  run: Run,
  moves?: readonly Float64Array[],
): Promise<Iterable<MeasuredPose>> {
  const { player, model, planned } = comparison;
  const { times, metresPerUnit } = clip.motion.recipe.value;
  const meshes = meshesOf(comparison, run);
  const frames = framesOf(await clip.deform.value(run.request, clip.name));
  const toGame = blenderToGame(metresPerUnit);

  function* measure(): Iterable<MeasuredPose> {
    for (const [step, pose] of run.poses.entries()) {
      const posed = player.pose(clip.name, times[pose] / planned.plan.fps);
      const toBundle = moves ? product(moves[pose], toGame) : toGame;
      const measured = meshes.map(({ index, node, vertices }, place) => {
        const theirs = sourceVertices(model.meshes[index].mesh, toBundle, frames[step].meshes[place]);
        const metres = theirs && distancesBetween(player.vertices(node, posed), theirs, vertices);
        return metres && { metres, furthest: { ...furthestOf(metres, vertices), pose, mesh: index } };
      });
      yield { pose, meshes: measured };
    }
  }
  return measure();
}

/** The mesh that is furthest off comes first. */
export function worstOfEachMesh(
  { model }: Comparison,
  clip: BundleClip,
  found: readonly MeshDistances[],
): SkinDistance[] {
  const worst = new Map<number, MeshDistances>();
  for (const each of found) if (each.metres >= (worst.get(each.mesh)?.metres ?? 0)) worst.set(each.mesh, each);
  return [...worst.values()]
    .map((each) => describeDistance(model.meshes[each.mesh], model.nodes, clip.motion.recipe.value, each))
    .map((distance) => ({ ...distance, clip: clip.name }))
    .sort((a, b) => b.metres - a.metres);
}

function distancesBetween(ours: Float64Array, theirs: Float32Array, vertices: Uint32Array): Float64Array {
  if (ours.length !== vertices.length * 3) throw outOfDate("The published mesh is not the one in the source file.");
  const metres = new Float64Array(vertices.length);
  for (let row = 0; row < vertices.length; row++) {
    const [a, b] = [row * 3, vertices[row] * 3];
    metres[row] = length3(ours[a] - theirs[b], ours[a + 1] - theirs[b + 1], ours[a + 2] - theirs[b + 2]);
  }
  return metres;
}

function furthestOf(metres: Float64Array, vertices: Uint32Array): VertexDistance {
  let found = { metres: 0, vertex: 0 };
  for (let row = 0; row < vertices.length; row++)
    if (metres[row] > found.metres) found = { metres: metres[row], vertex: vertices[row] };
  return found;
}

function outOfDate(message: string): Error {
  return failure("content", "out-of-date", message, BUILD_FIRST);
}
