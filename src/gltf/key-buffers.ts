import { type AccessorJson, ComponentType, type GltfJson, WIDTH_OF_TYPE } from "../format/gltf-json.js";
import { BinaryChunk } from "./binary-chunk.js";
import { bytesOf, type Encoder } from "./packers.js";
import type { Keys } from "./property-channels.js";

type Storage = Keys["storage"];

const COMPONENTS: Record<Storage, [type: number, bytes: number]> = {
  float: [ComponentType.float, 4],
  exponential: [ComponentType.float, 4],
  snorm16: [ComponentType.short, 2],
  quaternion: [ComponentType.short, 2],
  flags: [ComponentType.unsignedByte, 1],
};
const FILTERS: Partial<Record<Storage, string>> = { quaternion: "QUATERNION", exponential: "EXPONENTIAL" };

interface Run {
  accessor: AccessorJson;
  bytes: Uint8Array;
}

interface Stream {
  view: number;
  filter?: string;
  stride: number;
  runs: Run[];
  /** Maps content to its accessor, so that identical content is stored once. */
  accessors: Map<string, number>;
}

/** Adds keys to a glTF's accessors, in one buffer view for each way of storing them. */
export class KeyBuffers {
  readonly #streams = new Map<string, Stream>();

  constructor(private readonly json: GltfJson) {}

  times(seconds: Float32Array): number {
    const index = this.#accessor("times", "float", "SCALAR", seconds);
    const accessor = this.json.accessors[index];
    accessor.min ??= [short(seconds[0])];
    accessor.max ??= [short(seconds[seconds.length - 1])];
    return index;
  }

  values({ stream, type, storage, bytes }: Keys): number {
    return this.#accessor(stream + type + storage, storage, type, bytes);
  }

  /** Adds the buffer views, and returns the bytes that go after the first `binaryBytes` of the binary chunk. */
  finish(binaryBytes: number, encoder?: Encoder): Uint8Array[] {
    this.json.buffers[0].byteLength = binaryBytes;
    const chunk = new BinaryChunk(this.json);
    for (const { view, filter, stride, runs } of this.#streams.values()) {
      // meshopt packs only whole words.
      const packer = stride % 4 === 0 ? encoder : undefined;
      const plain = layOut(packer ? alikeTogether(runs, stride) : runs);
      const layout = { byteStride: stride, count: plain.length / stride, mode: "ATTRIBUTES", filter };
      const stored = packer?.encodeGltfBuffer(plain, layout.count, stride, layout.mode);
      this.json.bufferViews[view] = stored ? chunk.compressedView(stored, layout) : chunk.plainView(plain);
    }
    return chunk.parts;
  }

  #accessor(name: string, storage: Storage, type: string, keys: ArrayBufferView): number {
    const [componentType, componentBytes] = COMPONENTS[storage];
    const stream = this.#streams.get(name) ?? this.#open(name, FILTERS[storage], WIDTH_OF_TYPE[type] * componentBytes);
    const content = contentOf(keys);
    const known = stream.accessors.get(content);
    if (known !== undefined) return known;

    const bytes = bytesOf(keys);
    // The fields that vary come last, so that gzip finds all the others in one piece.
    const accessor: AccessorJson = {
      componentType,
      normalized: componentType === ComponentType.short || undefined,
      type,
      bufferView: stream.view,
      count: bytes.length / stream.stride,
    };
    const index = this.json.accessors.push(accessor) - 1;
    stream.accessors.set(content, index);
    stream.runs.push({ accessor, bytes });
    return index;
  }

  #open(name: string, filter: string | undefined, stride: number): Stream {
    const view = this.json.bufferViews.length + this.#streams.size;
    const stream: Stream = { view, filter, stride, runs: [], accessors: new Map() };
    this.#streams.set(name, stream);
    return stream;
  }
}

/** Joins the runs, and tells each accessor where its own starts. */
function layOut(runs: readonly Run[]): Uint8Array {
  let end = 0;
  for (const { accessor, bytes } of runs) {
    accessor.byteOffset = end || undefined;
    end += bytes.length;
  }
  return Buffer.concat(runs.map(({ bytes }) => bytes));
}

/**
 * Sorts runs by the last word of their first key, which for both filters holds the precision and then a component.
 * That brings one joint's tracks together from all the clips, near enough for gzip to find what they share.
 */
function alikeTogether(runs: readonly Run[], stride: number): Run[] {
  return runs
    .map((run) => ({ run, word: new DataView(run.bytes.buffer).getInt32(run.bytes.byteOffset + stride - 4, true) }))
    .sort((a, b) => a.word - b.word)
    .map(({ run }) => run);
}

/** A watch assembles the same tracks at every save, so their keys are turned into text only once. */
const contents = new WeakMap<ArrayBufferView, string>();

function contentOf(keys: ArrayBufferView): string {
  let content = contents.get(keys);
  if (content === undefined) {
    content = Buffer.from(keys.buffer, keys.byteOffset, keys.byteLength).toString("latin1");
    contents.set(keys, content);
  }
  return content;
}

/** The shortest decimal that reads back as the same 32-bit float. */
function short(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return decimal;
  }
  return Number(value.toPrecision(9));
}
