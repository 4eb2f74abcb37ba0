/** Makes the materials and each texture that is not cached, and says how they were made. */

import type { MaterialsRequest, MaterialsResult } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { inParts } from "../common/run-parts.js";
import type { SourceTools } from "../common/source-request.js";
import { exportedMaterials, type PlannedMesh } from "./exported-materials.js";
import { unreadableImage } from "./model-findings.js";
import type { ModelParts } from "./model-parts.js";

export interface MaterialsIndex {
  /** In the order of the layouts. */
  plans: PlannedMesh[];
  /** The images whose content the materials had to be exported with. */
  neededImages: string[];
  /** Stands for the materials and their textures. */
  digest: string;
  findings: Diagnostic[];
}

/** Exports the materials again, with more images to read, until nothing more depends on an image that went unread. */
export async function indexMaterials(
  tools: SourceTools,
  parts: ModelParts,
  layouts: MaterialsRequest["meshes"],
): Promise<MaterialsIndex> {
  const neededImages: string[] = [];
  const findings: Diagnostic[] = [];
  if (layouts.length === 0) return { plans: [], neededImages, digest: "", findings };
  for (;;) {
    const entry = await tools.cache.run(parts.materials(layouts, [...neededImages]));
    const textures = entry.meta.neededImages.length > 0 ? [] : await encodeTextures(tools, parts, entry.meta);
    const unreadable = new Set(textures.flatMap(({ meta }) => meta.unreadableImages));
    findings.push(...[...unreadable].map(unreadableImage));
    const more = [...entry.meta.neededImages, ...unreadable].filter((image) => !neededImages.includes(image));
    if (more.length === 0) {
      const digest = digestOf([entry.digest, textures]);
      return { plans: exportedMaterials(entry).meshes, neededImages, digest, findings };
    }
    neededImages.push(...more);
  }
}

function encodeTextures(tools: SourceTools, parts: ModelParts, { recipes }: MaterialsResult) {
  const steps = recipes.flatMap((recipe) => (recipe ? parts.texture(recipe) : []));
  return inParts(tools, "encoding textures", steps.length, (run) => inOrder(steps.map(run)));
}
