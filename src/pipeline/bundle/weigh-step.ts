import { defineStep } from "../../cache/step.js";
import type { Costumes } from "../../format/wardrobe.js";
import type { Weights } from "../../gltf/weigh/weights.js";
import { type Bundle, makeBundle } from "./bundle.js";
import type { BundleParts } from "./bundle-parts.js";

const weighStep = defineStep<{ sha256: string; costumes?: Costumes }, Weights, Bundle & { parts: BundleParts }>({
  kind: "weights",
  labels: { sha256: "the bundle", costumes: "the bundle" },
  async make({ costumes }, { parts, glb }) {
    const { weighBundle } = await import("../../gltf/weigh/weigh-bundle.js");
    const bytes = glb ?? (await makeBundle(parts, async () => false)).value.glb;
    return { meta: weighBundle(bytes as Uint8Array, costumes) };
  },
});

/** This is not part of the bundle's summary, so that a save of a character with no budget does not wait for it. */
export async function weightsOf(
  bundle: Bundle & { parts: BundleParts },
  costumes: Costumes | undefined,
): Promise<Weights> {
  const { meta } = await bundle.parts.tools.cache.run(
    weighStep(undefined, { sha256: bundle.summary.sha256, costumes }, bundle),
  );
  return meta;
}
