import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti } from "jiti";
import { digestOf } from "../cache/digest.js";
import { failure } from "../diagnostics/failure.js";
import { escapeRegExp } from "../spec/wildcards.js";
import * as configApi from "./config-api.js";

const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const RELATIVE_IMPORT = /(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"']*)["']/g;

async function newLoader(path: string): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  // The config gets this very copy of Clipwright, even where the project has none installed.
  return createJiti(path, { moduleCache: false, tryNative: false, virtualModules: { clipwright: configApi } });
}

/** The config and the project's own files that it imports, however deeply. It works on a broken config too. */
export async function configFiles(path: string): Promise<string[]> {
  const loader = await newLoader(path);
  const files = new Set([path]);
  for (const file of files) {
    for (const [, specifier] of readText(file).matchAll(RELATIVE_IMPORT)) {
      const parentURL = pathToFileURL(file);
      const found = loader.esmResolve(specifier, { parentURL, try: true });
      files.add(fileURLToPath(found ?? new URL(specifier, parentURL)));
    }
  }
  return [...files];
}

/** Covers the config, its own imports, and through the lock file the packages that it imports. */
export async function digestOfConfig(path: string): Promise<string> {
  const locks = LOCK_FILES.map((name) => join(dirname(path), name));
  return digestOf([...(await configFiles(path)), ...locks].map(readText));
}

/** Runs the config afresh, with all that it imports. `nameOf` gives the name to show for a file. */
export async function importConfig(path: string, nameOf: (path: string) => string): Promise<unknown> {
  const files = await configFiles(path);
  const { cache } = createRequire(path);
  for (const file of files) delete cache[file];
  const loader = await newLoader(path);
  let module: unknown;
  try {
    module = await load(loader, path);
  } catch (thrown) {
    const text = thrown instanceof Error ? `${thrown.message}\n${thrown.stack}` : String(thrown);
    const places = files.flatMap((file) => {
      const match = new RegExp(`${escapeRegExp(file).replace(/\\\\/g, "[\\\\/]")}:(\\d+)`).exec(text);
      return match ? [{ file, line: Number(match[1]), index: match.index }] : [];
    });
    const [place] = places.sort((a, b) => a.index - b.index);
    const cause = text.split("\n")[0].trim().replace(/\.$/, "");
    throw failure("usage", "bad-config", `The config could not be loaded: ${cause}.`, "Correct it and run again.", {
      file: nameOf(place?.file ?? path),
      line: place?.line,
    });
  }
  if (typeof module !== "object" || module === null) return module;
  if ("default" in module) return module.default;
  if (/\bmodule\.exports\b/.test(readText(path))) return module;
  const fix = "Write it as: export default defineConfig({ … });";
  throw failure("usage", "bad-config", "The config has no default export.", fix, { file: nameOf(path) });
}

async function load(loader: Jiti, path: string): Promise<unknown> {
  try {
    // Loading synchronously keeps imported modules out of Node's own cache, which can never be cleared.
    return loader(path);
  } catch (thrown) {
    // A top-level await is a syntax error there, worded in many ways.
    if (thrown instanceof Error && thrown.name === "SyntaxError") return loader.import(path);
    throw thrown;
  }
}

/** Code has no map from values to lines, so this looks for each key of the path after the one before. */
export function lineOfPath(path: string, keys: readonly PropertyKey[]): number {
  // Comments are blanked, keeping their line breaks.
  const text = readText(path).replace(/\/\*[\s\S]*?\*\/|(?<![:"'])\/\/.*/g, (comment) => comment.replace(/./g, " "));
  let offset = Math.max(0, text.search(/export\s+default|module\.exports/));
  for (const key of keys.filter((step) => typeof step === "string")) {
    const pattern = new RegExp(`(?<![\\w$])["']?${escapeRegExp(key)}["']?\\s*[:,}]`);
    const ahead = text.slice(offset).search(pattern);
    const anywhere = text.search(pattern);
    offset = ahead >= 0 ? offset + ahead : anywhere >= 0 ? anywhere : offset;
  }
  return text.slice(0, offset).split("\n").length;
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
