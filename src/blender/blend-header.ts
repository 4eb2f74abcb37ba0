import { constants, gunzipSync } from "node:zlib";
import { GZIP_MAGIC, hasSeekTable, ZSTD_MAGIC } from "./blend-file/unpack-blend.js";

/** A Blender release as a file's header counts it: 403 for 4.3. */
export type Release = number;

export type Header = { release: Release } | { problem: string; fix: string };

const RESTORE = "Restore it from version control or from its .blend1 backup.";
const HEADER = /^BLENDER(?:[_-][vV](\d{3})|\d\d-\d\dv(\d{4}))/;
const HEADER_BYTES = 17;
// The last block of a file has only a header, of at most this size.
const END_BLOCK_BYTES = 32;

export function releaseText(release: Release): string {
  return `${Math.floor(release / 100)}.${release % 100}`;
}

export function releaseOf(version: string): Release {
  const [major, minor] = version.split(".").map(Number);
  return major * 100 + minor;
}

/** Reads which Blender saved a file. Call it before any Blender opens the file, since an older Blender may crash. */
export async function readBlendHeader(bytes: Buffer): Promise<Header> {
  if (bytes.length === 0) return { problem: "The file is empty.", fix: RESTORE };
  const { start, whole } = await unwrap(bytes);
  const match = HEADER.exec(start.toString("latin1", 0, HEADER_BYTES));
  if (!whole && (match || start.length < HEADER_BYTES))
    return { problem: "The file is cut off before its end.", fix: RESTORE };
  if (!match)
    return {
      problem: "This is not a .blend file.",
      fix: "Save it from Blender, or rename it so that it is not taken for one.",
    };
  return { release: Number(match[1] ?? match[2]) };
}

async function unwrap(bytes: Buffer): Promise<{ start: Buffer; whole: boolean }> {
  const magic = bytes.toString("hex", 0, 4);
  try {
    if (magic.startsWith(GZIP_MAGIC)) {
      const plain = gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
      return { start: plain, whole: hasEndBlock(plain) };
    }
    if (magic === ZSTD_MAGIC) {
      const { Decompress } = await import("fzstd");
      // A file with no seek table is unpacked in full, to check that it has an end block.
      const seekable = hasSeekTable(bytes);
      let start = Buffer.alloc(0);
      let end = Buffer.alloc(0);
      const stream = new Decompress((chunk) => {
        if (start.length < HEADER_BYTES) start = Buffer.concat([start, chunk]);
        end = Buffer.concat([end, chunk.subarray(-END_BLOCK_BYTES)]).subarray(-END_BLOCK_BYTES);
      });
      for (let at = 0; at < bytes.length && !(seekable && start.length >= HEADER_BYTES); at += 16_384) {
        stream.push(bytes.subarray(at, at + 16_384));
      }
      return { start, whole: seekable || hasEndBlock(end) };
    }
  } catch {
    return { start: Buffer.alloc(0), whole: false };
  }
  return { start: bytes, whole: hasEndBlock(bytes) || !bytes.toString("latin1", 0, 7).startsWith("BLE") };
}

function hasEndBlock(bytes: Buffer): boolean {
  return bytes.subarray(-END_BLOCK_BYTES).includes("ENDB");
}
