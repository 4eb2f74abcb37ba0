/**
 * A file's JSON with its arrays. glTF-Transform decodes those, however they are interleaved, sparse, quantised or
 * compressed. The rest stays JSON, since a document would drop each material extension that it does not know.
 */

import { type Accessor, type GLTF, Logger, MathUtils, NodeIO } from "@gltf-transform/core";
import { EXTMeshoptCompression } from "@gltf-transform/extensions";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { digestOf, sha256 } from "../../../cache/digest.js";
import { messageOf } from "../../../diagnostics/failure.js";
import { MESHOPT } from "../../../format/gltf-json.js";
import { damaged, refuseLfsPointer, unreadable } from "./faults.js";
import type { FileJson } from "./file-json.js";
import type { Unpacked } from "./unpack-file.js";
import { isEmbedded } from "./uris.js";

/** Gives the content of a file that the JSON links. */
export type ReadLink = (uri: string) => Promise<Buffer>;

export class DecodedFile {
  static async decode({ json, binary }: Unpacked, readLink: ReadLink): Promise<DecodedFile> {
    const read: ReadLink = async (uri) => {
      if (isEmbedded(uri)) return Buffer.from(uri.slice(uri.indexOf(",") + 1), "base64");
      const bytes = await readLink(uri);
      refuseLfsPointer(bytes, `"${uri}"`);
      return bytes;
    };
    const buffers: Uint8Array[] = [];
    for (const [index, { uri, byteLength, extensions }] of json.buffers.entries()) {
      const isFallback = Boolean(extensions?.[MESHOPT]?.fallback);
      const bytes = (isFallback ? undefined : uri === undefined ? binary : await read(uri)) ?? new Uint8Array();
      const isUsed = json.bufferViews.some((view) => (view.extensions?.[MESHOPT] ?? view).buffer === index);
      if (isUsed && bytes.length < byteLength)
        throw unreadable(`${uri && !isEmbedded(uri) ? `"${uri}"` : "Its data"} is cut off before its end.`);
      buffers.push(bytes);
    }
    return new DecodedFile(json, buffers, await decodeAccessors(json, buffers), read);
  }

  private constructor(
    readonly json: FileJson,
    private readonly buffers: readonly Uint8Array[],
    private readonly accessors: readonly Accessor[],
    private readonly read: ReadLink,
  ) {}

  widthOf(accessor: number): number {
    return this.accessors[accessor].getElementSize();
  }

  /** The array may be the file's own, so it must not be changed. */
  floats(index: number): Float32Array {
    const accessor = this.accessors[index];
    const stored = accessor.getArray() ?? [];
    const values = stored instanceof Float32Array ? stored : new Float32Array(stored);
    const type = accessor.getComponentType();
    const isScaled = accessor.getNormalized() && values !== stored;
    for (let at = 0; at < values.length; at++) {
      if (isScaled) values[at] = MathUtils.decodeNormalizedInt(values[at], type);
      if (!Number.isFinite(values[at])) throw damaged(`accessors.${index} holds ${values[at]} in place of a number`);
    }
    return values;
  }

  integers(accessor: number): Uint32Array {
    return new Uint32Array(this.accessors[accessor].getArray() ?? []);
  }

  async image(index: number): Promise<Uint8Array> {
    const { uri, bufferView } = this.json.images[index];
    if (uri !== undefined) return this.read(uri);
    if (bufferView === undefined) throw damaged(`images.${index} has no content`);
    return this.#view(bufferView);
  }

  /** It does not cover the images that are linked. */
  materialsDigest(): string {
    const { asset, materials, textures, samplers, images, extensionsRequired } = this.json;
    const described = images.map(({ bufferView, ...image }) => [
      image,
      bufferView === undefined || sha256(this.#view(bufferView)),
    ]);
    return digestOf([asset.copyright, materials, textures, samplers, described, extensionsRequired]);
  }

  #view(index: number): Uint8Array {
    const { buffer, byteOffset, byteLength } = this.json.bufferViews[index];
    return this.buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
  }
}

async function decodeAccessors({ accessors, bufferViews }: FileJson, buffers: readonly Uint8Array[]) {
  await MeshoptDecoder.ready;
  const io = new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions([EXTMeshoptCompression])
    .registerDependencies({ "meshopt.decoder": MeshoptDecoder });
  const json: GLTF.IGLTF = {
    asset: { version: "2.0" },
    extensionsUsed: [MESHOPT],
    buffers: buffers.map(({ length }, index) => ({ uri: `${index}.bin`, byteLength: length })),
    bufferViews,
    accessors,
  };
  const resources = Object.fromEntries(
    buffers.map((bytes, index) => [
      `${index}.bin`,
      new Uint8Array(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length),
    ]),
  );
  try {
    return (await io.readJSON({ json, resources })).getRoot().listAccessors();
  } catch (thrown) {
    throw damaged(`its arrays cannot be decoded (${messageOf(thrown)})`);
  }
}
