import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const WINDOWS_PATH = /^[cz]:[\\/]/i;

/** Translates paths between Linux and a Wine prefix, whose Z: is `/`. Text that is no absolute path stays as it is. */
export class Drives {
  readonly #driveC: string;

  constructor(prefix: string) {
    this.#driveC = join(prefix, "drive_c");
  }

  readonly toLinux = (text: string): string => {
    if (!WINDOWS_PATH.test(text)) return text;
    const names = text.slice(3).split(/[\\/]/);
    return names.reduce(entryInAnyCase, /^c/i.test(text) ? this.#driveC : "/");
  };

  readonly toWindows = (text: string): string => {
    // Blender's relative paths start with two slashes, and a bone's name may start with one.
    const topFolder = /^\/[^/]+(?=\/)/.exec(text)?.[0];
    if (!topFolder || !existsSync(topFolder)) return text;
    const path = text.startsWith(`${this.#driveC}/`) ? `C:${text.slice(this.#driveC.length)}` : `Z:${text}`;
    return path.replaceAll("/", "\\");
  };
}

/** Translates every string of a JSON value, keys too, so that the bridge need not know the fields of any job. */
export function translated(value: unknown, translate: (text: string) => string): unknown {
  if (typeof value === "string") return translate(value);
  if (Array.isArray(value)) return value.map((item) => translated(item, translate));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [translate(key), translated(item, translate)]));
}

/** A Blender for Windows would open the file whatever the case of its name. */
function entryInAnyCase(folder: string, name: string): string {
  if (existsSync(join(folder, name))) return join(folder, name);
  try {
    return join(folder, readdirSync(folder).find((entry) => entry.toLowerCase() === name.toLowerCase()) ?? name);
  } catch {
    return join(folder, name);
  }
}
