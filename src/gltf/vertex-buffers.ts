import { type AccessorJson, ComponentType, type GltfJson, TYPE_OF_WIDTH } from "../format/gltf-json.js";
import { BinaryChunk } from "./binary-chunk.js";
import { type StoredAttribute, smallestStorage } from "./compact-storage.js";
import type { SparseVectors } from "./pack-morph.js";
import { bytesOf, type Encoder } from "./packers.js";
import { type Column, rowBytes } from "./vertex-columns.js";

/** How the compact profile stores vertices. Positions are multiples of 2 to the power of `gridExponent`. */
export interface Compression {
  encoder: Encoder;
  gridExponent: number;
}

/** The accessors that share a buffer view. */
interface Stream {
  view: number;
  kind: "vertices" | "triangles" | "indices" | "matrices";
  stride: number;
  /** The filter that the values have been through. */
  filter?: string;
  arePositions?: boolean;
  chunks: Uint8Array[];
  byteLength: number;
}

const TARGETS = { vertices: 34962, triangles: 34963, indices: 34963, matrices: undefined };
const MODES = { vertices: "ATTRIBUTES", triangles: "TRIANGLES", indices: "INDICES", matrices: "ATTRIBUTES" };
// The largest index of each width is kept for restarting a strip.
const MOST_SHORT_INDICES = 65534;
const OCTAHEDRAL_BITS = 8;

/** Adds meshes' arrays to a glTF's accessors. Arrays of one attribute share a view, because they compress alike. */
export class VertexBuffers {
  readonly #streams = new Map<string, Stream>();
  readonly #chunk: BinaryChunk;

  constructor(
    private readonly json: GltfJson,
    private readonly compression?: Compression,
  ) {
    this.#chunk = new BinaryChunk(json);
  }

  attribute(name: string, column: Column): number {
    const { values, width, normalized } = column;
    const count = values.byteLength / rowBytes(column);
    const accessor = { componentType: componentTypeOf(values), normalized, count, type: TYPE_OF_WIDTH[width] };
    if (values instanceof Float32Array && name === "POSITION") return this.#positions(name, values, accessor);
    if (values instanceof Float32Array && this.compression && ["NORMAL", "TANGENT"].includes(name)) {
      const bytes = this.compression.encoder.encodeFilterOct(fourWide(values, width), count, 4, OCTAHEDRAL_BITS);
      const stream = this.#stream(name, { kind: "vertices", stride: 4, filter: "OCTAHEDRAL" });
      return this.#add(stream, bytes, { ...accessor, componentType: ComponentType.byte, normalized: true });
    }
    return this.#add(this.#stream(name, { kind: "vertices", stride: rowBytes(column) }), values, accessor);
  }

