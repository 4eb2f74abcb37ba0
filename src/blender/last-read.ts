/** Keeps the .blend file that was read last for a moment, since a save is read for its digest and then for a worker. */

import { readFile } from "node:fs/promises";
import { stampOf } from "./file-stamp.js";

const KEEP_MS = 2000;

let last: { path: string; stamp: string; bytes: Buffer; timer: NodeJS.Timeout } | undefined;

/** `stamp` is the one that the file had both before and after it was read. */
export function noteRead(path: string, stamp: string, bytes: Buffer): void {
  clearTimeout(last?.timer);
  const forget = (): void => {
    last = undefined;
  };
  last = { path, stamp, bytes, timer: setTimeout(forget, KEEP_MS).unref() };
}

/** Returns undefined if the file cannot be read. The bytes are shared, so they must not be changed. */
export async function readAgain(path: string): Promise<Buffer | undefined> {
  if (last?.path === path && last.stamp === stampOf(path).stamp) return last.bytes;
  return readFile(path).catch(() => undefined);
}
