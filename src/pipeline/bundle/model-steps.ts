/** The steps that turn the source's model into a .glb: it is bound to the rig, packed, and given its materials. */

import { defineStep } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import { Digested, type Lazy } from "../../cache/step-inputs.js";
import type { Content, Entry } from "../../cache/store.js";
import { wordReader } from "../../cache/word-reader.js";
import { type Corrective, Doubt, type Skinning, type SourceMesh, type Surface } from "../../clip/mesh.js";
import type { RigProperty } from "../../clip/properties.js";
import type { Rig, RigNode } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { ExportSettings } from "../../config/export-settings.js";
import type { Costumes } from "../../format/wardrobe.js";
import { addMaterials, type Materials } from "../../gltf/add-materials.js";
import { withCostumeNodes } from "../../gltf/costume-nodes.js";
import { bytesOf, encoderFor, type Profile } from "../../gltf/packers.js";
import { type WrittenModel, writeModel } from "../../gltf/write-model.js";
import { affine, longestAxis } from "../../math/affine.js";
import { measureReach } from "../../passes/measure-reach.js";
import { skinMesh } from "../../passes/skin-mesh.js";
import type { CharacterSource, ModelMesh, Reshaping, SourceRig } from "../sources/common/source.js";

/** The rig with its reach and morphs, and whether each mesh's skin may differ from the source's. */
export interface ModelBinding {
  rig: Rig;
  meshes: MeshBinding[];
}

export interface MeshBinding {
  name: string;
  vertexCount: number;
  isSkinned: boolean;
  hasHazards: boolean;
  reshaping?: Reshaping;
  /** How many vertices have each doubt. */
  doubts: Record<keyof typeof Doubt, number>;
}

/** If this is false, the mesh's plain skin is known to be the source's, and is not measured. */
export function mayDiffer({ hasHazards, doubts }: MeshBinding): boolean {
  return hasHazards || Object.values(doubts).some(Boolean);
}

export interface BoundMesh extends Pick<ModelMesh, "morphs"> {
  mesh: SourceMesh;
  /** Each completes the sentence "The likely cause is …". */
  skinHazards: string[];
  reshaping?: Reshaping;
  skinning?: Skinning;
  /** They follow the artist's morphs. */
  correctives?: (Corrective & { name: string })[];
}

export interface BoundModel {
  nodes: RigNode[];
  properties: RigProperty[];
  /** In the order of the source's meshes. */
  meshes: BoundMesh[];
}

export type PackedModel = Digested<WrittenModel>;

export function bindModel(
  sources: readonly ModelMesh[],
  options: { rig: Digested<SourceRig>; weightsPerVertex: number } & Pick<CharacterSource, "skinHazards" | "reshaping">,
): BoundModel {
  const { nodes, properties, placements, deformers } = options.rig.value;
  const boneOf = new Map(Object.entries(deformers));
  const meshes = sources.map(({ id, groupNames, morphs, hasLostKeys, ...vertices }) => {
    const skinHazards = [...options.skinHazards[vertices.name], ...(hasLostKeys ? ["a shape key that was lost"] : [])];
    const { node, bake } = placements[id];
    const mesh = { ...vertices, node, bake: affine(bake), groupBones: groupNames.map((group) => boneOf.get(group)) };
    const reshaping = Object.hasOwn(options.reshaping, mesh.name) ? options.reshaping[mesh.name] : undefined;
    return {
      mesh,
      morphs,
      skinHazards,
      reshaping,
      skinning: node < 0 ? skinMesh(mesh, options.weightsPerVertex) : undefined,
    };
  });
  return { nodes, properties, meshes };
}

export const bindingStep = defineStep<{ model: Lazy<BoundModel> }, ModelBinding>({
  kind: "skin weights",
  labels: { model: "the model or the rig" },
  make: async ({ model }) => ({ meta: describeBinding(await model.load()) }),
});

