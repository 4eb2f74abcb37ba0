import { readGlb, writeGlb } from "../format/glb.js";
import { ComponentType, type GltfJson, WIDTH_OF_TYPE } from "../format/gltf-json.js";

/**
 * Gives each sparse accessor its own buffer views. glTF-Transform puts them all in two shared views, and Godot refuses
 * an accessor that does not fill its view.
 */
export function withOwnSparseViews(glb: Uint8Array): Uint8Array {
  const { json, binary } = readGlb<GltfJson>(glb);
  const parts = (json.accessors ?? []).flatMap(({ sparse, type, componentType }) =>
    sparse
      ? [
          { part: sparse.indices, byteLength: sparse.count * sizeOf(sparse.indices.componentType) },
          { part: sparse.values, byteLength: sparse.count * WIDTH_OF_TYPE[type] * sizeOf(componentType) },
        ]
      : [],
  );
  if (parts.length === 0) return glb;
  const shared = [...json.bufferViews];
  for (const { part, byteLength } of parts) {
    const { buffer, byteOffset = 0 } = shared[part.bufferView];
    const own = { buffer, byteOffset: byteOffset + (part.byteOffset ?? 0), byteLength };
    // The first part takes the shared view's index, so that no view is left unused.
    if (json.bufferViews[part.bufferView] !== shared[part.bufferView]) part.bufferView = json.bufferViews.length;
    json.bufferViews[part.bufferView] = own;
    part.byteOffset = undefined;
  }
  return writeGlb(JSON.stringify(json), [binary]);
}

function sizeOf(componentType: number): number {
  return componentType >= ComponentType.unsignedInt ? 4 : componentType >= ComponentType.short ? 2 : 1;
}
