import { statSync } from "node:fs";

// A file this fresh could be written again without its time stamp moving, on a coarse file system.
const FRESH_MS = 3000;

/** What tells one save of a file from another without reading it. Empty for anything but a file. */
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