function describeBinding({ nodes, properties: planned, meshes: bound }: BoundModel): ModelBinding {
  const reach = measureReach(nodes, bound);
  const morphs = bound.flatMap(({ mesh, morphs: own, correctives = [] }) =>
    [...own, ...correctives.map(({ name, reach, node }) => ({ name, rest: 0, reach, corrects: node }))].map(
      (morph) => ({
        object: mesh.name,
        ...morph,
        reach: Math.ceil(morph.reach * longestAxis(mesh.bake, 0) * 1000) / 1000,
      }),
    ),
  );
  const meshes = bound.map(({ mesh, skinning, skinHazards, reshaping }) => {
    const counts = Object.entries(Doubt).map(([doubt, bit]) => [
      doubt,
      skinning?.doubts.filter((doubts) => doubts & bit).length ?? 0,
    ]);
    return {
      name: mesh.name,
      vertexCount: mesh.weightCounts.length,
      isSkinned: skinning !== undefined,
      hasHazards: skinHazards.length > 0,
      reshaping,
      doubts: Object.fromEntries(counts),
    };
  });
  const properties = planned.map((property) => {
    const skinning =
      property.kind === "visibility" && bound.find(({ mesh }) => mesh.name === property.holder)?.skinning;
    return skinning ? { ...property, skinnedTo: nodesOf(skinning) } : property;
  });
  return { rig: { nodes: nodes.map((node, index) => ({ ...node, reach: reach[index] })), morphs, properties }, meshes };
}

function nodesOf({ nodes, weights }: Skinning): number[] {
  return [...new Set(nodes.filter((_, slot) => weights[slot] > 0))].sort((a, b) => a - b);
}

interface PackingInputs {
  model: Lazy<BoundModel>;
  surfaces: Lazy<Surface[]>;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  profile: Profile;
  options: { id: string; toleranceMetres: number; export: ExportSettings };
}

/** The payload is the .glb, and then the source vertex of each of its vertices. */
interface StoredModel extends Pick<WrittenModel, "morphNodes"> {
  glbBytes: number;
  meshes: { node: number; count: number }[];
}

const meshesStep = defineStep<PackingInputs, StoredModel>({
  kind: "packed meshes",
  bulky: true,
  labels: {
    model: "the model",
    surfaces: "the model",
    rig: "the rig",
    skeleton: "the skeleton",
    profile: "a setting",
    options: "a setting",
  },
  async make({ model, surfaces, rig, skeleton, profile, options }) {
    const [{ meshes }, drawn] = await Promise.all([model.load(), surfaces.load()]);
    return storeModel(
      writeModel({
        name: options.id,
        toleranceMetres: options.toleranceMetres,
        meshes: meshes.map(({ correctives = [], ...mesh }, index) => ({
          ...mesh,
          surface: { ...drawn[index], morphs: [...drawn[index].morphs, ...correctives] },
        })),
        rig: rig.value,
        skeleton: skeleton.value,
        encoder: await encoderFor(profile),
      }),
    );
  },
});

interface DressingInputs {
  meshes: Lazy<WrittenModel>;
  materials: Lazy<Materials>;
  costumes?: Costumes;
}

const modelStep = defineStep<DressingInputs, StoredModel>({
  kind: "packed model",
  labels: { meshes: "a mesh or the skeleton", materials: "a material or a texture", costumes: "a costume" },
  async make({ meshes, materials, costumes }) {
    const packed = await meshes.load();
    const bare = costumes ? withCostumeNodes(packed, costumes) : packed;
    return storeModel({ ...bare, glb: addMaterials(bare.glb, await materials.load()) });
  },
});

/** The meshes are packed only when something needs them. A change to a texture does not pack them again. */
export function packMeshes(cache: StepCache, inputs: PackingInputs, subject?: string): Lazy<WrittenModel> {
  return cache.lazy(meshesStep(subject, inputs)).map(null, restoreModel);
}

export async function packModel(cache: StepCache, inputs: DressingInputs, subject?: string): Promise<PackedModel> {
  const entry = await cache.run(modelStep(subject, inputs));
  return new Digested(restoreModel(entry), entry.digest);
}

function storeModel({ glb, meshes, morphNodes }: WrittenModel): Content<StoredModel> {
  const counts = meshes.map(({ node, vertices }) => ({ node, count: vertices.length }));
  return {
    meta: { glbBytes: glb.length, morphNodes, meshes: counts },
    payload: Buffer.concat([glb, ...meshes.map(({ vertices }) => bytesOf(vertices))]),
  };
}

function restoreModel({ meta, payload }: Entry<StoredModel>): WrittenModel {
  const next = wordReader(payload, meta.glbBytes);
  const meshes = meta.meshes.map(({ node, count }) => ({ node, vertices: next(Uint32Array, count) }));
  return { glb: payload.subarray(0, meta.glbBytes), morphNodes: meta.morphNodes, meshes };
}
