import type { Glb } from "./glb.js";
import { ComponentType, type GltfJson, MESHOPT, WIDTH_OF_TYPE } from "./gltf-json.js";

/** The part of meshoptimizer's `MeshoptDecoder` that is needed. */
export interface Decoder {
  ready: Promise<void>;
  decodeGltfBuffer(
    target: Uint8Array,
    count: number,
    size: number,
    source: Uint8Array,
    mode: string,
    filter?: string,
  ): void;
}

interface Component {
  bytes: number;
  /** What a normalised value is divided by. */
  unit: number;
  read(view: DataView, at: number): number;
}

const COMPONENTS: Record<number, Component> = {
  [ComponentType.byte]: { bytes: 1, unit: 127, read: (view, at) => view.getInt8(at) },
  [ComponentType.unsignedByte]: { bytes: 1, unit: 255, read: (view, at) => view.getUint8(at) },
  [ComponentType.short]: { bytes: 2, unit: 32767, read: (view, at) => view.getInt16(at, true) },
  [ComponentType.unsignedShort]: { bytes: 2, unit: 65535, read: (view, at) => view.getUint16(at, true) },
  [ComponentType.unsignedInt]: { bytes: 4, unit: 1, read: (view, at) => view.getUint32(at, true) },
  [ComponentType.float]: { bytes: 4, unit: 1, read: (view, at) => view.getFloat32(at, true) },
};

/** Reads any accessor of a .glb as floats, decoding each buffer view once. */
export class AccessorReader {
  readonly #views = new Map<number, DataView>();

  constructor(
    private readonly glb: Glb<GltfJson>,
    private readonly decoder?: Decoder,
  ) {}

  read(index: number): Float32Array {
    const { bufferView, byteOffset, componentType, normalized, count, type, sparse } = this.glb.json.accessors[index];
    const width = WIDTH_OF_TYPE[type];
    const values =
      bufferView === undefined
        ? new Float32Array(count * width)
        : this.#elements({ bufferView, byteOffset, componentType }, count, width, normalized);
    if (sparse) {
      const replacements = this.#elements({ ...sparse.values, componentType }, sparse.count, width, normalized);
      for (const [at, element] of this.#elements(sparse.indices, sparse.count, 1).entries()) {
        values.set(replacements.subarray(at * width, (at + 1) * width), element * width);
      }
    }
    return values;
  }

  #elements(
    source: { bufferView: number; byteOffset?: number; componentType: number },
    count: number,
    width: number,
    normalized = false,
  ): Float32Array {
    const { bytes, unit, read } = COMPONENTS[source.componentType];
    const view = this.#view(source.bufferView);
    const stride = this.glb.json.bufferViews[source.bufferView].byteStride ?? width * bytes;
    const values = new Float32Array(count * width);
    for (let element = 0; element < count; element++) {
      for (let k = 0; k < width; k++) {
        const value = read(view, (source.byteOffset ?? 0) + element * stride + k * bytes);
        values[element * width + k] = normalized ? Math.max(-1, value / unit) : value;
      }
    }
    return values;
  }

  #view(index: number): DataView {
    const known = this.#views.get(index);
    if (known) return known;
    const json = this.glb.json.bufferViews[index];
    const compression = json.extensions?.[MESHOPT];
    const { byteOffset = 0, byteLength } = compression ?? json;
    let bytes = this.glb.binary.subarray(byteOffset, byteOffset + byteLength);
    if (compression) {
      const { count, byteStride, mode, filter } = compression;
      const packed = bytes;
      if (!this.decoder) throw new Error("This bundle needs a meshopt decoder.");
      bytes = new Uint8Array(count * byteStride);
      this.decoder.decodeGltfBuffer(bytes, count, byteStride, packed, mode, filter);
    }
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#views.set(index, view);
    return view;
  }
}
