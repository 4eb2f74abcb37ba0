/** The steps that give the source's images the format and the size that the settings ask for. */

import { sha256 } from "../../cache/digest.js";
import { defineStep } from "../../cache/step.js";
import { Digested, Lazy } from "../../cache/step-inputs.js";
import { inOrder } from "../../concurrency/in-order.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import type { Materials } from "../../gltf/add-materials.js";
import type { Conversion } from "../../textures/convert-image.js";
import { type EncoderVersions, encodersFor } from "../../textures/packages.js";
import type { ImageFile } from "../../textures/picture.js";
import type { PlannedImage, TextureRules } from "../../textures/plan-textures.js";
import { fitted, longestSide } from "../../textures/sizes.js";
import type { StepTools } from "./clip-steps.js";
import type { TextureOptions } from "./texture-options.js";

export interface ConvertedMaterials extends Materials {
  /** The source's file for each of the images. */
  originals: ImageFile[];
  findings: Diagnostic[];
}

// These bound the encoder's memory.
const MOST_READ_SIDE = 16384;
const MOST_WRITTEN_SIDE = 8192;
/** As a share of the range from black to white. */
const TOLERANCE = 0.05;

/** The images are converted when the result is loaded. Only those that are not cached are encoded. */
export async function convertedMaterials(
  given: Lazy<Materials>,
  rules: TextureOptions,
  tools: StepTools,
): Promise<Lazy<ConvertedMaterials>> {
  return Lazy.from({ materials: await given.byContent(), options: rules }, async ({ materials, options }) => {
    const [{ planTextures }, source] = await Promise.all([import("../../textures/plan-textures.js"), materials.load()]);
    const { json, images } = planTextures(source, options);
    for (const image of images) refuseIfTooLarge(image, options);
    const results = await inOrder(images.map((image) => convertImage(image, options, tools)));
    return {
      ...source,
      json,
      images: results.map(({ bytes }) => bytes),
      originals: images.map(({ original }) => original),
      findings: results.flatMap(({ finding }) => finding ?? []),
    };
  });
}

export async function textureFindings(
  given: Lazy<Materials>,
  rules: TextureOptions | undefined,
  tools: StepTools,
): Promise<Diagnostic[]> {
  if (!rules) return [];
  const materials = await convertedMaterials(given, rules, tools);
  return (await tools.cache.run(findingsStep(undefined, { materials }))).meta;
}

/** A step of its own, so that a save of a key loads no image. */
const findingsStep = defineStep<{ materials: Lazy<ConvertedMaterials> }, Diagnostic[]>({
  kind: "list of encoded textures",
  labels: { materials: "a texture, a setting or the encoder" },
  make: async ({ materials }) => ({ meta: (await materials.load()).findings }),
});

async function convertImage(
  { name, original, fate }: PlannedImage,
  { maxSize = MOST_WRITTEN_SIDE, encoders }: TextureOptions,
  tools: StepTools,
): Promise<{ bytes: Uint8Array; finding?: Diagnostic }> {
  if (fate === "kept") return { bytes: original.bytes };
  if (fate === "unreadable") {
    const message = `The image "${name}" keeps its format and size, because ${original.mimeType} cannot be converted.`;
    return { bytes: original.bytes, finding: warning("texture-kept", message, "Save it as PNG or JPEG.") };
  }
  const inputs = {
    file: new Digested(original, sha256(original.bytes)),
    conversion: { ...fate, maxSize },
    encoders: encodersFor([original.mimeType, fate.mimeType], encoders),
  };
  const subject = `${name} as ${fate.usage.role} in ${fate.mimeType}`;
  const { meta: difference, payload: bytes } = await tools.cache.run(imageStep(subject, inputs, { ...tools, name }));
  if (difference <= TOLERANCE) return { bytes };
  const message = `Once encoded, the image "${name}" is typically ${Math.round(difference * 100)}% from the source's.`;
  const fix =
    "Look at it in the preview. Its detail is too fine for the format, so paint it larger or set export.textures: webp.";
  return { bytes, finding: warning("texture-differs", message, fix) };
}

interface ImageInputs {
  file: Digested<ImageFile>;
  conversion: Conversion;
  encoders: EncoderVersions;
}

/** The payload is the new file, and the rest of the entry is its difference from the source's. */
const imageStep = defineStep<ImageInputs, number, StepTools & { name: string }>({
  kind: "encoded texture",
  bulky: true,
  labels: { file: "its image", conversion: "its use or a setting", encoders: "the encoder" },
  async make({ file, conversion }, { name, longStep, signal }, key) {
    const { runEncoder } = await import("../../textures/run-encoder.js");
    const result = await longStep(`encoding a texture: ${name}`, (report) =>
      runEncoder(key, { file: file.value, conversion }, { signal, report }),
    );
    if (result.kind === "done") return { meta: result.difference, payload: result.bytes };
    const message = `The image "${name}" could not be converted: ${result.reason.replace(/[.:\s]+$/, "")}.`;
    throw result.kind === "failed"
      ? failure("content", "texture-failed", message, "Save the image again, as PNG or JPEG.")
      : failure("machine", "texture-failed", message, "If memory is not short, install sharp again on this machine.");
  },
});

function refuseIfTooLarge({ name, size, fate }: PlannedImage, { maxSize = MOST_READ_SIDE }: TextureRules): void {
  if (!size || typeof fate === "string") return;
  const refusal = (limit: string, fix: string) =>
    failure("content", "limit", `The image "${name}" has ${size.width} × ${size.height} pixels, and ${limit}.`, fix);
  if (longestSide(size) > MOST_READ_SIDE)
    throw refusal(`at most ${MOST_READ_SIDE} a side can be read`, "Make the image smaller.");
  if (longestSide(fitted(size, maxSize)) > MOST_WRITTEN_SIDE)
    throw refusal(
      `at most ${MOST_WRITTEN_SIDE} a side can be encoded`,
      `Set export.maxTextureSize to ${MOST_WRITTEN_SIDE} or less.`,
    );
}
