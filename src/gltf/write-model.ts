import { inverseRests } from "../clip/local-poses.js";
import type { Skinning, SourceMesh, Surface } from "../clip/mesh.js";
import { type Morph, morphGroups, type Rig } from "../clip/rig.js";
import { ownJoint, type Skeleton } from "../clip/skeleton.js";
import { writeGlb } from "../format/glb.js";
import { type GltfJson, isTriangles, MESHOPT, type NodeJson, type PrimitiveJson } from "../format/gltf-json.js";
import { concatenated } from "../math/concatenated.js";
import { ROTATION, SCALE } from "../math/trs.js";
import { HIDDEN_SCALE } from "./hiding-nodes.js";
import { type PackedPrimitive, packMesh } from "./pack-mesh.js";
import { bytesOf, type Encoder } from "./packers.js";
import { VertexBuffers } from "./vertex-buffers.js";
import { Placement } from "./vertex-columns.js";

export interface ModelInput {
  name: string;
  meshes: readonly { mesh: SourceMesh; skinning?: Skinning; surface: Surface }[];
  rig: Rig;
  skeleton: Skeleton;
  toleranceMetres: number;
  /** Present for the compact profile. */
  encoder?: Encoder;
}

type Joints = Pick<Skeleton, "joints">;

export interface WrittenModel {
  glb: Uint8Array;
  /** For each mesh: its node, and Blender's vertex for each of its vertices, primitive after primitive. */
  meshes: { node: number; vertices: Uint32Array }[];
  morphNodes: number[];
}

// Rounding to this grid moves a vertex by at most 0.87 of the grid's step.
const GRID_SHARE_OF_TOLERANCE = 0.125;
// The roundings of the correctives that move one vertex add up, so their grid is finer.
const CORRECTED_GRID_SHARE = GRID_SHARE_OF_TOLERANCE / 4;
const QUANTIZATION = "KHR_mesh_quantization";

/** The meshes on the game skeleton, with no materials or clips yet. */
export function writeModel(input: ModelInput): WrittenModel {
  const { name, rig, skeleton, encoder } = input;
  const share = rig.morphs.some(isCorrective) ? CORRECTED_GRID_SHARE : GRID_SHARE_OF_TOLERANCE;
  const gridExponent = Math.floor(Math.log2(input.toleranceMetres * share));
  const json = emptyGltf(input);
  const buffers = new VertexBuffers(json, encoder && { encoder, gridExponent });
  const joints = [...skeleton.joints.keys()].filter(
    (joint) => rig.nodes[skeleton.joints[joint].node].kind !== "object",
  );
  const skins = [{ name, skeleton: 0, joints, inverseBindMatrices: buffers.matrices(inverseBinds(skeleton, joints)) }];
  const jointOf = skeleton.carriers.map((joint) => joints.indexOf(joint));
  const roots = [0];

  const written = input.meshes.map(({ mesh, skinning, surface }, index) => {
    const node = skinning ? json.nodes.push({ name: mesh.name, skin: 0 }) - 1 : skeleton.carriers[mesh.node];
    if (skinning) roots.push(node);
    json.nodes[node].mesh = index;

    const placement = new Placement(mesh.bake, encoder ? 2 ** gridExponent : 0);
    const packed = packMesh({ positions: mesh.positions, surface, placement, skinning, jointOf, encoder });
    const morphs = rig.morphs.filter(({ object }) => object === mesh.name);
    const targetNodes = morphs.some(isCorrective)
      ? morphs.map(({ corrects }) => (corrects === undefined ? node : ownJoint(skeleton, corrects)))
      : undefined;
    const morphed = morphs.length > 0 && {
      weights: morphs.map(({ rest }) => rest),
      extras: { ...surface.json.extras, targetNames: morphs.map((morph) => morph.name), targetNodes },
    };
    const primitives = packed.map((primitive) => addPrimitive(buffers, primitive));
    const vertices = concatenated(packed.map((primitive) => primitive.vertices));
    return { node, vertices, json: { name: mesh.name, primitives, ...surface.json, ...morphed } };
  });

  const binary = buffers.finish();
  const meshes = written.length > 0 ? written.map((mesh) => mesh.json) : undefined;
  const nodeOf = (object: string): number => written.filter((mesh) => mesh.json.name === object)[0].node;
  return {
    glb: writeGlb(JSON.stringify({ ...json, scene: 0, scenes: [{ name, nodes: roots }], meshes, skins }), binary),
    meshes: written.map(({ node, vertices }) => ({ node, vertices })),
    morphNodes: morphGroups(rig.morphs).map(({ object }) => nodeOf(object)),
  };
}

