/** The GLB container: a header, a JSON chunk and a binary chunk. */

const MAGIC = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;
const HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const SPACE = 0x20;

export interface Glb<Json> {
  json: Json;
  binary: Uint8Array;
}

export function alignTo4(bytes: number): number {
  return Math.ceil(bytes / 4) * 4;
}

export function readGlb<Json>(bytes: Uint8Array): Glb<Json> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const jsonStart = HEADER_BYTES + CHUNK_HEADER_BYTES;
  if (bytes.length < jsonStart || view.getUint32(0, true) !== MAGIC || view.getUint32(8, true) !== bytes.length) {
    throw new Error("Not a whole .glb file.");
  }
  const jsonEnd = jsonStart + view.getUint32(HEADER_BYTES, true);
  return {
    json: JSON.parse(new TextDecoder().decode(bytes.subarray(jsonStart, jsonEnd))),
    binary: bytes.subarray(jsonEnd + CHUNK_HEADER_BYTES),
  };
}

/** Each part of `binary` is written at an offset that is a multiple of 4. */
export function writeGlb(jsonText: string, binary: readonly Uint8Array[]): Uint8Array {
  const json = new TextEncoder().encode(jsonText);
  const jsonStart = HEADER_BYTES + CHUNK_HEADER_BYTES;
  const jsonEnd = jsonStart + alignTo4(json.length);
  const binaryBytes = binary.reduce((sum, part) => sum + alignTo4(part.length), 0);
  const bytes = new Uint8Array(jsonEnd + CHUNK_HEADER_BYTES + binaryBytes);
  const view = new DataView(bytes.buffer);
  const writeWords = (offset: number, ...words: number[]): void => {
    for (const [index, word] of words.entries()) view.setUint32(offset + index * 4, word, true);
  };

  writeWords(0, MAGIC, 2, bytes.length, jsonEnd - jsonStart, JSON_CHUNK);
  bytes.fill(SPACE, jsonStart + json.length, jsonEnd).set(json, jsonStart);
  writeWords(jsonEnd, binaryBytes, BINARY_CHUNK);
  let offset = jsonEnd + CHUNK_HEADER_BYTES;
  for (const part of binary) {
    bytes.set(part, offset);
    offset += alignTo4(part.length);
  }
  return bytes;
}
