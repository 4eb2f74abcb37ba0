import { Doubt } from "../../clip/mesh.js";
import type { Rig } from "../../clip/rig.js";
import { failure } from "../../diagnostics/failure.js";
import { list } from "../../diagnostics/wording.js";
import type { BundlePlayer } from "../../gltf/bundle-player.js";
import { length3 } from "../../math/affine.js";
import type { Plan } from "../plan/plan.js";
import { type PlannedClip, playing } from "../plan/plan-clips.js";
import { type Context, runJob } from "../sources/blend/context.js";
import { withLinkedFiles } from "../sources/blend/linked-files.js";
import type { BundleFrame } from "./bundler.js";
import type { BoundMesh } from "./model-steps.js";

/** Where one of a bundle's meshes is furthest from Blender's own. */
export interface SkinDistance {
  mesh: string;
  metres: number;
  clip: string;
  frame: number;
  blenderFrame: number;
  /** The bone that moves the vertex most. */
  bone: string;
  /** What may explain it, in Blender's words. */
  causes: string[];
}

export interface Comparison {
  context: Context;
  plan: Plan;
  bundle: BundleFrame;
  meshes: readonly BoundMesh[];
  player: BundlePlayer;
}

const VERTICES_PER_JOB = 4_000_000;

/** Compares the bundle's deformed meshes with Blender's on some of a clip's poses. One result for each mesh that the clip's file has. */
export async function compareSkin(
  comparison: Comparison,
  clip: PlannedClip,
  poses: readonly number[],
): Promise<SkinDistance[]> {
  const { context, plan, bundle, meshes, player } = comparison;
  const { source } = clip.found;
  const { file } = await withLinkedFiles(context, source.file, plan.sources.model.inspection.model?.shapingFiles ?? []);
  const shared = meshes.flatMap(({ mesh }, index) =>
    source.objects.filter(({ name }) => name === mesh.name).map(({ id }) => ({ id, index })),
  );
  const vertexCount = shared.reduce((sum, { index }) => sum + meshes[index].mesh.weightCounts.length, 0);
  const batchSize = Math.max(1, Math.floor(VERTICES_PER_JOB / vertexCount));
  const worst = new Map<number, { metres: number; pose: number; vertex: number }>();

  for (let start = 0; start < poses.length && shared.length > 0; start += batchSize) {
    const batch = poses.slice(start, start + batchSize);
    const job = {
      ...playing(
        clip,
        batch.map((pose) => clip.blenderFrames[pose]),
      ),
      meshes: shared.map(({ id }) => id),
      modifiers: context.settings.export.modifiers,
    };
    const { meta, payload } = await runJob(context, file, { kind: "skin", ...job }, { clip: clip.name });
    const blender = new Float32Array(new Uint8Array(payload).buffer);
    let offset = 0;
    for (const [step, pose] of batch.entries()) {
      const posed = player.pose(clip.name, clip.times[pose] / plan.fps);
      for (const [place, { index }] of shared.entries()) {
        const theirs = blender.subarray(offset, offset + meta.vertexCounts[step][place] * 3);
        offset += theirs.length;
        // A stale copy of the mesh in an animation file, or a modifier that changes with the pose, cannot be compared.
        if (theirs.length !== meshes[index].mesh.positions.length) continue;
        const { node, vertices } = bundle.model.meshes[index];
        const found = furthest(player.vertices(node, posed), theirs, vertices, plan.rig.metresPerUnit);
        if (found.metres >= (worst.get(index)?.metres ?? 0)) worst.set(index, { ...found, pose });
      }
    }
  }

  return [...worst].map(([index, { metres, pose, vertex }]) => ({
    mesh: meshes[index].mesh.name,
    metres,
    clip: clip.name,
    frame: Math.round(clip.times[pose]) + 1,
    blenderFrame: Number(clip.blenderFrames[pose].toFixed(2)),
    bone: boneOf(meshes[index], vertex, bundle.rig.value),
    causes: [...vertexCauses(meshes[index], vertex), ...bundle.binding.meshes[index].hazards],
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
    // Blender's Z is the game's Y, and its Y the game's −Z.
    const metres = length3(
      ours[a] - theirs[b] * metresPerUnit,
      ours[a + 1] - theirs[b + 2] * metresPerUnit,
      ours[a + 2] + theirs[b + 1] * metresPerUnit,
    );
    if (metres > found.metres) found = { metres, vertex: vertices[row] };
  }
  return found;
}

function boneOf({ mesh, skinning }: BoundMesh, vertex: number, { nodes }: Rig): string {
  let node = skinning ? skinning.nodes[vertex * skinning.limit] : mesh.node;
  while (nodes[node].kind === "object") node = nodes[node].parent;
  return nodes[node].name;
}

function vertexCauses({ skinning }: BoundMesh, vertex: number): string[] {
  const causes: Record<keyof typeof Doubt, string> = {
    overLimit: `more weights than the limit of ${skinning?.limit}`,
    unweighted: "unweighted vertices",
    bendyBone: "bendy bones",
    droppedBone: "weights on a bone that settings leave out",
  };
  const doubts = skinning?.doubts[vertex] ?? 0;
  return (Object.keys(Doubt) as (keyof typeof Doubt)[])
    .filter((name) => doubts & Doubt[name])
    .map((name) => causes[name]);
}

const REMEDIES: [cause: RegExp, fix: string][] = [
  [/more weights/, "Use Weights > Limit Total, or set export.weightsPerVertex: 8."],
  [/unweighted/, "Give every vertex a weight."],
  [/bendy/, "Set the bones' Bendy Segments to 1, so that Blender shows what a game will."],
  [/settings leave out/, "Keep that bone, or move its weights."],
  [
    /Preserve Volume|Envelopes|vertex group|second Armature/,
    "Use one plain Armature modifier, so that Blender shows what a game will.",
  ],
  [/^modifier/, "Move the modifier above the Armature modifier, or apply it."],
  [/^the animation of/, "Make that change with a shape key or a bone."],
  [/as an object/, "Animate a bone, and not the mesh object."],
  [/parented/, "Parent the mesh to the armature object."],
];

export function describeCauses(causes: readonly string[]): { text: string; fix: string } {
  if (causes.length === 0)
    return { text: "", fix: 'Run "clipwright build" and read its warnings: the bundle may be out of date.' };
  const fixes = REMEDIES.filter(([pattern]) => causes.some((cause) => pattern.test(cause))).map(([, fix]) => fix);
  return { text: ` The likely cause is ${list(causes, 6, "or")}.`, fix: fixes.join(" ") };
}
