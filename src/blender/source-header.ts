/** Checks the start and the end of a source, so that a wrong or cut-off file is refused before any Blender starts. */

import { type Header, readBlendHeader } from "./blend-header.js";
import type { Importing } from "./jobs.js";

export type OpenedFormat = "blend" | Exclude<Importing["format"], "gltf">;

export const EXPORT_AGAIN = "Export or download it again, or restore it from version control.";

/** No Blender saved an imported file, so any may open it. */
const FOR_ANY_BLENDER: Header = { release: 0 };
const CUT_OFF: Header = { problem: "The file is cut off before its end.", fix: EXPORT_AGAIN };

const FBX_MAGIC = "Kaydara FBX Binary  \0\x1a\0";
const FBX_HEADER_BYTES = FBX_MAGIC.length + 4;
const OLDEST_FBX = 7100;
const FIRST_64_BIT_FBX = 7500;
// Enough for the comments and the header of a text file.
const TEXT_START_BYTES = 8192;

export async function readSourceHeader(bytes: Buffer, format: OpenedFormat): Promise<Header> {
  if (bytes.toString("latin1", 0, 40).startsWith("version https://git-lfs"))
    return { problem: "This is a Git LFS pointer, not the file itself.", fix: 'Run "git lfs pull".' };
  if (format === "blend") return readBlendHeader(bytes);
  if (bytes.length === 0) return { problem: "The file is empty.", fix: EXPORT_AGAIN };
  return format === "fbx" ? readFbxHeader(bytes) : readBvhHeader(bytes);
}

function readBvhHeader(bytes: Buffer): Header {
  return /^\W*HIERARCHY/i.test(startOf(bytes)) ? FOR_ANY_BLENDER : foreign("a BVH");
}

function readFbxHeader(bytes: Buffer): Header {
  if (!FBX_MAGIC.startsWith(bytes.toString("latin1", 0, FBX_MAGIC.length))) {
    const version = /^\s*FBXVersion:\s*(\d+)/m.exec(startOf(bytes))?.[1];
    return version ? (tooOld(Number(version)) ?? FOR_ANY_BLENDER) : foreign("an FBX");
  }
  if (bytes.length < FBX_HEADER_BYTES) return CUT_OFF;
  const version = bytes.readUInt32LE(FBX_MAGIC.length);
  return tooOld(version) ?? (hasLastRecord(bytes, version) ? FOR_ANY_BLENDER : CUT_OFF);
}

/** Each record starts with the offset of the next, and the last has 0 there. */
function hasLastRecord(bytes: Buffer, version: number): boolean {
  const size = version < FIRST_64_BIT_FBX ? 4 : 8;
  for (let at = FBX_HEADER_BYTES; at + size <= bytes.length; ) {
    const next = size === 4 ? bytes.readUInt32LE(at) : Number(bytes.readBigUInt64LE(at));
    if (next <= at) return next === 0 && at > FBX_HEADER_BYTES;
    at = next;
  }
  return false;
}

function tooOld(version: number): Header | undefined {
  if (version >= OLDEST_FBX) return undefined;
  return {
    problem: `This is FBX ${(version / 1000).toFixed(1)}, and only 7.1 and later can be read.`,
    fix: "Export it as FBX 2011 or later. Blender 5 can import it and export it again.",
  };
}

function foreign(kind: string): Header {
  return {
    problem: `This is not ${kind} file.`,
    fix: `Export it as ${kind} file, or rename it so that it is not taken for one.`,
  };
}

/** Without its zero bytes, UTF-16 reads as ASCII. */
function startOf(bytes: Buffer): string {
  return bytes.toString("latin1", 0, TEXT_START_BYTES).replaceAll("\0", "");
}
