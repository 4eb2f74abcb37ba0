/** Makes every part of the model that is not cached, and lists the parts. The list is small, and holds no arrays. */

import type { MaterialsRequest, MaterialsResult, MeshResult } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { StepCache } from "../../../cache/step-cache.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import type { ModelMesh } from "../common/source.js";
import { exportedMaterials, type PlannedMesh } from "./exported-materials.js";
import { meshFindings, unreadableImage } from "./model-findings.js";
import type { MeshPart, ModelParts } from "./model-parts.js";

export interface ModelIndex {
  /** The meshes that have faces. */
  meshes: IndexedMesh[];
  /** In the order of the meshes. */
  plans: PlannedMesh[];
  /** The images whose content the materials had to be exported with. */
  neededImages: string[];
  findings: Diagnostic[];
  /** The digest of each of a `SourceModel`'s contents. */
  digests: { content: string; surfaces: string; materials: string };
}

export interface IndexedMesh extends Pick<ModelMesh, "id" | "name" | "morphs"> {
  result: MeshResult;
}

export async function indexModel(cache: StepCache, parts: ModelParts): Promise<ModelIndex> {
  const reading = parts.meshes.map(async (part) => {
    const { meta: result, digest } = await cache.run(parts.mesh(part));
    return { part, result, digest };
  });
  // The shape keys are asked for at once, so that a second Blender has work while the first reads a mesh.
  const shaping = parts.meshes.map((part) => readShapeKeys(cache, parts, part));
  const withFaces = inOrder(reading).then((all) => all.filter(({ result }) => result.counts.triangles > 0));
  const painting = withFaces.then((all) =>
    readMaterials(
      cache,
      parts,
      all.map(({ result }) => result.layout),
    ),
  );
  await inOrder<unknown>([withFaces, ...shaping, painting]);

  const { plans, neededImages, unreadable, digest: materials } = await painting;
  const shapeKeys = await Promise.all(shaping);
  const read = (await withFaces).map(({ part, result, digest }) => {
    const keys = shapeKeys[parts.meshes.indexOf(part)];
    const lost = keys.filter(({ isLost }) => isLost).map(({ morph }) => morph.name);
    const morphs = keys.filter(({ isLost }) => !isLost).map(({ morph }) => morph);
    const mesh = { id: part.object, name: part.name, morphs, result };
    return { mesh, digest, keys, findings: [...meshFindings(part.name, result, lost)] };
  });
  const findings = [...read.flatMap((each) => each.findings), ...unreadable.map(unreadableImage)];
  const digests = {
    content: digestOf([read.map(({ mesh, digest }) => [mesh, digest]), findings]),
    surfaces: digestOf([read, plans, parts.exporter.export_morph_normal]),
    materials,
  };
  return { meshes: read.map(({ mesh }) => mesh), plans, neededImages, findings, digests };
}

function readShapeKeys(cache: StepCache, parts: ModelParts, part: MeshPart) {
  return inOrder(
    part.morphs.map(async ({ name, value }) => {
      const { meta, digest } = await cache.run(parts.shapeKey(part, name));
      return { morph: { name, rest: value, reach: meta.reach }, isLost: meta.isLost, digest };
    }),
  );
}

/** Exports the materials again, with more images to read, until nothing more depends on an image that went unread. */
async function readMaterials(cache: StepCache, parts: ModelParts, layouts: MaterialsRequest["meshes"]) {
  const neededImages: string[] = [];
  const unreadable: string[] = [];
  if (layouts.length === 0) return { plans: [], neededImages, unreadable, digest: "" };
  for (;;) {
    const entry = await cache.run(parts.materials(layouts, [...neededImages]));
    const textures = entry.meta.neededImages.length > 0 ? [] : await readTextures(cache, parts, entry.meta);
    const broken = [...new Set(textures.flatMap((texture) => texture?.unreadableImages ?? []))];
    const more = [...entry.meta.neededImages, ...broken].filter((image) => !neededImages.includes(image));
    unreadable.push(...broken);
    neededImages.push(...more);
    if (more.length === 0) {
      const { meshes: plans } = exportedMaterials(entry);
      return { plans, neededImages, unreadable, digest: digestOf([entry.digest, textures]) };
    }
  }
}

function readTextures(cache: StepCache, parts: ModelParts, { recipes }: MaterialsResult) {
  return inOrder(
    recipes.map(async (recipe) => {
      const entry = recipe && (await cache.run(parts.texture(recipe)));
      return entry && { ...entry.meta, digest: entry.digest };
    }),
  );
}
