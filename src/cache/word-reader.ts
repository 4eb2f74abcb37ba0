import { alignTo4 } from "../format/glb.js";

/**
 * Returns a function that reads consecutive arrays of 32-bit numbers from a cached payload. The first array is at
 * `start`, rounded up to a multiple of 4.
 */
export function wordReader(payload: Uint8Array, start: number) {
  let offset = payload.byteOffset + alignTo4(start);
  return <Words>(kind: new (buffer: ArrayBuffer, offset: number, length: number) => Words, length: number): Words => {
    offset += length * 4;
    return new kind(payload.buffer as ArrayBuffer, offset - length * 4, length);
  };
}
