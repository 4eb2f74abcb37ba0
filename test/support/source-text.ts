/** Names that the product has no list of, found in its source. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "./blender.js";

export const read = (path: string): string => readFileSync(join(REPO, path), "utf8");

export const filesIn = (folder: string, suffix: string): string[] =>
  readdirSync(join(REPO, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(suffix))
    .map((name) => join(folder, name));

const source = [...filesIn("src", ".ts"), ...filesIn("blender-scripts", ".py")].map(read).join("\n");

/** The first group of each match. */
export const inSource = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map(([, found]) => found);

export const WARNING_CODES = inSource(/\b(?:warning|note|warn)\(\s*"([a-z-]+)"/g);
export const ERROR_CODES = inSource(/\b(?:failure\(\s*"[a-z]+",|error\()\s*"([a-z-]+)"/g);
export const VARIABLES = inSource(/(?:\benv\.|\bvariable\(")((?:CLIPWRIGHT|AWS)_\w+)/g);
