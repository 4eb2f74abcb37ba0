import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import type { StepCache } from "../../../cache/step-cache.js";
import { Lazy } from "../../../cache/step-inputs.js";
import type { Surface } from "../../../clip/mesh.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Materials } from "../../../gltf/add-materials.js";
import type { ModelMesh, SourceModel } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { exportedMaterials } from "./exported-materials.js";
import { atlasesOf, type FinishedLook, finishMaterials } from "./finish-materials.js";
import { indexMaterials, type MaterialsIndex } from "./materials-index.js";
import { bakedArrays, meshArrays, shapeKeyArrays } from "./mesh-arrays.js";
import { ModelParts } from "./model-parts.js";
import type { BlendSource } from "./open-sources.js";
import { indexShapes, type ShapesIndex } from "./shapes-index.js";
import { facesOf } from "./surfaces.js";

interface ModelIndex {
  shapes: ShapesIndex;
  materials: MaterialsIndex;
}

/** Finds the model's textures now. Blender reads the model's parts later, and only those that are not cached. */
export async function readModel(reader: SourceReader, source: BlendSource): Promise<SourceModel> {
  const { cache } = reader;
  if (!source.inspection.model) throw new Error("The model's file was inspected without its model.");
  const parts = await ModelParts.locate(reader, source, source.inspection.model);

  // The shapes are a step of their own, so that the work on clips need not wait for the textures.
  const shapesStep: Step<ShapesIndex> = {
    kind: "list of meshes",
    inputs: { "a mesh or shape key": parts.shapesDigest },
    make: async () => ({ meta: await indexShapes(reader, parts) }),
  };
  const step: Step<ModelIndex> = {
    kind: "model",
    inputs: parts.inputs,
    async make() {
      const { meta: shapes } = await cache.run(shapesStep);
      return { meta: { shapes, materials: await indexMaterials(reader, parts, layoutsOf(parts, shapes)) } };
    },
  };

  /** A value that is loaded by way of a step's index. `contentOf` picks what stands for its content there. */
  const indexed = <Index, Value>(
    indexStep: Step<Index>,
    contentOf: (index: Index) => unknown,
    load: (index: Index) => Promise<Value>,
  ): Lazy<Value> =>
    new Lazy(
      async () => load((await cache.run(indexStep)).meta),
      () => cache.keyOf(indexStep),
      async () => digestOf(contentOf((await cache.run(indexStep)).meta)),
    );
  const findingsOf = ({ shapes, materials }: ModelIndex) => [...shapes.findings, ...materials.findings];
  return {
    step,
    meshes: indexed(
      shapesStep,
      ({ meshes }) => meshes,
      (shapes) => loadMeshes(cache, parts, shapes),
    ),
    surfaces: indexed(
      step,
      ({ shapes, materials }) => [shapes, materials.plans, materials.atlasDigests, parts.keepsMorphNormals],
      (index) => loadSurfaces(cache, parts, index),
    ),
    materials: indexed(
      step,
      ({ materials }) => materials.digest,
      (index) => loadMaterials(cache, parts, index),
    ),
    findings: indexed(step, findingsOf, async (index) => findingsOf(index)),
  };
}

function layoutsOf({ swaps }: ModelParts, { meshes }: ShapesIndex) {
  return meshes.map(({ result }) => swaps.withSlots(result.layout));
}

function loadMeshes(cache: StepCache, parts: ModelParts, { meshes }: ShapesIndex): Promise<ModelMesh[]> {
  return inOrder(
    meshes.map(async ({ id, name, morphs, hasLostKeys, result }) => {
      const { positions, weightCounts, groups, weights } = meshArrays(await cache.run(parts.mesh(parts.byId(id))));
      const described = { id, name, morphs, groupNames: result.groups, hasLostKeys };
      return { ...described, positions, weightCounts, groups, weights };
    }),
  );
}

function loadSurfaces(cache: StepCache, parts: ModelParts, { shapes, materials }: ModelIndex): Promise<Surface[]> {
  return inOrder(
    shapes.meshes.map(async (mesh, at) => {
      const [part, { json, primitives }] = [parts.byId(mesh.id), materials.plans[at]];
      const arrays = meshArrays(await cache.run(parts.mesh(part)));
      const atlases = atlasesOf(mesh.id, materials.looks).map(async (look) => {
        const { atlasUvs } = await loadBaked(cache, parts, look);
        return { perVertex: false, width: 2, values: atlasUvs[look.objects.indexOf(mesh.id)] };
      });
      const faces = facesOf({ ...arrays, layers: [...arrays.layers, ...(await inOrder(atlases))] }, primitives);
      const morphs = mesh.morphs.map(async ({ name }) => {
        const { normals, ...morph } = shapeKeyArrays(await cache.run(parts.shapeKey(part, name)));
        return parts.keepsMorphNormals ? { ...morph, normals } : morph;
      });
      return { json, ...faces, morphs: await inOrder(morphs) };
    }),
  );
}

async function loadMaterials(cache: StepCache, parts: ModelParts, index: ModelIndex): Promise<Materials> {
  const layouts = layoutsOf(parts, index.shapes);
  if (layouts.length === 0) return { json: {}, images: [], approximated: [] };
  const entry = await cache.run(parts.materials(layouts, index.materials.neededImages));
  const { looks, approximated } = index.materials;
  const exported = exportedMaterials(entry);
  const { json, images } = exported;
  finishMaterials(exported, layouts, looks);
  const encoded = entry.meta.recipes.map(async (recipe, at) =>
    recipe ? (await cache.run(parts.texture(recipe))).payload : images[at],
  );
  const baked = await inOrder(looks.filter((look) => look.baked).map((look) => loadBaked(cache, parts, look)));
  return { json, images: [...(await inOrder(encoded)), ...baked.flatMap((each) => each.images)], approximated };
}

async function loadBaked(cache: StepCache, parts: ModelParts, { look, objects }: FinishedLook) {
  return bakedArrays(await cache.run(parts.bake(look, objects)));
}
