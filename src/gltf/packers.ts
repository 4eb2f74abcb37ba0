import type { MeshoptEncoder } from "meshoptimizer/encoder";
import type { Packer, Storage, Track } from "../clip/track.js";

export const PROFILES = ["standard", "compact"] as const;
export type Profile = (typeof PROFILES)[number];
export type Encoder = typeof MeshoptEncoder;

type Candidate = Pick<Track, "storage" | "bytes">;

const SNORM16 = 32767;

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** Core glTF: floats, and 16-bit rotations. */
const standardPacker: Packer = {
  *candidates(path, values) {
    if (path === "rotation") yield snorm16(values);
  },
  unpack: unpackPlain,
  compressionRatio: 1,
  paysPerBit: false,
};

/** Uses meshopt's filters, each with as few bits as the precision allows, because unused bits compress away. */
async function compactPacker(): Promise<Packer> {
  const { MeshoptEncoder: encoder, MeshoptDecoder: decoder } = await loadMeshopt();

  // The filter is undone by the decoder that games use, so that the measured values are the values that games get.
  const unfilterQuaternions = (bytes: Uint8Array): Float32Array => {
    const count = bytes.length / 8;
    const out = new Uint8Array(bytes.length);
    decoder.decodeGltfBuffer(
      out,
      count,
      8,
      encoder.encodeGltfBuffer(bytes, count, 8, "ATTRIBUTES"),
      "ATTRIBUTES",
      "QUATERNION",
    );
    return unpackPlain("snorm16", out);
  };

  return {
    *candidates(path, values, precision) {
      if (!(precision > 0)) return;
      if (path === "rotation") {
        // Three components of at most √½ are each rounded, and the fourth is worked out from them.
        const fewest = Math.max(6, Math.floor(Math.log2(1 / precision)));
        // The filter may negate some keys and not others, which is harmless because glTF blends the short way round.
        for (let bits = fewest; bits <= Math.min(16, fewest + 3); bits++)
          yield { storage: "quaternion", bytes: encoder.encodeFilterQuat(values, values.length / 4, 8, bits) };
        yield snorm16(values);
      }
      const coarsest = Math.floor(Math.log2(precision)) + 1;
      for (const exponent of [coarsest, coarsest - 1, coarsest - 2]) yield* exponential(values, exponent);
    },
    unpack: (storage, bytes) => (storage === "quaternion" ? unfilterQuaternions(bytes) : unpackPlain(storage, bytes)),
    compressionRatio: 0.45,
    paysPerBit: true,
  };
}

export async function packerFor(profile: Profile): Promise<Packer> {
  return profile === "compact" ? compactPacker() : standardPacker;
}

/** Only the compact profile has an encoder. */
export async function encoderFor(profile: Profile): Promise<Encoder | undefined> {
  return profile === "compact" ? (await loadMeshopt()).MeshoptEncoder : undefined;
}

export async function loadMeshopt() {
  const [{ MeshoptEncoder }, { MeshoptDecoder }] = await Promise.all([
    import("meshoptimizer/encoder"),
    import("meshoptimizer/decoder"),
  ]);
  await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
  return { MeshoptEncoder, MeshoptDecoder };
}

function snorm16(values: Float32Array): Candidate {
  const shorts = new Int16Array(values.length);
  for (let index = 0; index < values.length; index++) shorts[index] = Math.round(values[index] * SNORM16);
  return { storage: "snorm16", bytes: bytesOf(shorts) };
}

/**
 * Stores each value as a 24-bit multiple of 2^exponent, with the exponent in the top byte. Yields nothing if any value
 * does not fit.
 */
export function* exponential(values: Float32Array, exponent: number): Iterable<Candidate> {
  const words = new Int32Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const mantissa = Math.round(values[index] / 2 ** exponent);
    if (Math.abs(mantissa) >= 2 ** 23 || Math.abs(exponent) > 100) return;
    words[index] = (exponent << 24) | (mantissa & 0xffffff);
  }
  yield { storage: "exponential", bytes: bytesOf(words) };
}

function unpackPlain(storage: Storage, bytes: Uint8Array): Float32Array {
  const { buffer } = new Uint8Array(bytes);
  if (storage === "float") return new Float32Array(buffer);
  const stored = storage === "snorm16" ? new Int16Array(buffer) : new Int32Array(buffer);
  const values = new Float32Array(stored.length);
  for (let index = 0; index < stored.length; index++) {
    const word = stored[index];
    values[index] = storage === "snorm16" ? word / SNORM16 : ((word << 8) >> 8) * 2 ** (word >> 24);
  }
  return values;
}