function isCorrective({ corrects }: Morph): boolean {
  return corrects !== undefined;
}

export function emptyGltf({
  skeleton,
  meshes,
  encoder,
}: Pick<ModelInput, "meshes" | "encoder"> & { skeleton: Joints }): GltfJson {
  const extensions = encoder && [MESHOPT, ...(meshes.length > 0 ? [QUANTIZATION] : [])];
  const decoded = encoder ? [{ byteLength: 0, extensions: { [MESHOPT]: { fallback: true } } }] : [];
  // `output/publish/ownership.ts` knows a bundle by these first words.
  const start = { asset: { generator: "Clipwright", version: "2.0" }, extensionsRequired: extensions };
  const buffers = [{ byteLength: 0 }, ...decoded];
  return { ...start, extensionsUsed: extensions, buffers, bufferViews: [], accessors: [], nodes: jointNodes(skeleton) };
}

function jointNodes({ joints }: Joints): NodeJson[] {
  const unless = (usual: readonly number[], values: number[]) =>
    values.every((value, at) => value === usual[at]) ? undefined : values;
  const nodes = joints.map(
    ({ name, rest }): NodeJson => ({
      name,
      translation: unless([0, 0, 0], rest.slice(0, ROTATION)),
      rotation: unless([0, 0, 0, 1], rest.slice(ROTATION, SCALE)),
      scale: unless(
        [1, 1, 1],
        rest.slice(SCALE).map((factor) => factor || HIDDEN_SCALE),
      ),
    }),
  );
  for (const [joint, { parent }] of joints.entries())
    if (parent >= 0) nodes[parent].children = [...(nodes[parent].children ?? []), joint];
  return nodes;
}

/** Vertices are stored in world space at rest, so a joint's inverse bind matrix is the inverse of its rest matrix. */
function inverseBinds(skeleton: Skeleton, skinJoints: readonly number[]): Float32Array {
  const inverses = inverseRests(skeleton);
  return Float32Array.from(
    skinJoints.flatMap((joint) => {
      const m = inverses[joint];
      return [m[0], m[1], m[2], 0, m[3], m[4], m[5], 0, m[6], m[7], m[8], 0, m[9], m[10], m[11], 1];
    }),
  );
}

function addPrimitive(buffers: VertexBuffers, primitive: PackedPrimitive): PrimitiveJson {
  const { json, indices, columns, targets, vertices } = primitive;
  const addTarget = (target: PackedPrimitive["targets"][number]) =>
    Object.fromEntries(target.map(([name, changes]) => [name, buffers.morphAttribute(name, changes, vertices.length)]));
  const added = {
    attributes: Object.fromEntries(columns.map(([name, column]) => [name, buffers.attribute(name, column)])),
    indices: buffers.indices(indices, vertices.length, isTriangles(json)),
    targets: targets.length > 0 ? targets.map(addTarget) : undefined,
    ...json,
  };
  if (primitive.lods.length === 0) return added;
  return { ...added, extras: { ...json.extras, lods: addLods(buffers, primitive, added.indices) } };
}

/** The accessor of each level's indices, from the full mesh down. It is null for a level that draws nothing. */
function addLods(
  buffers: VertexBuffers,
  { indices, lods, vertices }: PackedPrimitive,
  full: number,
): (number | null)[] {
  const accessors: (number | null)[] = [full];
  for (const [before, level] of lods.entries()) {
    const isRepeated = Buffer.compare(bytesOf(level), bytesOf(lods[before - 1] ?? indices)) === 0;
    if (isRepeated) accessors.push(accessors[before]);
    else accessors.push(level.length > 0 ? buffers.indices(level, vertices.length, true) : null);
  }
  return accessors;
}
