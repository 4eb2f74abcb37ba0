import { statSync } from "node:fs";

// On a file system with coarse times, a file this fresh could be written again and keep the same time stamp.
export const FRESH_MS = 3000;

/** A stamp tells two saves of a file apart without reading the file. It is empty if the path is not a file. */
export function stampOf(path: string): { stamp: string; fresh: boolean } {
  try {
    const stat = statSync(path, { bigint: true });
    const stamp = stat.isFile() ? `${stat.size} ${stat.mtimeNs} ${stat.ctimeNs} ${stat.ino}` : "";
    return { stamp, fresh: Date.now() - Number(stat.ctimeMs) < FRESH_MS };
  } catch {
    return { stamp: "", fresh: false };
  }
}

export function stampsOf(paths: readonly string[]): string {
  return paths.map((path) => `${path} ${stampOf(path).stamp}`).join("\0");
}
