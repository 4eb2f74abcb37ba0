/**
 * Tells Clipwright's files from other people's by their content.
 *
 * The manifest cannot decide this. It may be lost or older than the files, and anyone may overwrite a listed file.
 */

import { lstat, open, readFile } from "node:fs/promises";
import { basename, extname } from "node:path";
import { type ClipwrightError, failure, systemCode, writeFailure } from "../../diagnostics/failure.js";

/**
 * `foreign` is a model or a document that another program wrote. `unknown` is anything else, such as what a failing
 * disk leaves. An empty file counts as `ours`, since it holds nothing to lose. Renaming cannot replace a `folder`.
 */
export type Owner = "absent" | "ours" | "foreign" | "unknown" | "folder";

// The marks are near the start of each file, so a large one need not be read.
const HEAD_BYTES = 4096;

/** The marks that every release has written into each kind of file, by suffix. They must never stop matching. */
const MARKS = new Map([
  [".glb", /^glTF.{16}\{"asset":\{"generator":"Clipwright"/s],
  [".json", /"formatVersion":\s*\d+,\s*"id":.*"fps":.*"values":/s],
  // Blender's exporter writes the current year, and Clipwright always writes 1970.
  [".fbx", /^Kaydara FBX Binary.*YearI\xb2\p{Cc}\0\0.*Blender \(stable FBX IO\)/su],
]);
const OTHER_FORMATS = /^(glTF.{12}JSON.{64}|Kaydara FBX Binary.{512}|; FBX|\W*"(?!formatVersion)[^"\n]+"\s*:)/s;

/** Pass `mark` for a file that belongs to no character, such as a report. Throws if the file cannot be read. */
export async function ownerOf(path: string, mark = MARKS.get(extname(path))): Promise<Owner> {
  try {
    const stats = await lstat(path);
    if (stats.isDirectory()) return "folder";
    if (!stats.isFile() && !stats.isSymbolicLink()) return "foreign";
    const head = await headOf(path);
    if (/^\0*$/.test(head) || mark?.test(head)) return "ours";
    return OTHER_FORMATS.test(head) || (extname(path) === ".json" && (await holdsData(path))) ? "foreign" : "unknown";
  } catch (thrown) {
    if (!["ENOENT", "ENOTDIR"].includes(systemCode(thrown) ?? "")) throw writeFailure(thrown, path);
    // A broken symbolic link still belongs to someone.
    return (await lstat(path).catch(() => undefined))?.isSymbolicLink() ? "foreign" : "absent";
  }
}

/** For a file that has a fixed name and is in no manifest. `flag` is the command-line flag that chooses its folder. */
export async function assertOurs(path: string, mark: RegExp, flag: string): Promise<void> {
  if (!["absent", "ours"].includes(await ownerOf(path, mark))) throw foreignFile(path, flag);
}

export function foreignFile(path: string, flag = "--out"): ClipwrightError {
  const message = `${path} was not written by Clipwright, and would be overwritten.`;
  return failure(
    "usage",
    "foreign-file",
    message,
    `Move or delete ${basename(path)}, or give another folder to ${flag}.`,
  );
}

export function folderInTheWay(path: string): ClipwrightError {
  const message = `Could not write to ${path}: a folder has that name.`;
  return failure("machine", "not-writable", message, "Move or delete that folder, then build again.");
}

/** The start of the file, as text with one character for each byte. */
async function headOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    return buffer.toString("latin1", 0, bytesRead);
  } finally {
    await file.close();
  }
}

async function holdsData(path: string): Promise<boolean> {
  return Object.keys(jsonOrNothing(new TextDecoder().decode(await readFile(path))) ?? {}).length > 0;
}

export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
