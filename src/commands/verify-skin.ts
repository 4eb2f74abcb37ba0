/** Compares a published bundle's deformed meshes with the source's. */

import { framePoses } from "../clip/motion.js";
import { failure } from "../diagnostics/failure.js";
import type { BundlePlayer } from "../gltf/bundle-player.js";
import type { WrittenModel } from "../gltf/write-model.js";
import { length3 } from "../math/affine.js";
import { blenderToGame } from "../passes/to-game-space.js";
import type { BundleClip } from "../pipeline/bundle/bundle-inputs.js";
import type { BoundModel, ModelBinding } from "../pipeline/bundle/model-steps.js";
import { describeDistance, type SkinDistance } from "../pipeline/bundle/skin-distance.js";
import { deformRequests } from "../pipeline/bundle/skin-poses.js";
import { framesOf } from "../pipeline/sources/common/deformed.js";
import type { VertexDistance } from "../skin/posed-mesh.js";
import { sourceVertices } from "../skin/source-vertices.js";

export interface Comparison {
  player: BundlePlayer;
  model: BoundModel;
  binding: ModelBinding;
  written: WrittenModel;
  fps: number;
}

/** Each mesh in the clip's file gets a result, for the frame on which it is furthest off. `remeshed` has those that have other vertices on some frame. */
export async function compareSkin(
  { player, model, binding, written, fps }: Comparison,
  clip: BundleClip,
): Promise<{ distances: SkinDistance[]; remeshed: string[] }> {
  const { times, metresPerUnit } = clip.motion.recipe.value;
  const { meshNames, runs } = deformRequests(clip, { meshes: binding.meshes, poses: framePoses(times) });
  const indices = meshNames.map((name) => binding.meshes.findIndex((mesh) => mesh.name === name));
  const toGame = blenderToGame(metresPerUnit);
  const worst = new Map<number, VertexDistance & { pose: number }>();
  const remeshed = new Set<string>();

  for (const { poses, request } of runs) {
    for (const [step, frame] of framesOf(await clip.deform.value(request, clip.name)).entries()) {
      const pose = poses[step];
      const posed = player.pose(clip.name, times[pose] / fps);
      for (const [place, index] of indices.entries()) {
        const theirs = sourceVertices(model.meshes[index].mesh, toGame, frame.meshes[place]);
        if (!theirs) {
          remeshed.add(meshNames[place]);
          continue;
        }
        const { vertices } = written.meshes[index];
        const node = player.json.nodes.findIndex(({ mesh }) => mesh === index);
        const found = furthest(player.vertices(node, posed), theirs, vertices);
        if (found.metres >= (worst.get(index)?.metres ?? 0)) worst.set(index, { ...found, pose });
      }
    }
  }
  const distances = [...worst].map(([index, found]) => ({
    ...describeDistance(model.meshes[index], model.nodes, clip.motion.recipe.value, found),
    clip: clip.name,
  }));
  return { distances, remeshed: [...remeshed] };
}

function furthest(ours: Float64Array, theirs: Float32Array, vertices: Uint32Array): VertexDistance {
  if (ours.length !== vertices.length * 3) {
    const message = "The published mesh is not the one in the source file.";
    throw failure("content", "out-of-date", message, 'Run "clipwright build" first.');
  }
  let found = { metres: 0, vertex: 0 };
  for (let row = 0; row < vertices.length; row++) {
    const [a, b] = [row * 3, vertices[row] * 3];
    const metres = length3(ours[a] - theirs[b], ours[a + 1] - theirs[b + 1], ours[a + 2] - theirs[b + 2]);
    if (metres > found.metres) found = { metres, vertex: vertices[row] };
  }
  return found;
}
