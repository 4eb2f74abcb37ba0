/** Stores each of a compact model's vertex attributes in the way that is smallest when it is sent. Nothing is lost. */

import { deflateSync } from "fflate";
import { alignTo4, readGlb, writeGlb } from "../format/glb.js";
import { type GltfJson, MESHOPT } from "../format/gltf-json.js";
import { exponential, loadMeshopt } from "./packers.js";

interface Option {
  storage: "meshopt" | "exponential" | "plain";
  bytes: Uint8Array;
}

// A file is also kept and read without gzip, so each of its own bytes counts for this much.
const UNZIPPED_WEIGHT = 1 / 16;
// How well a view compresses is judged from this much of it.
const SAMPLE_BYTES = 2 ** 16;

/**
 * Positions lie on a grid of 2^exponent, so meshopt's exponential filter can store them as integers, which compress
 * better than floats. An attribute whose values recur far apart does better with no meshopt, which hides them from gzip.
 */
export async function withPositionsOnGrid(glb: Uint8Array, exponent: number): Promise<Uint8Array> {
  const { MeshoptEncoder: encoder, MeshoptDecoder: decoder } = await loadMeshopt();
  const { json, binary } = readGlb<GltfJson>(glb);
  const positionViews = new Set(
    (json.meshes ?? [])
      .flatMap(({ primitives }) => primitives.flatMap(({ attributes, targets = [] }) => [attributes, ...targets]))
      .map(({ POSITION }) => json.accessors[POSITION]?.bufferView),
  );

  let end = 0;
  const parts = json.bufferViews.map((view, index) => {
    const compression = view.extensions?.[MESHOPT];
    let place = compression ?? view;
    let stored = binary.subarray(place.byteOffset ?? 0).subarray(0, place.byteLength);
    if (compression?.mode === "ATTRIBUTES" && !compression.filter) {
      const { count, byteStride, mode } = compression;
      const plain = new Uint8Array(count * byteStride);
      decoder.decodeGltfBuffer(plain, count, byteStride, stored, mode);
      const options: Option[] = [
        { storage: "meshopt", bytes: stored },
        { storage: "plain", bytes: plain },
      ];
      for (const bytes of positionViews.has(index) ? onGrid(new Float32Array(plain.buffer), exponent) : [])
        options.push({ storage: "exponential", bytes: encoder.encodeGltfBuffer(bytes, count, byteStride, mode) });
      const { storage, bytes } = cheapest(options);
      stored = bytes;
      if (storage === "exponential") compression.filter = "EXPONENTIAL";
      if (storage === "plain") [place, view.extensions] = [view, undefined];
    }
    Object.assign(place, { buffer: 0, byteOffset: end, byteLength: stored.length });
    end += alignTo4(stored.length);
    return stored;
  });
  json.buffers[0].byteLength = end;
  return writeGlb(JSON.stringify(json), parts);
}

/** Gives nothing if a morph's normals share the view, or if a far vertex does not fit the filter. */
function onGrid(floats: Float32Array, exponent: number): Uint8Array[] {
  const step = 2 ** exponent;
  return floats.every((value) => value % step === 0)
    ? [...exponential(floats, exponent)].map(({ bytes }) => bytes)
    : [];
}

function cheapest(options: readonly Option[]): Option {
  const costs = options.map(({ bytes }) => {
    // Node's own zlib gives other bytes on other processors, and a build must be the same on all of them.
    const sample = bytes.subarray(0, SAMPLE_BYTES);
    return bytes.length * (deflateSync(sample).length / sample.length + UNZIPPED_WEIGHT);
  });
  return options[costs.indexOf(Math.min(...costs))];
}
