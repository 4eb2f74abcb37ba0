import { alignTo4, readGlb, writeGlb } from "../format/glb.js";
import { type GltfJson, MESHOPT } from "../format/gltf-json.js";
import { exponential, loadMeshopt } from "./packers.js";

/**
 * Stores positions as whole multiples of 2^exponent, by meshopt's exponential filter. They already lie on that grid, so
 * nothing is lost, and integers compress better than floats. glTF-Transform gives positions no filter.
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
    const place = compression ?? view;
    let stored = binary.subarray(place.byteOffset ?? 0).subarray(0, place.byteLength);
    if (compression && positionViews.has(index)) {
      const { count, byteStride, mode } = compression;
      const floats = new Float32Array((count * byteStride) / 4);
      decoder.decodeGltfBuffer(new Uint8Array(floats.buffer), count, byteStride, stored, mode);
      // A morph's normals may share the view, and a far vertex may not fit the filter.
      const [filtered] = floats.every((value) => value % 2 ** exponent === 0) ? exponential(floats, exponent) : [];
      const smaller = filtered && encoder.encodeGltfBuffer(filtered.bytes, count, byteStride, mode);
      if (smaller && smaller.length < stored.length) [stored, compression.filter] = [smaller, "EXPONENTIAL"];
    }
    Object.assign(place, { byteOffset: end, byteLength: stored.length });
    end += alignTo4(stored.length);
    return stored;
  });
  json.buffers[0].byteLength = end;
  return writeGlb(JSON.stringify(json), parts);
}
