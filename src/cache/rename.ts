import { randomUUID } from "node:crypto";
import { chmod, lstat, mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import pRetry from "p-retry";
import { systemCode, writeFailure } from "../diagnostics/failure.js";

const BRIEFLY_LOCKED = ["EPERM", "EBUSY", "EACCES"];
// The pauses double, and come to two and a half seconds in all.
const RETRIES = { retries: 8, minTimeout: 10 };

/** Retries because on Windows a virus scanner, or a game that is reading the file, can lock it for a moment. */
export function renameWithRetries(from: string, to: string, attempt = rename): Promise<void> {
  return pRetry(() => attempt(from, to), {
    ...RETRIES,
    shouldRetry: ({ error }) => BRIEFLY_LOCKED.includes(systemCode(error) ?? ""),
  });
}

/** A write that fails or is killed leaves the file as it was, and a reader never finds it half written. */
export async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  // The user made any symbolic link on purpose, so keep the link and replace the file that it points to.
  const isLink = (await lstat(path).catch(() => undefined))?.isSymbolicLink();
  const target = isLink ? await realpath(path).catch((thrown) => Promise.reject(writeFailure(thrown, path))) : path;
  const draft = join(dirname(target), `.${basename(target)}.${randomUUID()}.tmp`);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, content);
    // The file keeps its permissions, if it is there and its drive has any.
    await stat(target)
      .then(({ mode }) => chmod(draft, mode))
      .catch(() => {});
    await renameWithRetries(draft, target);
  } catch (thrown) {
    await rm(draft, { force: true }).catch(() => {});
    throw writeFailure(thrown, path);
  }
}
