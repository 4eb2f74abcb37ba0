import { Doubt } from "../../clip/mesh.js";
import type { RigNode } from "../../clip/rig.js";
import { failure } from "../../diagnostics/failure.js";
import { list } from "../../diagnostics/wording.js";
import type { BundlePlayer } from "../../gltf/bundle-player.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import { length3 } from "../../math/affine.js";
import type { SkinHazard } from "../sources/common/source.js";
import type { BundleClip } from "./bundle-inputs.js";
import type { BoundMesh, BoundModel } from "./model-steps.js";

/** Where one of a bundle's meshes is furthest from Blender's own. */
export interface SkinDistance {
  mesh: string;
  metres: number;
  clip: string;
  frame: number;
  blenderFrame: number;
  /** The bone that moves the vertex most. */
  bone: string;
  /** The possible causes of the distance. */
  causes: SkinHazard[];
}

export interface Comparison {
  player: BundlePlayer;
  model: BoundModel;
  written: WrittenModel;
  metresPerUnit: number;
  fps: number;
}

const VERTICES_PER_JOB = 4_000_000;

/**
 * Compares the bundle's deformed meshes with the source's, on the given poses. Each mesh in the clip's file gets a
 * result.
 */
export async function compareSkin(
  comparison: Comparison,
  clip: BundleClip,
  poses: readonly number[],
): Promise<SkinDistance[]> {
  const { player, model, written, metresPerUnit, fps } = comparison;
  const { meshes } = model;
  const { times, sourceFrames } = clip.motion.recipe.value;
  const shared = [...meshes.keys()].filter((index) => clip.meshNames.includes(meshes[index].mesh.name));
  const meshNames = shared.map((index) => meshes[index].mesh.name);
  const vertexCount = shared.reduce((sum, index) => sum + meshes[index].mesh.weightCounts.length, 0);
  const batchSize = Math.max(1, Math.floor(VERTICES_PER_JOB / vertexCount));
  const worst = new Map<number, { metres: number; pose: number; vertex: number }>();

  for (let start = 0; start < poses.length && shared.length > 0; start += batchSize) {
    const batch = poses.slice(start, start + batchSize);
    const frames = batch.map((pose) => sourceFrames[pose]);
    const deformed = await clip.deform.value({ name: clip.name, clipFrames: sourceFrames, frames, meshNames });
    for (const [step, pose] of batch.entries()) {
      const posed = player.pose(clip.name, times[pose] / fps);
      for (const [place, index] of shared.entries()) {
        const theirs = deformed[step][place];
        // A stale copy of the mesh in an animation file, or a modifier that changes with the pose, cannot be compared.
        if (theirs.length !== meshes[index].mesh.positions.length) continue;
        const { node, vertices } = written.meshes[index];
        const found = furthest(player.vertices(node, posed), theirs, vertices, metresPerUnit);
        if (found.metres >= (worst.get(index)?.metres ?? 0)) worst.set(index, { ...found, pose });
      }
    }
  }

  return [...worst].map(([index, { metres, pose, vertex }]) => ({
    mesh: meshes[index].mesh.name,
    metres,
    clip: clip.name,
    frame: Math.round(times[pose]) + 1,
    blenderFrame: Number(sourceFrames[pose].toFixed(2)),
    bone: boneOf(meshes[index], vertex, model.nodes),
    causes: [...vertexCauses(meshes[index], vertex), ...meshes[index].skinHazards],
  }));
}

function furthest(ours: Float64Array, theirs: Float32Array, vertices: Uint32Array, metresPerUnit: number) {
  if (ours.length !== vertices.length * 3) {
    throw failure(
      "content",
      "out-of-date",
      "The published mesh is not the one in the .blend file.",
      'Run "clipwright build" first.',
    );
  }
  let found = { metres: 0, vertex: 0 };
  for (let row = 0; row < vertices.length; row++) {
    const [a, b] = [row * 3, vertices[row] * 3];
    // Blender's Z is the game's Y, and Blender's Y is the game's −Z.
    const metres = length3(
      ours[a] - theirs[b] * metresPerUnit,
      ours[a + 1] - theirs[b + 2] * metresPerUnit,
      ours[a + 2] + theirs[b + 1] * metresPerUnit,
    );
    if (metres > found.metres) found = { metres, vertex: vertices[row] };
  }
  return found;
}

function boneOf({ mesh, skinning }: BoundMesh, vertex: number, nodes: readonly RigNode[]): string {
  let node = skinning ? skinning.nodes[vertex * skinning.limit] : mesh.node;
  while (nodes[node].kind === "object") node = nodes[node].parent;
  return nodes[node].name;
}

function vertexCauses({ skinning }: BoundMesh, vertex: number): SkinHazard[] {
  const causes: Record<keyof typeof Doubt, SkinHazard> = {
    overLimit: {
      cause: `more weights than the limit of ${skinning?.limit}`,
      fix: "Use Weights > Limit Total, or set export.weightsPerVertex: 8.",
    },
    unweighted: { cause: "unweighted vertices", fix: "Give every vertex a weight." },
    bendyBone: {
      cause: "bendy bones",
      fix: "Set the bones' Bendy Segments to 1, so that Blender shows what a game will.",
    },
    droppedBone: { cause: "weights on a bone that settings leave out", fix: "Keep that bone, or move its weights." },
  };
  const doubts = skinning?.doubts[vertex] ?? 0;
  return (Object.keys(Doubt) as (keyof typeof Doubt)[])
    .filter((name) => doubts & Doubt[name])
    .map((name) => causes[name]);
}

export function describeCauses(causes: readonly SkinHazard[]): { text: string; fix: string } {
  if (causes.length === 0)
    return { text: "", fix: 'Run "clipwright build" and read its warnings: the bundle may be out of date.' };
  const text = ` The likely cause is ${list(
    causes.map(({ cause }) => cause),
    6,
    "or",
  )}.`;
  return { text, fix: [...new Set(causes.map(({ fix }) => fix))].join(" ") };
}