  /** Most morphs move few vertices, so they are stored as sparse. meshopt compresses as well with the zeros left in. */
  morphAttribute(name: string, { rows, values }: SparseVectors, count: number): number {
    const accessor = { componentType: ComponentType.float, count, type: "VEC3" };
    if (this.compression || rows.length * 2 >= count) {
      const dense = new Float32Array(count * 3);
      for (let at = 0; at < values.length; at++) dense[rows[Math.floor(at / 3)] * 3 + (at % 3)] = values[at];
      if (name === "POSITION") return this.#positions("morph positions", dense, accessor);
      return this.#add(this.#stream("morph normals", { kind: "vertices", stride: 12 }), dense, accessor);
    }
    const bounds = name === "POSITION" && boundsOf(values, 0);
    if (rows.length === 0) return this.json.accessors.push({ ...accessor, ...bounds }) - 1;

    // Godot refuses a sparse accessor that does not fill its views.
    const ownView = (array: ArrayBufferView): number =>
      this.json.bufferViews.push(this.#chunk.plainView(bytesOf(array))) - 1;
    const narrow = narrowed(rows, count);
    const indices = { bufferView: ownView(narrow), componentType: componentTypeOf(narrow) };
    const sparse = { count: rows.length, indices, values: { bufferView: ownView(values) } };
    return this.json.accessors.push({ ...accessor, ...bounds, sparse }) - 1;
  }

  indices(indices: Uint32Array, vertexCount: number, areTriangles: boolean): number {
    const narrow = narrowed(indices, vertexCount);
    const kind = areTriangles ? "triangles" : "indices";
    const stream = this.#stream(kind, { kind, stride: narrow.BYTES_PER_ELEMENT });
    return this.#add(stream, narrow, { componentType: componentTypeOf(narrow), count: indices.length, type: "SCALAR" });
  }

  matrices(values: Float32Array): number {
    const accessor = { componentType: ComponentType.float, count: values.length / 16, type: "MAT4" };
    return this.#add(this.#stream("matrices", { kind: "matrices", stride: 64 }), values, accessor);
  }

  /** Fills in the shared buffer views, and returns the parts of the binary chunk. */
  finish(): Uint8Array[] {
    for (const stream of this.#streams.values()) {
      const { view, kind, stride, byteLength } = stream;
      const { bytes, meshopt } = this.#store(stream);
      const layout = meshopt && { byteStride: stride, count: byteLength / stride, mode: MODES[kind], ...meshopt };
      const place = layout ? this.#chunk.compressedView(bytes, layout) : this.#chunk.plainView(bytes);
      const byteStride = kind === "vertices" ? stride : undefined;
      this.json.bufferViews[view] = { ...place, byteStride, target: TARGETS[kind] };
    }
    return this.#chunk.parts;
  }

  #store({ kind, stride, filter, arePositions, chunks }: Stream): StoredAttribute {
    const plain = Buffer.concat(chunks);
    if (!this.compression) return { bytes: plain };
    const { encoder, gridExponent } = this.compression;
    if (kind === "vertices" && !filter)
      return smallestStorage(plain, stride, encoder, arePositions ? gridExponent : undefined);
    return { bytes: encoder.encodeGltfBuffer(plain, plain.length / stride, stride, MODES[kind]), meshopt: { filter } };
  }

  #positions(name: string, values: Float32Array, accessor: AccessorJson): number {
    const stream = this.#stream(name, { kind: "vertices", stride: 12, arePositions: true });
    return this.#add(stream, values, { ...accessor, ...boundsOf(values) });
  }

  #stream(name: string, form: Pick<Stream, "kind" | "stride" | "filter" | "arePositions">): Stream {
    const key = JSON.stringify([name, form]);
    const stream = this.#streams.get(key) ?? {
      ...form,
      view: this.json.bufferViews.length++,
      chunks: [],
      byteLength: 0,
    };
    this.#streams.set(key, stream);
    return stream;
  }

  #add(stream: Stream, array: ArrayBufferView, accessor: AccessorJson): number {
    const byteOffset = stream.byteLength || undefined;
    stream.chunks.push(bytesOf(array));
    stream.byteLength += array.byteLength;
    return this.json.accessors.push({ bufferView: stream.view, byteOffset, ...accessor }) - 1;
  }
}

function componentTypeOf(values: Column["values"] | Uint32Array): number {
  if (values instanceof Float32Array) return ComponentType.float;
  if (values instanceof Uint32Array) return ComponentType.unsignedInt;
  return values instanceof Uint16Array ? ComponentType.unsignedShort : ComponentType.unsignedByte;
}

function narrowed(indices: Uint32Array, count: number): Uint32Array | Uint16Array {
  return count > MOST_SHORT_INDICES ? indices : new Uint16Array(indices);
}

function fourWide(values: Float32Array, width: number): Float32Array {
  const wide = new Float32Array((values.length / width) * 4);
  for (let at = 0; at < values.length; at++) wide[Math.floor(at / width) * 4 + (at % width)] = values[at];
  return wide;
}

/** `also` is a value that every axis has somewhere outside `vectors`. */
function boundsOf(vectors: Float32Array, also?: number): Pick<AccessorJson, "min" | "max"> {
  const min = [0, 1, 2].map((axis) => also ?? vectors[axis]);
  const max = [...min];
  for (let at = 0; at < vectors.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], vectors[at + axis]);
      max[axis] = Math.max(max[axis], vectors[at + axis]);
    }
  }
  return { min, max };
}
