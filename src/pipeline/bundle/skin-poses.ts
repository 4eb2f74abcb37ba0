/** Walks over a clip's poses, with the source's deformed meshes beside the matrices that a game would skin them by. */

import { type Digested, Lazy } from "../../cache/step-inputs.js";
import { inverseRests, toLocalPoses } from "../../clip/local-poses.js";
import type { Surface } from "../../clip/mesh.js";
import type { Motion } from "../../clip/motion.js";
import type { Rig, RigNode } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { type Oversight, runSliced, type Sliced } from "../../concurrency/slices.js";
import { AFFINE, affine, copyAffine, multiply, POSITION } from "../../math/affine.js";
import { mirrorMotion } from "../../passes/mirror-motion.js";
import { blenderToGame, toGameSpace } from "../../passes/to-game-space.js";
import { type BendyBone, endCount } from "../../skin/bendy-bones.js";
import type { SourcePose } from "../../skin/fit-skin.js";
import { type RigPose, rigidSkinning, type SkinMesh } from "../../skin/posed-mesh.js";
import { addSkinMotion, mirrorBends } from "../../skin/skin-motion.js";
import { sourceVertices } from "../../skin/source-vertices.js";
import { type Deformed, type DeformRequest, framesOf, inRuns } from "../sources/common/deformed.js";
import { floatsOf, layoutOf } from "../sources/common/sample-layout.js";
import type { BundleClip, MotionInputs } from "./bundle-inputs.js";
import type { Shaping } from "./clip-work.js";
import type { BoundMesh, BoundModel, MeshBinding } from "./model-steps.js";

/** A clip as the source plays it. It has no name and no settings, so a change to those deforms nothing again. */
export interface SkinClip
  extends Pick<MotionInputs, "samples" | "channels">,
    Pick<Shaping, "times" | "sourceFrames" | "metresPerUnit"> {
  /** The meshes that are deformed. */
  meshNames: string[];
  runs: { poses: number[]; deformed: Lazy<Deformed> }[];
}

/** By the clips' names. */
export type SkinClips = ReadonlyMap<string, SkinClip>;

export type BoundSkin = SkinMesh & Pick<BoundMesh, "skinHazards">;

/** The meshes to compare, and what they are skinned to. */
export interface SkinSubject {
  meshes: Lazy<BoundSkin[]>;
  /** The rig that was sampled, and the same rig with its segments. */
  plainRig: Digested<Rig>;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  /** The bones whose bends the clips hold. */
  bendyBones: BendyBone[];
}

/** What `--explain` calls each part of the subject. */
export const SUBJECT_LABELS: Record<keyof SkinSubject, string> = {
  meshes: "the model",
  plainRig: "the model",
  rig: "the model",
  bendyBones: "the model",
  skeleton: "the skeleton",
};

/** The rows of a clip's first pose, and of its mirror image if that is wanted too. */
export interface ClipRows {
  first: number;
  mirrored?: number;
}

export interface SkinRequest {
  meshes: MeshBinding[];
  bendyBones?: string[];
  /** By default, all of them. */
  poses?: number[];
}

export function deformRequests(clip: BundleClip, { meshes, bendyBones = [], poses }: SkinRequest) {
  const { times, sourceFrames, loop } = clip.motion.recipe.value;
  const present = meshes.filter(({ name }) => clip.meshNames.includes(name));
  const meshNames = present.map(({ name }) => name);
  const vertexCount = present.reduce((sum, mesh) => sum + mesh.vertexCount, 0);
  const runs = meshNames.length + bendyBones.length > 0 ? inRuns(poses ?? [...sourceFrames.keys()], vertexCount) : [];
  const loopStart = loop ? sourceFrames[times.indexOf(loop.leadIn)] : null;
  const simulation = present.some(({ reshaping }) => reshaping === "simulation") ? { loopStart } : undefined;
  const requestOf = (run: readonly number[]): DeformRequest => ({
    clipFrames: sourceFrames,
    frames: run.map((pose) => sourceFrames[pose]),
    meshNames,
    bendyBones,
    simulation,
  });
  return { meshNames, runs: runs.map((run) => ({ poses: run, request: requestOf(run) })) };
}

export function skinClipOf({ motion }: BundleClip, deforming: Pick<SkinClip, "meshNames" | "runs">): SkinClip {
  const { times, sourceFrames, metresPerUnit } = motion.recipe.value;
  return { samples: motion.samples, channels: motion.channels, times, sourceFrames, metresPerUnit, ...deforming };
}

/** The meshes are loaded once, however many clips need them. */
export function skinMeshes(model: Lazy<BoundModel>, surfaces: Lazy<Surface[]>, names: string[]): Lazy<BoundSkin[]> {
  return Lazy.from({ model, surfaces, names }, async (inputs) => {
    const [{ meshes }, drawn] = await Promise.all([inputs.model.load(), inputs.surfaces.load()]);
    let morphCount = 0;
    const all = meshes.map(({ mesh, skinning = rigidSkinning(mesh), morphs, skinHazards }, index) => {
      morphCount += morphs.length;
      return { mesh, skinning, skinHazards, surface: drawn[index], firstMorph: morphCount - morphs.length };
    });
    return all.filter(({ mesh }) => inputs.names.includes(mesh.name));
  }).map(null, (loaded) => loaded);
}

