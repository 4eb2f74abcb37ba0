/** Which of the files in an output folder a change may replace or remove. */

import { resolve } from "node:path";
import { ClipwrightError } from "../../diagnostics/failure.js";
import { type CharacterEntry, type FileEntry, filesOf } from "../../format/manifest.js";
import { BlockedFile } from "./journal.js";
import type { OutputFolder } from "./output-folder.js";
import { folderInTheWay, foreignFile, ownerOf } from "./ownership.js";

/** `before` is the character's entry in the manifest. Unknown content counts as damage only in a file that it lists. */
export async function assertReplaceable(output: OutputFolder, file: FileEntry, before?: CharacterEntry): Promise<void> {
  const path = resolve(output.out, file.path);
  try {
    const owner = await ownerOf(path);
    if (owner === "absent" || owner === "ours") return;
    if (owner === "folder") throw folderInTheWay(path);
    const listed = before && filesOf(before).find((item) => item.path === file.path);
    if (listed && (owner === "unknown" || (await output.read(listed)))) return;
    if (!(await output.read(file))) throw foreignFile(path);
  } catch (thrown) {
    throw thrown instanceof ClipwrightError ? new BlockedFile(file.path, thrown) : thrown;
  }
}

/** The paths of the given files, except any that someone else has overwritten. */
export async function removablePaths(output: OutputFolder, files: readonly FileEntry[]): Promise<string[]> {
  const paths = new Set<string>();
  for (const file of files) {
    const owner = await ownerOf(resolve(output.out, file.path)).catch(() => "unknown");
    if (owner === "ours" || owner === "absent" || (await output.read(file))) paths.add(file.path);
  }
  return [...paths];
}
