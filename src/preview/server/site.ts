/** The files of the preview. Only what is listed here can be served or exported. */

import { readdirSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isInside } from "../../config/paths.js";
import { gameFilesOf, MANIFEST_NAME } from "../../format/manifest.js";
import { OutputFolder } from "../../output/publish/output-folder.js";
import { inPackage } from "../../package/in-package.js";

const PAGE_FOLDER = inPackage("dist/preview/page");

export const PAGE_NAME = "index.html";
export const SCRIPT_NAME = "clipwright-preview.js";

/** Each of the page's files by its name. */
export function pageFiles(): Map<string, string> {
  return new Map(readdirSync(PAGE_FOLDER).map((name) => [name, join(PAGE_FOLDER, name)]));
}

/**
 * The real path of a file in `out`, but only for the manifest and the files that it lists. `out` may hold other files
 * too.
 */
export async function publishedFile(out: string, path: string): Promise<string | undefined> {
  const entries = path === MANIFEST_NAME ? undefined : [...(await new OutputFolder(out).entries()).values()];
  if (entries && !entries.flatMap(gameFilesOf).some((file) => file.path === path)) return undefined;
  try {
    const [folder, file] = await Promise.all([realpath(out), realpath(resolve(out, path))]);
    return isInside(folder, file) ? file : undefined;
  } catch {
    return undefined;
  }
}
