/** Says what a character has that its FBX files do not. */

import { defineStep } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Lazy } from "../../cache/step-inputs.js";
import type { Rig } from "../../clip/rig.js";
import type { FbxSettings } from "../../config/fbx-schema.js";
import { type Diagnostic, note } from "../../diagnostics/diagnostic.js";
import { list, quoted } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import { imagesOf, isPngOrJpeg, textureSlotsIn } from "../../format/texture-formats.js";
import type { Materials, MaterialsJson } from "../../gltf/add-materials.js";
import type { Compiled } from "../../pipeline/compile.js";

const PACKED_SLOT = "metallicRoughnessTexture";
const CARRIED_SLOTS = ["baseColorTexture", "normalTexture", "emissiveTexture", PACKED_SLOT];
// Blender's exporter adds these to ordinary materials, and they change the look little.
const UNNAMED_EXTENSIONS = ["KHR_materials_specular", "KHR_materials_ior"];

export async function leftOutOfFbx(
  { data, parts }: Compiled,
  settings: FbxSettings,
  cache: StepCache,
): Promise<Diagnostic[]> {
  const materials = await parts.inputs.look.materials.byContent();
  return [
    ...wardrobeLeftOut(data),
    ...lodsLeftOut(data),
    ...(settings.rootMotion ? [] : travelLeftOut(data)),
    ...materialKeysLeftOut(await parts.boundRig()),
    ...(await cache.run(materialsStep(undefined, { materials }))).meta,
  ];
}

function wardrobeLeftOut({ costumes, palettes }: CharacterData): Diagnostic[] {
  const kinds = [...(costumes ? ["costume"] : []), ...(palettes ? ["palette"] : [])];
  if (kinds.length === 0) return [];
  const message = `The FBX files have only the default ${kinds.join(" and ")}, because FBX has no way to choose one.`;
  return [note("object-left-out", message, "For the others, load the .glb.")];
}

function lodsLeftOut({ lods }: CharacterData): Diagnostic[] {
  if (!lods) return [];
  const message = "The FBX files have only the full model, and none of its levels of detail.";
  return [note("object-left-out", message, "Make them in the engine, or load the .glb.")];
}

function travelLeftOut({ clips }: CharacterData): Diagnostic[] {
  const names = Object.keys(clips).filter((name) => clips[name].rootMotion?.keys.flat().some(Boolean));
  if (names.length === 0) return [];
  const message = `The FBX files play ${list(names)} in place. The root motion is only in the data file.`;
  return [leftOut(message, "For the engine's own root motion, set fbx.rootMotion. That adds a root joint.")];
}

function materialKeysLeftOut({ properties }: Rig): Diagnostic[] {
  const names = new Set(properties.filter(({ kind }) => kind === "material").map(({ holder }) => holder));
  if (names.size === 0) return [];
  const message = `The FBX files leave out the animation of these materials: ${list(quoted(names))}.`;
  return [leftOut(message, "Key a custom property, list it in export.curves, and let it drive the engine's material.")];
}

/** A step of its own, so that a save of a key loads no image. */
const materialsStep = defineStep<{ materials: Lazy<Materials> }, Diagnostic[]>({
  kind: "list of what FBX materials lack",
  labels: { materials: "a material or a texture" },
  make: async ({ materials }) => ({ meta: inputsLeftOut((await materials.load()).json) }),
});

function inputsLeftOut({ materials = [], textures = [], images = [] }: MaterialsJson): Diagnostic[] {
  const canSplit = (texture: number): boolean =>
    imagesOf(textures[texture]).every((image) => isPngOrJpeg(images[image].mimeType));
  return materials.flatMap((material) => {
    if (material.extras?.recolors !== undefined) return [];
    const slots = [...textureSlotsIn(material)];
    const lost = [
      ...slots.map(([slot]) => slot).filter((slot) => !CARRIED_SLOTS.includes(slot)),
      ...Object.keys(material.extensions ?? {}).filter((name) => !UNNAMED_EXTENSIONS.includes(name)),
    ];
    const isUnsplit = slots.some(([slot, { index }]) => slot === PACKED_SLOT && !canSplit(index));
    const lacks = (what: string): string => `In the FBX files, the material "${material.name ?? ""}" lacks ${what}.`;
    return [
      ...(lost.length > 0 ? [leftOut(lacks(list(lost)), "Set that up in the engine, or load the .glb.")] : []),
      ...(isUnsplit ? [leftOut(lacks("its metallic and roughness texture"), "Save the image as PNG or JPEG.")] : []),
    ];
  });
}

function leftOut(message: string, fix: string): Diagnostic {
  return note("fbx-left-out", message, fix);
}
