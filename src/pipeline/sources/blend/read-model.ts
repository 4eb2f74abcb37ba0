import type { Step } from "../../../cache/step.js";
import type { StepCache } from "../../../cache/step-cache.js";
import { Lazy } from "../../../cache/step-inputs.js";
import type { Surface } from "../../../clip/mesh.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Materials } from "../../../gltf/add-materials.js";
import type { ModelContent, SourceModel } from "../common/source.js";
import type { BlendReader } from "./blend-reader.js";
import { exportedMaterials } from "./exported-materials.js";
import { skinHazards } from "./hazards.js";
import { meshArrays, shapeKeyArrays } from "./mesh-arrays.js";
import { type IndexedMesh, indexModel, type ModelIndex } from "./model-index.js";
import { type MeshPart, ModelParts } from "./model-parts.js";
import type { BlendSource } from "./open-sources.js";
import { facesOf } from "./surfaces.js";

type Loader<Value> = (cache: StepCache, parts: ModelParts, index: ModelIndex) => Promise<Value>;

/** Finds the model's textures now. Blender reads the model's parts later, and only those that are not cached. */
export async function readModel(reader: BlendReader, source: BlendSource): Promise<SourceModel> {
  const { cache } = reader;
  if (!source.inspection.model) throw new Error("The model's file was inspected without its model.");
  const parts = await ModelParts.locate(reader, source, source.inspection.model);
  const step: Step<ModelIndex> = {
    kind: "model",
    inputs: parts.inputs,
    make: async () => ({ meta: await indexModel(cache, parts) }),
  };
  const index = async (): Promise<ModelIndex> => (await cache.run(step)).meta;
  const lazy = <Value>(name: keyof ModelIndex["digests"], load: Loader<Value>): Lazy<Value> =>
    new Lazy(
      async () => load(cache, parts, await index()),
      () => cache.keyOf(step),
      async () => (await index()).digests[name],
    );
  return {
    step,
    shapesDigest: parts.shapesDigest,
    content: lazy("content", loadContent),
    surfaces: lazy("surfaces", loadSurfaces),
    materials: lazy("materials", loadMaterials),
  };
}

const loadContent: Loader<ModelContent> = async (cache, parts, index) => {
  const meshes = index.meshes.map(async (mesh) => {
    const { id, name, morphs, result } = mesh;
    const { positions, weightCounts, groups, weights } = meshArrays(await cache.run(parts.mesh(partOf(parts, mesh))));
    const described = { id, name, morphs, groupNames: result.groups, skinHazards: skinHazards(result) };
    return { ...described, positions, weightCounts, groups, weights };
  });
  return { meshes: await inOrder(meshes), findings: index.findings };
};

const loadSurfaces: Loader<Surface[]> = (cache, parts, { meshes, plans }) =>
  inOrder(
    meshes.map(async (mesh, at): Promise<Surface> => {
      const part = partOf(parts, mesh);
      const arrays = meshArrays(await cache.run(parts.mesh(part)));
      const morphs = mesh.morphs.map(async ({ name }) => {
        const { normals, ...morph } = shapeKeyArrays(await cache.run(parts.shapeKey(part, name)));
        return parts.exporter.export_morph_normal === false ? morph : { ...morph, normals };
      });
      return { json: plans[at].json, ...facesOf(arrays, plans[at].primitives), morphs: await inOrder(morphs) };
    }),
  );

const loadMaterials: Loader<Materials> = async (cache, parts, { meshes, neededImages }) => {
  if (meshes.length === 0) return { json: {}, images: [] };
  const layouts = meshes.map(({ result }) => result.layout);
  const entry = await cache.run(parts.materials(layouts, neededImages));
  const { json, images } = exportedMaterials(entry);
  const encoded = entry.meta.recipes.map(async (recipe, at) =>
    recipe ? (await cache.run(parts.texture(recipe))).payload : images[at],
  );
  return { json, images: await inOrder(encoded) };
};

function partOf({ meshes }: ModelParts, { id }: IndexedMesh): MeshPart {
  return meshes.filter(({ object }) => object === id)[0];
}
