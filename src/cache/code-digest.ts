import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { SCRIPTS_DIR } from "../blender/worker.js";
import { compareText } from "../diagnostics/wording.js";
import { sha256 } from "./digest.js";

const CODE_DIR = fileURLToPath(new URL("..", import.meta.url));
const CODE_FILE = /(?<!\.d)\.(js|ts|py)$/;
const PACKAGES_THAT_WRITE = [
  "@gltf-transform/core",
  "@gltf-transform/extensions",
  "fflate",
  "jpeg-js",
  "ktx-parse",
  "meshoptimizer/encoder",
  "meshoptimizer/simplifier",
  "ml-matrix",
  "pngjs",
];

let known: string | undefined;

/** A digest of Clipwright's own code, for every cache key. A version number would miss a git install or a patch. */
export function codeDigest(): string {
  if (known === undefined) {
    const { resolve } = createRequire(import.meta.url);
    const own = [CODE_DIR, SCRIPTS_DIR].flatMap(codeFilesIn);
    known = sha256(...[...own, ...PACKAGES_THAT_WRITE.map((name) => resolve(name))].map((path) => readFileSync(path)));
  }
  return known;
}

/** Sorted in the same way on every system. */
function codeFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === "preview" ? [] : codeFilesIn(path);
      return CODE_FILE.test(entry.name) ? [path] : [];
    });
}
