/** The paths that a .blend file stores, and where they lead. */

import { isAbsolute, resolve } from "node:path";
import { BlendBlocks } from "./blend-blocks.js";

export interface StoredPath {
  text: string;
  /** Where it is in the unpacked file, and how many bytes it may take there. */
  at: number;
  room: number;
}

export interface StoredPaths {
  /** Where the file was saved. Blender reads it only when it recovers an auto-save. */
  own: StoredPath;
  libraries: StoredPath[];
}

/** Throws for a file that is damaged, or from before Blender 2.5. */
export function readStoredPaths(unpacked: Buffer): StoredPaths {
  const file = new BlendBlocks(unpacked, ["GLOB", "LI"]);
  const pathsIn = (code: string, name: string): StoredPath[] =>
    file.blocks
      .filter((block) => block.code === code)
      .map((block) => {
        const field = file.field(block, name);
        if (!field) throw new RangeError(`A ${code} block has no ${name}.`);
        const at = block.start + field.offset;
        return { text: file.textAt(at), at, room: field.size };
      });
  const [own] = pathsIn("GLOB", "filename");
  if (!own) throw new RangeError("The file has no GLOB block.");
  return { own, libraries: pathsIn("LI", "name") };
}

/**
 * Where a stored path leads. `folders` are those that a relative path may start from, and `steps` is the way from them.
 * Blender follows a path that has no "//" and is not absolute from wherever it was started, so that leads nowhere.
 */
export function placesOf(stored: string, folders: readonly string[], steps = stored.slice(2)): string[] {
  if (!stored.startsWith("//")) return isAbsolute(stored) ? [resolve(stored)] : [];
  return [...new Set(folders.map((folder) => resolve(folder, steps.replaceAll("\\", "/"))))];
}
