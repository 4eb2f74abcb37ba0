/** Blender compresses a whole file with Zstandard, or before 3.0 with gzip. */

import { gunzipSync } from "node:zlib";

/** A piece of a file that was compressed by itself. */
interface Frame {
  packed: Buffer;
  plain: Buffer;
}

export const GZIP_MAGIC = "1f8b";
export const ZSTD_MAGIC = "28b52ffd";
const SEEK_TABLE_MAGIC = "b1ea928f";
const SEEK_HEADER_BYTES = 8;
const SEEK_ENTRY_BYTES = 8;
const SEEK_FOOTER_BYTES = 9;

const unpacked = new WeakMap<Buffer, { plain: Buffer; frames: Frame[] }>();

/** `earlier` is another save that has been unpacked. The frames that the two have in common are not unpacked again. */
export async function unpackBlend(bytes: Buffer, earlier?: Buffer): Promise<Buffer> {
  const magic = bytes.toString("hex", 0, 4);
  if (magic.startsWith(GZIP_MAGIC)) return gunzipSync(bytes);
  if (magic !== ZSTD_MAGIC) return bytes;
  const { decompress } = await import("fzstd");
  const done = unpacked.get(bytes);
  if (done) return done.plain;

  const known = (earlier && unpacked.get(earlier)?.frames) ?? [];
  const packedFrames = framesOf(bytes);
  const pieces = packedFrames.map(
    (packed) => known.find((frame) => frame.packed.equals(packed))?.plain ?? decompress(packed),
  );
  const plain = Buffer.concat(pieces);
  let end = 0;
  const frames = packedFrames.map((packed, index) => {
    end += pieces[index].length;
    return { packed, plain: plain.subarray(end - pieces[index].length, end) };
  });
  unpacked.set(bytes, { plain, frames });
  return plain;
}

/** Blender ends a Zstandard file with a table of its frames' sizes. */
export function hasSeekTable(bytes: Buffer): boolean {
  return bytes.toString("hex", bytes.length - 4) === SEEK_TABLE_MAGIC;
}

/** A file whose seek table is absent, or does not account for all its bytes, is taken as one piece. */
function framesOf(bytes: Buffer): Buffer[] {
  if (!hasSeekTable(bytes) || bytes.length < SEEK_FOOTER_BYTES) return [bytes];
  const footer = bytes.length - SEEK_FOOTER_BYTES;
  const entries = footer - bytes.readUInt32LE(footer) * SEEK_ENTRY_BYTES;
  if (entries < 0) return [bytes];
  const frames: Buffer[] = [];
  let end = 0;
  for (let at = entries; at < footer; at += SEEK_ENTRY_BYTES) {
    frames.push(bytes.subarray(end, end + bytes.readUInt32LE(at)));
    end += bytes.readUInt32LE(at);
  }
  return end === entries - SEEK_HEADER_BYTES ? frames : [bytes];
}
