import { escapeRegExp } from "../spec/wildcards.js";
import { readText } from "./config-code.js";

/**
 * Finds a setting's line in a config. Code has no map from values to lines, so this searches the text for each key,
 * starting where the previous key was found.
 */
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
