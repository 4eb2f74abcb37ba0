/** Puts a character's skeleton, and a model or a clip, into the data that Blender writes as one FBX file. */

import { type FbxMesh, type FbxNode, type FbxScene, packed } from "../../blender/fbx-job.js";
import { morphGroups, type Rig, type RigNode } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { curveOf, type EncodedClip, type Packer, type Track } from "../../clip/track.js";
import { TRACK_KINDS } from "../../clip/track-kinds.js";
import { affine, POSITION, product, type Vector3 } from "../../math/affine.js";
import { sampleCurve } from "../../math/curve.js";
import { eulerAngles } from "../../math/euler.js";
import { compose, SCALE, TRS } from "../../math/trs.js";
import { freeName } from "../../passes/make-skeleton.js";
import type { EngineSpace } from "./engine-space.js";
import { type CarriedProperty, nodeProperties, type PlayedProperty, playProperty } from "./fbx-properties.js";
import { motionRoot, motionRootTransform, NO_TRAVEL, type Travel } from "./motion-root.js";

/** What all of a character's FBX files have in common. */
export interface FbxCharacter {
  /** This rig leaves out how far the meshes reach, so that editing a mesh does not write every clip again. */
  rig: { nodes: Pick<RigNode, "kind">[]; morphs: Omit<Rig["morphs"][number], "reach">[] };
  skeleton: Skeleton;
  /** `node` is the mesh's node in the bundle: a joint's index, or an index past the joints if the mesh is skinned. */
  meshes: { name: string; node: number }[];
  properties: CarriedProperty[];
  hasMotionRoot: boolean;
  fps: number;
  space: EngineSpace;
}

/** `meshes` is in the order of the character's meshes. A mesh that the file leaves out is null. */
export type Model = Pick<FbxScene, "materials" | "images"> & { meshes: (FbxMesh | null)[] };

/** Each joint's translation, rotation and scale, and the weight of each of the rig's morphs. */
interface Pose {
  locals: Float64Array;
  weights: Float64Array;
  travel: Travel;
}

const UNMOVED = [0, 0, 0, 0, 0, 0, 1, 1, 1];
// Rounding in Blender leaves some bones with a scale this near to 1, which an engine would treat as a real scale.
const SCALE_NOISE = 5e-5;

export function modelScene(character: FbxCharacter, name: string, model: Model): FbxScene {
  const properties = character.properties.map((property) => ({ ...property, values: [] }));
  return sceneOf(character, name, model, [], properties);
}

/** `travel` has the keys of the clip's root motion, if the file is to carry any. */
export function clipScene(
  character: FbxCharacter,
  name: string,
  { tracks, durationSeconds }: EncodedClip,
  travel: readonly Travel[],
  packer: Packer,
): FbxScene {
  // An FBX take needs a length, so a clip with one pose gets that pose twice.
  const last = Math.max(1, Math.round(durationSeconds * character.fps));
  const times = Array.from({ length: last + 1 }, (_, frame) => Math.fround(frame / character.fps));
  const poses = play(character, tracks, packer, times).map((pose, frame) => ({
    ...pose,
    travel: travel[frame] ?? NO_TRAVEL,
  }));
  const properties = character.properties.map((property) => playProperty(property, tracks, packer, times));
  return sceneOf(character, name, standIns(character), poses, properties);
}

function sceneOf(
  character: FbxCharacter,
  name: string,
  { meshes, materials, images }: Model,
  frames: Pose[],
  properties: PlayedProperty[],
): FbxScene {
  const { rig, skeleton, fps, space } = character;
  const nodes = jointNodes(character);
  const owners: string[] = [];
  for (const [index, { name, node }] of character.meshes.entries()) {
    const mesh = meshes[index];
    if (!mesh) continue;
    if (node < skeleton.joints.length) nodes[node].mesh = mesh;
    else nodes.push({ name, parent: -1, isJoint: false, bind: [...affine()], mesh });
    owners[Math.min(node, nodes.length - 1)] = name;
  }
  const morphs = owners.flatMap((owner) => [...rig.morphs.keys()].filter((at) => rig.morphs[at].object === owner));
  const addedRoot = character.hasMotionRoot ? nodes.push(motionRoot(skeleton.joints)) - 1 : -1;
  nodes[0].parent = addedRoot;

  const rest = restPose(character);
  const angles = skeleton.joints.map((): Vector3 => [0, 0, 0]);
  const transformsOf = ({ locals, travel }: Pose): number[] =>
    nodes.flatMap((_, node) => {
      if (node === addedRoot) return motionRootTransform(travel, space);
      if (node >= skeleton.joints.length) return UNMOVED;
      const trs = withoutNoise(locals.subarray(node * TRS, (node + 1) * TRS));
      const scale = [...trs.subarray(SCALE)];
      const rigid = localMatrix(trs.fill(1, SCALE), skeleton.joints[node].parent, space);
      angles[node] = eulerAngles(rigid, angles[node]);
      return [...rigid.subarray(POSITION), ...angles[node], ...scale];
    });
  // The rest pose is worked out first, so that its angles are the same in every file.
  const restTransforms = transformsOf(rest);
  return {
    name,
    fps,
    up: space.up,
    unitsPerMetre: space.unitsPerMetre,
    nodes: withDistinctNames(nodes),
    properties: nodeProperties(properties, Math.max(0, addedRoot), (mesh) => owners.indexOf(mesh)),
    materials,
    images,
    frameCount: frames.length,
    transforms: packed(Float64Array.from([...frames.flatMap(transformsOf), ...restTransforms])),
    weights: packed(Float64Array.from([...frames, rest].flatMap(({ weights }) => morphs.map((at) => weights[at])))),
  };
}

