/** The optional packages that convert images. They are found without being loaded. */

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { failure } from "../diagnostics/failure.js";
import { list } from "../diagnostics/wording.js";
import { KTX2 } from "../format/texture-formats.js";

/** By each package's name. It is null if the package is not installed. */
export type EncoderVersions = Record<string, string | null>;

const SHARP = "sharp";
const BASIS = "ktx2-encoder";

export function encoderVersions(): EncoderVersions {
  return { [SHARP]: versionOf(SHARP), [BASIS]: versionOf(BASIS) };
}

/** The versions of the packages that read and write these formats. It throws if one is not installed. */
export function encodersFor(mimeTypes: readonly string[], versions: EncoderVersions): EncoderVersions {
  const needed = mimeTypes.includes(KTX2.mimeType) ? [SHARP, BASIS] : [SHARP];
  const absent = needed.filter((name) => !versions[name]);
  if (absent.length > 0) {
    const message = `The settings for textures need ${absent.length > 1 ? "the packages" : "the package"} ${list(absent)}.`;
    const fix = `Run this where Clipwright is installed: npm install ${absent.join(" ")}`;
    throw failure("usage", "missing-package", message, fix);
  }
  return Object.fromEntries(needed.map((name) => [name, versions[name]]));
}

/** Neither package exports its package.json. */
function versionOf(name: string): string | null {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const path = folders.map((folder) => join(folder, name, "package.json")).find(existsSync);
  return path ? JSON.parse(readFileSync(path, "utf8")).version : null;
}
