/** What becomes of each of glTF's extensions. */

import { ANIMATION_POINTER, MESHOPT, NODE_VISIBILITY } from "../../../format/gltf-json.js";
import { VARIANTS } from "../../../format/wardrobe.js";

export const DRACO = "KHR_draco_mesh_compression";
export const LIGHTS = "KHR_lights_punctual";
export const QUANTIZATION = "KHR_mesh_quantization";

/** A file that does not require Draco has its meshes uncompressed too. Lights and pointers have findings of their own. */
const READ = [MESHOPT, QUANTIZATION, NODE_VISIBILITY, DRACO, LIGHTS, ANIMATION_POINTER, VARIANTS];

/** It lies wholly within a material or a texture, and so goes into the bundle with that. */
export function isPassedOn(name: string): boolean {
  return /^[A-Z0-9]+_(materials|texture)_/.test(name) && name !== VARIANTS;
}

export function isUnderstood(name: string): boolean {
  return READ.includes(name) || isPassedOn(name);
}
