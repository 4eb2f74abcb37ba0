/**
 * Changes several files of `out` so that a crash at any moment loses nothing.
 *
 * The files are written to a staging folder, and then a journal of the renames is written there. Once the journal
 * exists, the change counts as made, and the next process to take the lock finishes it. The manifest is renamed last.
 * If one file cannot be replaced, the files before it are put back.
 *
 * A process that has only stalled loses its lock, just as a dead process does. So each change has its own staging
 * folder, which the next holder of the lock takes away by renaming it. The stalled process then finds its folder gone,
 * and starts again.
 */

import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import pRetry from "p-retry";
import { renameWithRetries } from "../../cache/rename.js";
import { failure, systemCode, writeFailure } from "../../diagnostics/failure.js";
import { type Change, discard, JOURNAL, makeChange, resumeChange } from "./journal.js";

const STAGING = ".staging";
const LOCK = ".lock";
const CHANGE_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
// A holder renews its lock twice in this time, so an older lock belongs to a dead or stalled process.
const LOCK_STALE_MS = 4000;
const LOCK_RETRIES = { retries: 1200, factor: 1, minTimeout: 50 };
const MOST_TRIES = 5;

/** Whether a process is publishing, or died while it was. */
export function isInterrupted(out: string): boolean {
  const staging = join(out, STAGING);
  if (existsSync(join(out, LOCK))) return true;
  return existsSync(staging) && (namesIn(staging).length === 0 || changesIn(staging).length > 0);
}

/**
 * `decide` runs under the lock, after any unfinished change has been finished. It runs again if the lock is lost.
 * If an unfinished change has to be undone, `afterUndo` runs first, with the paths that the change was to write.
 */
export async function transact(
  out: string,
  decide: () => Promise<Change>,
  afterUndo?: (paths: string[]) => Promise<Change>,
): Promise<void> {
  try {
    await pRetry(() => withLock(out, () => change(out, decide, afterUndo)), {
      retries: MOST_TRIES - 1,
      minTimeout: 0,
      shouldRetry: ({ error }) => systemCode(error) === "ENOENT",
    });
  } catch (thrown) {
    if (systemCode(thrown) !== "ELOCKED") throw writeFailure(thrown, out);
    const message = `Another build has held ${out} for a minute.`;
    throw failure("machine", "not-writable", message, "Stop it, then build again.");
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

async function change(
  out: string,
  decide: () => Promise<Change>,
  afterUndo?: (paths: string[]) => Promise<Change>,
): Promise<void> {
  const staging = join(out, STAGING);
  const own = join(staging, randomUUID());
  // This folder is made before looking for other changes, so that of two processes at least one sees the other.
  await mkdir(own, { recursive: true });
  try {
    const undone = await resumeOthers(out, own);
    const isRepair = afterUndo !== undefined && undone.length > 0;
    await makeChange(out, own, await (isRepair ? afterUndo(undone) : decide()));
    if (isRepair) await change(out, decide, afterUndo);
  } finally {
    // A folder that still has its journal is left for the next holder to finish.
    if (namesIn(own).length === 0) await discard(own);
    await rmdir(staging).catch(() => {});
  }
}

async function resumeOthers(out: string, own: string): Promise<string[]> {
  const staging = join(out, STAGING);
  const undone: string[] = [];
  for (const other of changesIn(staging).filter((folder) => folder !== own)) {
    const taken = join(staging, randomUUID());
    await renameWithRetries(other, taken);
    undone.push(...(await resumeChange(out, taken)));
  }
  return undone;
}

/** Lists only our own changes, since another program may use a staging folder of the same name. */
function changesIn(staging: string): string[] {
  return namesIn(staging)
    .filter((name) => CHANGE_NAME.test(name) || existsSync(join(staging, name, JOURNAL)))
    .map((name) => join(staging, name));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (thrown) {
    if (["ENOENT", "ENOTDIR"].includes(systemCode(thrown) ?? "")) return [];
    throw writeFailure(thrown, folder);
  }
}
