/**
 * One change in its staging folder, and the steps that apply or undo it. Any step may be killed and run again.
 *
 * The folder holds the new files as `0`, `1` and so on. Before `0` is renamed into place, the file that it replaces is
 * kept as `0.old`, or `0.none` notes that there was no file. Renaming the journal to `undo.json` reverses the change.
 *
 * Each step fails with ENOENT once another process has taken the folder.
 */

import { existsSync } from "node:fs";
import { access, copyFile, link, mkdir, readFile, realpath, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { renameWithRetries } from "../../cache/rename.js";
import { isInside } from "../../config/paths.js";
import { ClipwrightError, systemCode, writeFailure } from "../../diagnostics/failure.js";
import { filesOf, MANIFEST_NAME } from "../../format/manifest.js";
import { OutputFolder } from "./output-folder.js";
import { folderInTheWay, foreignFile, jsonOrNothing, ownerOf } from "./ownership.js";
import { parseManifest } from "./read-manifest.js";

/** Paths are relative to `out`. */
export interface Change {
  /** The files, in the order in which they must appear. Bytes that a function gives are fetched one file at a time. */
  write: { path: string; bytes: Uint8Array | string | (() => Promise<Uint8Array>) }[];
  remove: string[];
}

/** One file could not be replaced, so no file was replaced. `path` is relative to `out`. */
export class BlockedFile extends ClipwrightError {
  constructor(
    readonly path: string,
    { fault, diagnostics }: ClipwrightError,
  ) {
    super(fault, diagnostics);
  }
}

const journalSchema = z.object({ write: z.array(z.string()), remove: z.array(z.string()) });
type Journal = z.infer<typeof journalSchema>;

export const JOURNAL = "journal.json";
const UNDO = "undo.json";

export async function makeChange(out: string, folder: string, change: Change): Promise<void> {
  const journal = await stage(folder, change).catch(async (thrown) => {
    await discard(folder);
    throw thrown;
  });
  await finish(out, folder, journal);
}

/**
 * Finishes another process's change. If that fails, it undoes the change and returns the paths that were to be written.
 */
export async function resumeChange(out: string, folder: string): Promise<string[]> {
  const undoing = await readJournal(join(folder, UNDO));
  if (undoing) {
    await undo(out, folder, undoing);
    return undoing.write;
  }
  const journal = (await readJournal(join(folder, JOURNAL))) ?? { write: [], remove: [] };
  try {
    await finish(out, folder, journal, true);
    return [];
  } catch (thrown) {
    if (thrown instanceof BlockedFile) return journal.write;
    throw thrown;
  }
}

/** The journal is removed first, so that a folder that a locked file keeps in place is never mistaken for a change. */
export async function discard(folder: string): Promise<void> {
  for (const path of [join(folder, JOURNAL), join(folder, UNDO), folder].filter(existsSync))
    await rm(path, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
}

async function readJournal(path: string): Promise<Journal | undefined> {
  return journalSchema.safeParse(jsonOrNothing(await readFile(path, "utf8").catch(() => ""))).data;
}

async function stage(folder: string, { write, remove }: Change): Promise<Journal> {
  const journal = { write: write.map(({ path }) => path), remove };
  if (write.length + remove.length === 0) return journal;
  for (const [index, { bytes }] of write.entries())
    await writeFile(join(folder, String(index)), typeof bytes === "function" ? await bytes() : bytes);
  await writeFile(join(folder, "draft"), JSON.stringify(journal));
  await renameWithRetries(join(folder, "draft"), join(folder, JOURNAL));
  return journal;
}

/** If `isResumed`, the change was decided a while ago, and someone may since have put their own files in its way. */
async function finish(out: string, folder: string, journal: Journal, isResumed = false): Promise<void> {
  for (const [index, path] of journal.write.entries()) {
    const [staged, target] = [join(folder, String(index)), resolve(out, path)];
    if (!existsSync(staged) || !isWithin(out, path)) continue;
    try {
      if (isResumed) await assertStillOurs(target, path);
      await mkdir(dirname(target), { recursive: true });
      await keepReplaced(target, staged);
      await renameWithRetries(staged, target);
    } catch (thrown) {
      await renameWithRetries(join(folder, JOURNAL), join(folder, UNDO));
      await undo(out, folder, journal);
      const cause = writeFailure(thrown, target);
      throw cause instanceof ClipwrightError ? new BlockedFile(path, cause) : cause;
    }
  }
  const isDone = await removeReplaced(out, folder, journal, isResumed);
  await access(folder);
  // If a file cannot be removed yet, the journal stays, so that the next change tries again.
  if (isDone) await discard(folder);
}

/** Removes the files that the change replaced. Returns whether all of them are gone. */
async function removeReplaced(out: string, folder: string, journal: Journal, isResumed: boolean): Promise<boolean> {
  const paths = journal.remove.filter((path) => isWithin(out, path));
  if (paths.length === 0) return true;
  // On a disk that ignores case, a name that is to be removed can lead to a file that is still in use.
  const realPathOf = (path: string): Promise<string> => realpath(resolve(out, path)).catch(() => resolve(out, path));
  const inUse = new Set(await Promise.all((isResumed ? await listedPaths(out) : journal.write).map(realPathOf)));
  let isDone = true;
  for (const path of paths) {
    if (inUse.has(await realPathOf(path))) continue;
    if (isResumed && !["ours", "absent"].includes(await ownerOf(resolve(out, path)).catch(() => "unknown"))) continue;
    await access(folder);
    if (!(await removeFile(out, path))) isDone = false;
  }
  return isDone;
}

async function listedPaths(out: string): Promise<string[]> {
  const entries = await new OutputFolder(out).entries();
  return [...entries.values()].flatMap(filesOf).map(({ path }) => path);
}

async function assertStillOurs(target: string, path: string): Promise<void> {
  if (path !== MANIFEST_NAME) {
    if ((await ownerOf(target)) === "foreign") throw foreignFile(target);
  } else if (existsSync(target)) await parseManifest(target, await readFile(target));
}

/** Keeps a backup of the target. The target stays in place meanwhile, so that a game never finds it missing. */
async function keepReplaced(target: string, staged: string): Promise<void> {
  if (existsSync(`${staged}.old`)) return;
  try {
    // Some disks have no hard links.
    await link(target, `${staged}.old`).catch(async () => {
      await copyFile(target, `${staged}.part`);
      await renameWithRetries(`${staged}.part`, `${staged}.old`);
    });
  } catch (thrown) {
    if (systemCode(thrown) === "ENOENT") return writeFile(`${staged}.none`, "");
    throw (await ownerOf(target)) === "folder" ? folderInTheWay(target) : thrown;
  }
}

/** A file that cannot be put back is left for the next build, which finds that it does not match the manifest. */
async function undo(out: string, folder: string, { write }: Journal): Promise<void> {
  for (const [index, path] of [...write.entries()].reverse()) {
    const [staged, target] = [join(folder, String(index)), resolve(out, path)];
    if (existsSync(staged) || !isWithin(out, path)) continue;
    if (path !== MANIFEST_NAME && (await ownerOf(target).catch(() => "foreign")) === "foreign") continue;
    if (existsSync(`${staged}.old`)) await renameWithRetries(`${staged}.old`, target).catch(() => {});
    else if (existsSync(`${staged}.none`)) await removeFile(out, path);
  }
  await access(folder);
  await discard(folder);
}

/** Returns whether the file is gone. */
async function removeFile(out: string, path: string): Promise<boolean> {
  const target = resolve(out, path);
  await rm(target, { force: true, maxRetries: 5 }).catch(() => {});
  // This fails, as it should, if the folder holds anything else.
  if (dirname(target) !== out) await rmdir(dirname(target)).catch(() => {});
  return !existsSync(target);
}

/** Checks that a path stays inside `out`, since anyone may have edited the journal or the manifest. */
function isWithin(out: string, path: string): boolean {
  return isInside(out, resolve(out, path)) && resolve(out, path) !== out;
}
