/** Makes the materials, and encodes or bakes each texture that is not cached, and says how they were made. */

import type { LookFacts, MaterialsResult, MeshLayout } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { inParts, type RunPart } from "../common/run-parts.js";
import type { SourceTools } from "../common/source-request.js";
import { exportedMaterials, type PlannedMesh } from "./exported-materials.js";
import { type FinishedLook, finishMaterials } from "./finish-materials.js";
import { lookFindings, unreadableImage } from "./model-findings.js";
import type { ModelParts } from "./model-parts.js";

export interface MaterialsIndex {
  /** In the order of the layouts. */
  plans: PlannedMesh[];
  /** The images whose content the materials had to be exported with. */
  neededImages: string[];
  looks: FinishedLook[];
  /** Stands for the UV maps that were made for baking. */
  atlasDigests: unknown[];
  /** The names of the materials whose colours are known to differ. */
  approximated: string[];
  /** Stands for the materials and their textures. */
  digest: string;
  findings: Diagnostic[];
}

/** Exports the materials again, with more images to read, until nothing more depends on an image that went unread. */
export async function indexMaterials(
  tools: SourceTools,
  parts: ModelParts,
  layouts: MeshLayout[],
): Promise<MaterialsIndex> {
  const neededImages: string[] = [];
  const findings: Diagnostic[] = [];
  if (layouts.length === 0)
    return { plans: [], looks: [], atlasDigests: [], approximated: [], neededImages, digest: "", findings };
  for (;;) {
    const entry = await tools.cache.run(parts.materials(layouts, [...neededImages]));
    const textures = entry.meta.neededImages.length > 0 ? [] : await encodeTextures(tools, parts, entry.meta);
    const unreadable = new Set(textures.flatMap(({ meta }) => meta.unreadableImages));
    findings.push(...[...unreadable].map(unreadableImage));
    const more = [...entry.meta.neededImages, ...unreadable].filter((image) => !neededImages.includes(image));
    if (more.length === 0) {
      const baked = await bakeLooks(tools, parts, entry.meta.looks, layouts);
      const looks = baked.map(({ digest: _, ...look }) => look);
      const exported = exportedMaterials(entry);
      const extensions = finishMaterials(exported, layouts, looks).map(([first]) =>
        Object.keys(first?.extensions ?? {}),
      );
      const losses = looks.map(({ look }, at) => lookFindings(look, extensions[at]));
      const swapped = parts.swaps.apply(exported, layouts);
      return {
        plans: swapped.plans,
        looks,
        atlasDigests: baked.flatMap((each) => (each.baked?.atlasCorners.length ? [each.digest] : [])),
        approximated: looks.flatMap(({ look }) =>
          look.approximations.some(({ kind }) => kind !== "input" && kind !== "pattern") ? look.name : [],
        ),
        neededImages,
        digest: digestOf([entry.digest, textures, baked]),
        findings: [...findings, ...losses.flat(), ...swapped.findings],
      };
    }
    neededImages.push(...more);
  }
}

function encodeTextures(tools: SourceTools, parts: ModelParts, { recipes }: MaterialsResult) {
  const steps = recipes.flatMap((recipe) => (recipe ? parts.texture(recipe) : []));
  return inParts(tools, "encoding textures", steps.length, (run) => inOrder(steps.map(run)));
}

function bakeLooks(tools: SourceTools, parts: ModelParts, looks: readonly LookFacts[], layouts: MeshLayout[]) {
  const bake = async (run: RunPart, look: LookFacts): Promise<FinishedLook & { digest?: string }> => {
    const showing = layouts.filter(({ materials, usedSlots }) =>
      usedSlots.some((slot) => materials[slot] === look.material),
    );
    const objects = look.bake?.readsMeshes ? showing.map(({ object }) => object) : [];
    const entry = look.bake ? await run(parts.bake(look, objects)) : undefined;
    return { look, objects, baked: entry?.meta, digest: entry?.digest };
  };
  const total = looks.filter((look) => look.bake).length;
  return inParts(tools, "baking materials", total, (run) => inOrder(looks.map((look) => bake(run, look))));
}