function jointNodes({ rig, skeleton, space }: FbxCharacter): FbxNode[] {
  const nodes: FbxNode[] = [];
  for (const { name, parent, node, rest } of skeleton.joints) {
    const bind = product(affine(nodes[parent]?.bind), localMatrix(withoutNoise(rest), parent, space));
    nodes.push({ name, parent, isJoint: rig.nodes[node].kind !== "object", bind: [...bind], mesh: null });
  }
  return nodes;
}

/**
 * The unit is applied to translations, and the turn to the root, so that no joint is scaled and each keeps its axes.
 */
function localMatrix(trs: Float64Array, parent: number, { turn, unitsPerMetre }: EngineSpace): Float64Array {
  const matrix = affine();
  compose(matrix, 0, trs, 0, true);
  for (let axis = 0; axis < 3; axis++) matrix[POSITION + axis] *= unitsPerMetre;
  return parent < 0 ? product(turn, matrix) : matrix;
}

/** If two nodes share a name, engines rename one, and might pick the joint. So the other node is renamed here. */
function withDistinctNames(nodes: readonly FbxNode[]): FbxNode[] {
  const taken = new Set(nodes.filter(({ isJoint }) => isJoint).map(({ name }) => name));
  return nodes.map((node) => {
    const name = node.isJoint ? node.name : freeName(node.name, taken);
    taken.add(name);
    return { ...node, name };
  });
}

function withoutNoise(trs: Iterable<number>): Float64Array {
  return Float64Array.from(trs, (value, at) => (at >= SCALE && Math.abs(value - 1) < SCALE_NOISE ? 1 : value));
}

function restPose({ rig, skeleton }: FbxCharacter): Pose {
  return {
    locals: Float64Array.from(skeleton.joints.flatMap(({ rest }) => rest)),
    weights: Float64Array.from(rig.morphs, ({ rest }) => rest),
    travel: NO_TRAVEL,
  };
}

function play(character: FbxCharacter, tracks: readonly Track[], packer: Packer, times: readonly number[]): Pose[] {
  const poses = times.map(() => restPose(character));
  const groups = morphGroups(character.rig.morphs);
  for (const track of tracks) {
    const place = TRACK_KINDS[track.path].placeInPose?.(track.target, groups);
    if (!place) continue;
    const curve = curveOf(track, packer);
    let key = 0;
    for (const [frame, pose] of poses.entries())
      key = sampleCurve(pose[place.table], place.at, curve, times[frame], key);
  }
  return poses;
}

/**
 * Puts a triangle in place of each mesh, since FBX keeps the curves of morphs and of visibility on meshes.
 * A skinned mesh with neither is kept only if it is the first skinned mesh. That mesh supplies the bind pose, and a
 * second top node, without which Unity would give the joints different paths.
 */
function standIns({ rig, skeleton, meshes, properties, space }: FbxCharacter): Model {
  const corners = Float32Array.of(0, 0, 0, 0.01, 0, 0, 0, 0.01, 0).map((metres) => metres * space.unitsPerMetre);
  const moved = packed(corners.map((value) => value * 2));
  const firstSkinned = Math.min(...meshes.map(({ node }) => node).filter((node) => node >= skeleton.joints.length));
  const standIn = ({ name, node }: FbxCharacter["meshes"][number]): FbxMesh | null => {
    const morphs = rig.morphs.filter(({ object }) => object === name);
    const canHide = properties.some(({ kind, holder }) => kind === "visibility" && holder === name);
    if (node > firstSkinned && morphs.length === 0 && !canHide) return null;
    return {
      positions: packed(corners),
      triangles: packed(Int32Array.of(0, 1, 2)),
      normals: null,
      uvs: [],
      colors: null,
      materials: [],
      slots: packed(Int32Array.of(0)),
      influences: node < skeleton.joints.length ? [] : [{ node: 0, vertices: [0, 1, 2], weights: [1, 1, 1] }],
      morphs: morphs.map((morph) => ({ name: morph.name, positions: moved })),
    };
  };
  return { meshes: meshes.map(standIn), materials: [], images: [] };
}
