import { alignTo4 } from "../format/glb.js";
import { type BufferViewJson, type GltfJson, MESHOPT, type MeshoptJson } from "../format/gltf-json.js";

/** Adds the bytes of buffer views after those that a glTF already has. */
export class BinaryChunk {
  /** What goes after the bytes that the glTF had. */
  readonly parts: Uint8Array[] = [];

  constructor(private readonly json: Pick<GltfJson, "buffers">) {}

  plainView(bytes: Uint8Array): BufferViewJson {
    this.parts.push(bytes);
    return this.#reserve(0, bytes.length);
  }

  /** The view is in the second buffer, which has no bytes in the file. A loader decodes into it. */
  compressedView(
    stored: Uint8Array,
    compression: Pick<MeshoptJson, "byteStride" | "count" | "mode" | "filter">,
  ): BufferViewJson {
    const view = this.#reserve(1, compression.count * compression.byteStride);
    return { ...view, extensions: { [MESHOPT]: { ...this.plainView(stored), ...compression } } };
  }

  #reserve(buffer: number, byteLength: number): BufferViewJson {
    const byteOffset = alignTo4(this.json.buffers[buffer].byteLength);
    this.json.buffers[buffer].byteLength = alignTo4(byteOffset + byteLength);
    return { buffer, byteOffset, byteLength };
  }
}
