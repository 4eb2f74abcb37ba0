import { defineStep } from "../../../cache/step.js";
import type { StepCache } from "../../../cache/step-cache.js";
import type { Lazy } from "../../../cache/step-inputs.js";
import type { Materials } from "../../../gltf/add-materials.js";

const namesStep = defineStep<{ materials: Lazy<Materials> }, string[]>({
  kind: "list of materials",
  labels: { materials: "a material or a texture" },
  make: async ({ materials }) => ({
    meta: (await materials.load()).json.materials?.map(({ name = "" }) => name) ?? [],
  }),
});

/** The names, in order. What needs only these neither loads the textures, nor is made again when one is painted. */
export function materialNames(cache: StepCache, materials: Lazy<Materials>, subject?: string): Lazy<string[]> {
  return cache.lazy(namesStep(subject, { materials })).map(null, ({ meta }) => meta);
}
