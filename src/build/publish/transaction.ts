/**
 * Changes several files of `out` so that a crash at any moment loses nothing.
 *
 * Files are written to a staging folder, then a journal of the renames. Once the journal is there,
 * the change counts as made, and whoever next takes the lock finishes it. The manifest is renamed last.
 *
 * A process that only stalled loses its lock as a dead one does. So each change has a staging folder of its own, which
 * the next holder takes away by renaming it. The stalled process then finds it gone, and starts again.
 */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { access, mkdir, readdir, readFile, realpath, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { renameWithRetries } from "../../cache/rename.js";
import { isInside } from "../../config/paths.js";
import { failure, systemCode, writeFailure } from "../../diagnostics/failure.js";

/** Paths are relative to `out`. */
export interface Change {
  /** In the order in which they are to appear. Bytes given by a function are fetched one file at a time. */
  write: { path: string; bytes: Uint8Array | string | (() => Promise<Uint8Array>) }[];
  remove: string[];
}

interface Journal {
  write: string[];
  remove: string[];
}

const STAGING = ".staging";
const LOCK = ".lock";
const JOURNAL = "journal.json";
// A holder renews its lock twice in this time, so an older one is a dead or stalled process's.
const LOCK_STALE_MS = 4000;
const LOCK_RETRIES = { retries: 1200, factor: 1, minTimeout: 50 };
const MOST_TRIES = 5;

/** Whether a process is publishing, or died while it was. */
export function isInterrupted(out: string): boolean {
  return existsSync(join(out, STAGING)) || existsSync(join(out, LOCK));
}

/** `decide` runs under the lock, after any unfinished change has been finished. It runs again if the lock is lost. */
export async function transact(out: string, decide: () => Promise<Change>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await withLock(out, () => change(out, decide));
    } catch (thrown) {
      const code = systemCode(thrown);
      if (code === "ENOENT" && tries < MOST_TRIES) continue;
      if (code !== "ELOCKED") throw writeFailure(thrown, out);
      const message = `Another build has held ${out} for a minute.`;
      throw failure("machine", "not-writable", message, "Stop it, then build again.");
    }
  }
}

async function withLock(out: string, work: () => Promise<void>): Promise<void> {
  const { lock } = await import("proper-lockfile");
  await mkdir(out, { recursive: true });
  const options = { lockfilePath: join(out, LOCK), stale: LOCK_STALE_MS, onCompromised: () => {} };
  // Only a held lock is worth waiting for. A read-only folder fails at once.
  const release = await lock(out, options).catch((thrown) => {
    if (systemCode(thrown) !== "ELOCKED") throw thrown;
    return lock(out, { ...options, retries: LOCK_RETRIES });
  });
  try {
    await work();
  } finally {
    await release().catch(() => {});
  }
}

async function change(out: string, decide: () => Promise<Change>): Promise<void> {
  const staging = join(out, STAGING);
  const own = join(staging, randomUUID());
  // Made before looking for others, so that of two processes at least one sees the other.
  await mkdir(own, { recursive: true });
  try {
    const journal = await finishOthers(out, own)
      .then(async () => stage(out, own, await decide()))
      .catch(async (thrown) => {
        await discard(own).catch(() => {});
        throw thrown;
      });
    await finish(out, own, journal);
  } finally {
    await rmdir(staging).catch(() => {});
  }
}

async function finishOthers(out: string, own: string): Promise<void> {
  const staging = dirname(own);
  for (const other of (await readdir(staging)).map((name) => join(staging, name))) {
    if (other === own) continue;
    const taken = join(staging, randomUUID());
    await renameWithRetries(other, taken);
    const journal: Journal = await readFile(join(taken, JOURNAL), "utf8")
      .then(JSON.parse)
      .catch(() => ({ write: [], remove: [] }));
    await finish(out, taken, journal);
  }
}

async function stage(out: string, folder: string, { write, remove }: Change): Promise<Journal> {
  const journal = { write: write.map(({ path }) => path), remove };
  if (write.length + remove.length === 0) return journal;
  for (const [index, { bytes }] of write.entries())
    await writeFile(join(folder, String(index)), typeof bytes === "function" ? await bytes() : bytes);
  for (const { path } of write) await mkdir(dirname(join(out, path)), { recursive: true });
  await writeFile(join(folder, "draft"), JSON.stringify(journal));
  await renameWithRetries(join(folder, "draft"), join(folder, JOURNAL));
  return journal;
}

/** Fails with ENOENT once another process has taken the folder. */
async function finish(out: string, folder: string, { write, remove }: Journal): Promise<void> {
  // The journal and the manifest are files that anyone may have edited.
  const isOurs = (path: string): boolean => isInside(out, resolve(out, path)) && resolve(out, path) !== out;
  for (const [index, path] of write.entries()) {
    const staged = join(folder, String(index));
    if (!existsSync(staged) || !isOurs(path)) continue;
    await mkdir(dirname(resolve(out, path)), { recursive: true });
    await renameWithRetries(staged, resolve(out, path));
  }
  // Where case does not count, a name that is to go can lead to a file that has just been written.
  const realPathOf = (path: string): Promise<string> => realpath(resolve(out, path)).catch(() => resolve(out, path));
  const written = new Set(remove.length > 0 ? await Promise.all(write.map(realPathOf)) : []);
  for (const path of remove.filter(isOurs).map((item) => resolve(out, item))) {
    if (written.has(await realPathOf(path))) continue;
    await access(folder);
    await rm(path, { force: true, maxRetries: 5 }).catch(() => {});
    // This fails, as it should, if the folder holds anything else.
    if (dirname(path) !== out) await rmdir(dirname(path)).catch(() => {});
  }
  await access(folder);
  await discard(folder);
}

function discard(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
