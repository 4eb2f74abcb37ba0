/**
 * Changes several files of `out` so that a crash at any moment loses nothing.
 *
 * Files are written to a staging folder, then a journal of the renames. Once the journal is there,
 * the change counts as made, and whoever next takes the lock finishes it. The manifest is renamed last.
 */

import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { renameWithRetries } from "../../cache/rename.js";
import { isInside } from "../../config/project.js";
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
// A holder renews its lock twice in this time, so an older one is a dead process's.
const LOCK_STALE_MS = 4000;
const LOCK_RETRIES = { retries: 1200, factor: 1, minTimeout: 50 };

/** Whether a process is publishing, or died while it was. */
export function isInterrupted(out: string): boolean {
  return existsSync(join(out, STAGING)) || existsSync(join(out, LOCK));
}

/** `decide` runs under the lock, after any unfinished change has been finished. */
export async function transact(out: string, decide: () => Promise<Change>): Promise<void> {
  const { lock } = await import("proper-lockfile");
  try {
    await mkdir(out, { recursive: true });
    const options = { lockfilePath: join(out, LOCK), stale: LOCK_STALE_MS, onCompromised: () => {} };
    // Only a held lock is worth waiting for. A read-only folder fails at once.
    const release = await lock(out, options).catch((thrown) => {
      if (systemCode(thrown) !== "ELOCKED") throw thrown;
      return lock(out, { ...options, retries: LOCK_RETRIES });
    });
    try {
      await finish(out);
      await stage(out, await decide());
      await finish(out);
    } finally {
      await release().catch(() => {});
    }
  } catch (thrown) {
    if (systemCode(thrown) === "ELOCKED")
      throw failure(
        "machine",
        "not-writable",
        `Another build has held ${out} for a minute.`,
        "Stop it, then build again.",
      );
    throw writeFailure(thrown, out);
  }
}

async function stage(out: string, { write, remove }: Change): Promise<void> {
  if (write.length + remove.length === 0) return;
  const staging = join(out, STAGING);
  try {
    await mkdir(staging);
    for (const [index, { bytes }] of write.entries())
      await writeFile(join(staging, String(index)), typeof bytes === "function" ? await bytes() : bytes);
    for (const { path } of write) await mkdir(dirname(join(out, path)), { recursive: true });
    const journal: Journal = { write: write.map(({ path }) => path), remove };
    await writeFile(join(staging, "draft"), JSON.stringify(journal));
    await renameWithRetries(join(staging, "draft"), join(staging, JOURNAL));
  } catch (thrown) {
    await rm(staging, { recursive: true, force: true }).catch(() => {});
    throw thrown;
  }
}

async function finish(out: string): Promise<void> {
  const staging = join(out, STAGING);
  if (!existsSync(staging)) return;
  const { write, remove }: Journal = await readFile(join(staging, JOURNAL), "utf8")
    .then(JSON.parse)
    .catch(() => ({ write: [], remove: [] }));
  // The journal and the manifest are files that anyone may have edited.
  const isOurs = (path: string): boolean => isInside(out, resolve(out, path)) && resolve(out, path) !== out;
  for (const [index, path] of write.entries()) {
    const staged = join(staging, String(index));
    if (!existsSync(staged) || !isOurs(path)) continue;
    await mkdir(dirname(resolve(out, path)), { recursive: true });
    await renameWithRetries(staged, resolve(out, path));
  }
  // Where case does not count, a name that is to go can lead to a file that has just been written.
  const realPathOf = (path: string): Promise<string> => realpath(resolve(out, path)).catch(() => resolve(out, path));
  const written = new Set(remove.length > 0 ? await Promise.all(write.map(realPathOf)) : []);
  for (const path of remove.filter(isOurs).map((item) => resolve(out, item))) {
    if (written.has(await realPathOf(path))) continue;
    await rm(path, { force: true, maxRetries: 5 }).catch(() => {});
    // This fails, as it should, if the folder holds anything else.
    if (dirname(path) !== out) await rmdir(dirname(path)).catch(() => {});
  }
  await rm(staging, { recursive: true, force: true, maxRetries: 5 });
}
