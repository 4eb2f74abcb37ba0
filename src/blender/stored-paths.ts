/** The paths that a .blend file stores, and where they lead. */

import { isAbsolute, resolve } from "node:path";
import { BlendBlocks } from "./blend-file/blend-blocks.js";
import { fieldOf } from "./blend-file/blend-structures.js";

export interface StoredPath {
  text: string;
  /** `at` is the path's byte offset in the unpacked file, and `room` has the bytes that are set aside for it. */
  at: number;
  room: Buffer;
}

export interface StoredPaths {
  /** Where the file was saved. Blender reads it only when it recovers an auto-save. */
  own: StoredPath;
  libraries: StoredPath[];
}

/** Throws for a file that is damaged, or from before Blender 2.5. */
export function readStoredPaths(unpacked: Buffer): StoredPaths {
  const file = new BlendBlocks(unpacked);
  const pathsIn = (code: string, name: string): StoredPath[] =>
    file.sections
      .filter((section) => section.code === code)
      .map((section) => {
        const block = file.headOf(section);
        const { offset, size } = fieldOf(block.structure, name);
        const at = block.start + offset;
        return { text: file.text(block, name), at, room: Buffer.from(unpacked.subarray(at, at + size)) };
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
