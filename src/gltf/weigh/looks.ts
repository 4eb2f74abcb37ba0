import type { GltfJson } from "../../format/gltf-json.js";

/** What a game can draw of a character at one time. */
export interface Look {
  name?: string;
  /** A mesh that clips hide is among them, since some clip shows it. */
  meshes: number[];
  images: number[];
}

export function looksOf(json: GltfJson): Look[] {
  return [{ meshes: [...(json.meshes ?? []).keys()], images: [...(json.images ?? []).keys()] }];
}
