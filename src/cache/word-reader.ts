import { alignTo4 } from "../format/glb.js";

/** Reads one array of 32-bit numbers after another from a cached payload, from the first aligned byte after `start`. */
export function wordReader(payload: Uint8Array, start: number) {
  let offset = payload.byteOffset + alignTo4(start);
  return <Words>(kind: new (buffer: ArrayBuffer, offset: number, length: number) => Words, length: number): Words => {
    offset += length * 4;
    return new kind(payload.buffer as ArrayBuffer, offset - length * 4, length);
  };
}
