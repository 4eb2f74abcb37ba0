/** The paths that a .blend file stores, and where they lead. */

import { isAbsolute, resolve } from "node:path";
import { BlendBlocks } from "./blend-blocks.js";

export interface StoredPath {
  text: string;
  /** `at` is the path's byte offset in the unpacked file, and `room` is how many bytes the path may take there. */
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
 * Resolves a stored path. A relative path may start from any of `folders`, and `steps` is the rest of that path.
 * A path that is neither absolute nor starts with "//" gives no result, since Blender would resolve it against
 * whichever folder it was started in.
 */
export function placesOf(stored: string, folders: readonly string[], steps = stored.slice(2)): string[] {
  if (!stored.startsWith("//")) return isAbsolute(stored) ? [resolve(stored)] : [];
  return [...new Set(folders.map((folder) => resolve(folder, steps.replaceAll("\\", "/"))))];
}