/** The bends of every pose, with their positions in the bones' own spaces. */
export async function bendsOf({ runs }: SkinClip, nodes: readonly RigNode[], bones: readonly BendyBone[]) {
  const stride = endCount(bones) * AFFINE;
  const bends = new Float64Array(runs.reduce((sum, { poses }) => sum + poses.length, 0) * stride);
  for (const { poses, deformed } of bones.length > 0 ? runs : []) {
    for (const [step, frame] of framesOf(await deformed.load()).entries()) {
      for (const [index, bone] of bones.entries())
        copyBends(bends, poses[step] * stride, bone, frame.bends[index], nodes[bone.node].length);
    }
  }
  return bends;
}

const STRAIGHT = Float32Array.from(affine());

function copyBends(out: Float64Array, start: number, bone: BendyBone, sampled: Float32Array, length: number): void {
  const own = sampled.length > 0 ? sampled : STRAIGHT;
  for (let end = 0; end <= bone.segments; end++) {
    // An animation file's copy of the rig may have another number of segments.
    const from = Math.round((end * (own.length / AFFINE - 1)) / bone.segments) * AFFINE;
    const to = start + (bone.firstEnd + end) * AFFINE;
    for (let k = 0; k < POSITION; k++) out[to + k] = own[from + k];
    for (let k = POSITION; k < AFFINE; k++) out[to + k] = own[from + k] * length;
  }
}

export interface WalkOptions extends Oversight {
  rows?: ClipRows;
  wants?(pose: number): boolean;
}

export async function walkClip(
  subject: SkinSubject,
  clip: SkinClip,
  visit: (pose: SourcePose) => void,
  { rows = { first: 0 }, wants = () => true, ...oversight }: WalkOptions,
): Promise<void> {
  const runs = clip.runs.filter(({ poses }) => poses.some(wants));
  if (runs.length === 0) return;
  const { plainRig, rig, skeleton } = subject;
  const bendyBones = rig.value.nodes.length > plainRig.value.nodes.length ? subject.bendyBones : [];
  const layout = layoutOf(plainRig.value, clip.channels.value);
  const [meshes, samples] = await Promise.all([subject.meshes.load(), clip.samples.load()]);
  // A probe deforms only one pose of its clip, so the others need not be worked out.
  const deformedPoses = clip.runs.flatMap(({ poses }) => poses);
  const motion = toGameSpace(floatsOf(samples), { ...clip, layout, rig: plainRig.value }, deformedPoses);
  const placeOf = new Map(deformedPoses.map((pose, place) => [pose, place]));
  const bends = await bendsOf(clip, rig.value.nodes, bendyBones);
  const poser = (poses: Motion, own: Float64Array) => {
    const atPlace = rigPoser(addSkinMotion(poses, rig.value, { bendyBones, bends: own }), rig.value, skeleton.value);
    return (pose: number): RigPose => atPlace(placeOf.get(pose) ?? -1);
  };
  const poseAt = poser(motion, bends);
  const mirror = rows.mirrored !== undefined && {
    first: rows.mirrored,
    poseAt: poser(mirrorMotion(motion, plainRig.value), mirrorBends(bends, plainRig.value.nodes, bendyBones)),
  };

  const toGame = blenderToGame(clip.metresPerUnit);
  function* walkRun(poses: readonly number[], deformed: Deformed): Sliced<void> {
    for (const [step, frame] of framesOf(deformed).entries()) {
      const pose = poses[step];
      if (!wants(pose)) continue;
      const targets = meshes.map(({ mesh }) => {
        const own = frame.meshes[clip.meshNames.indexOf(mesh.name)];
        return own && sourceVertices(mesh, toGame, own);
      });
      const mirrored = mirror ? { ...mirror.poseAt(pose), row: mirror.first + pose } : undefined;
      visit({ ...poseAt(pose), row: rows.first + pose, targets, mirrored });
      yield [pose, clip.times.length];
    }
  }
  for (const { poses, deformed } of runs) await runSliced(walkRun(poses, await deformed.load()), oversight);
}

/** The poses are the best that the skeleton can show, so any shear that it cannot hold counts as the skin's. */
function rigPoser(motion: Motion, { nodes }: Rig, skeleton: Skeleton): (pose: number) => RigPose {
  const { joints, carriers } = skeleton;
  const [{ worlds }, binds] = [toLocalPoses(motion, joints), inverseRests(skeleton)];
  return (pose) => {
    const skinMatrices = new Float64Array(nodes.length * AFFINE);
    for (const [node, joint] of carriers.entries()) {
      const at = (pose * joints.length + joint) * AFFINE;
      // A mesh on an object's node is stored in that node's space.
      if (nodes[node].kind === "object") copyAffine(skinMatrices, node * AFFINE, worlds, at);
      else multiply(skinMatrices, node * AFFINE, worlds, at, binds[joint], 0);
    }
    const morphWeights = motion.weights.subarray(pose * motion.morphCount, (pose + 1) * motion.morphCount);
    return { skinMatrices, morphWeights };
  };
}
