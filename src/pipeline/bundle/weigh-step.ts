import { defineStep } from "../../cache/step.js";
import type { Costumes } from "../../format/wardrobe.js";
import type { AssembledFiles } from "../../gltf/assemble.js";
import type { Weights } from "../../gltf/weigh/weights.js";
import { type Bundle, makeBundle } from "./bundle.js";
import type { BundleParts } from "./bundle-parts.js";

type MadeBundle = Bundle & { parts: BundleParts };

const weighStep = defineStep<{ hashes: string[]; costumes?: Costumes }, Weights, MadeBundle>({
  kind: "sizes",
  labels: { hashes: "the bundle", costumes: "the bundle" },
  async make({ costumes }, bundle) {
    const { weighBundle } = await import("../../gltf/weigh/weigh-bundle.js");
    const files = bundle.glb ? bundle : (await makeBundle(bundle.parts, async () => false)).value;
    return { meta: weighBundle(files as AssembledFiles, costumes) };
  },
});

/** This is not part of the bundle's summary, so that a save of a character with no budget does not wait for it. */
export async function weightsOf(bundle: MadeBundle, costumes: Costumes | undefined): Promise<Weights> {
  const { summary, parts } = bundle;
  const hashes = [summary, ...summary.packs].map(({ sha256 }) => sha256);
  return (await parts.tools.cache.run(weighStep(undefined, { hashes, costumes }, bundle))).meta;
}
