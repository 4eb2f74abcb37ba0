import { randomUUID } from "node:crypto";
import { lstat, mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { systemCode, writeFailure } from "../diagnostics/failure.js";

const BRIEFLY_LOCKED = ["EPERM", "EBUSY", "EACCES"];
const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** On Windows a virus scanner, or a game that is reading, holds a file for a moment. */
export async function renameWithRetries(from: string, to: string, attempt = rename): Promise<void> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt(from, to);
    } catch (thrown) {
      if (!BRIEFLY_LOCKED.includes(systemCode(thrown) ?? "")) throw thrown;
      await setTimeout(pause);
    }
  }
  await attempt(from, to);
}

/** A write that fails or is killed leaves the file as it was, and a reader never finds it half written. */
export async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  // A link is someone's own, so the file that it leads to is the one to replace.
  const isLink = (await lstat(path).catch(() => undefined))?.isSymbolicLink();
  const target = isLink ? await realpath(path).catch((thrown) => Promise.reject(writeFailure(thrown, path))) : path;
  const draft = join(dirname(target), `.${basename(target)}.${randomUUID()}.tmp`);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, content);
    await renameWithRetries(draft, target);
  } catch (thrown) {
    await rm(draft, { force: true }).catch(() => {});
    throw writeFailure(thrown, path);
  }
}
