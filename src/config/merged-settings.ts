import { dirname } from "node:path";
import type { FindingLocation } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/wording.js";
import type { SettingsIssue } from "../spec/state-table.js";
import { isMap } from "./merging.js";
import type { SettingsFile } from "./settings-files.js";
import { withPathsFrom } from "./written-paths.js";

type Path = readonly PropertyKey[];
type Settings = Record<string, unknown>;

/**
 * Settings files, laid over each other in order. Maps merge by key, `null` removes a key, and any other value replaces
 * the earlier one. It remembers which file each setting came from.
 */
export class MergedSettings {
  /** Not validated yet. Paths in it are relative to the last file's folder. */
  readonly data: unknown = {};
  /** The removals that found nothing to remove. */
  readonly issues: SettingsIssue[] = [];
  /** For each map that was merged, the last file that has each of its keys. */
  readonly #writers = new Map<unknown, Map<PropertyKey, SettingsFile>>();
  readonly #removed = new Set<string>();
  #last?: SettingsFile;

  constructor(private readonly files: readonly SettingsFile[]) {
    for (const file of files) {
      const written = withPathsFrom(dirname(files[files.length - 1].path), file);
      this.#last = file;
      this.data = isMap(written) ? this.#merge(this.data as Settings, written, file, []) : written;
      // A file that is not a map is left for the schema to refuse.
      if (!isMap(written)) break;
    }
  }

  readonly placeOf = (path: Path): Pick<FindingLocation, "file" | "line"> => {
    const file = this.#writerOf(path);
    return { file: file?.name, line: file?.yaml.lineOf(path) };
  };

  /** The number at `path` as it is written, such as 007. It is undefined if the value is not a number. */
  numberTextAt(path: Path): string | undefined {
    return this.#writerOf(path)?.yaml.numberTextAt(path);
  }

  #writerOf(path: Path): SettingsFile | undefined {
    let [value, file] = [this.data, this.#last];
    for (const step of path) {
      file = this.#writers.get(value)?.get(step) ?? file;
      value = isMap(value) ? value[String(step)] : undefined;
    }
    return file;
  }

  /** Makes a new map, because with YAML's aliases one map can stand in several places. */
  #merge(inherited: Settings, own: Settings, file: SettingsFile, at: Path): Settings {
    const entries = new Map(Object.entries(inherited));
    const writers = new Map(this.#writers.get(inherited));
    for (const [key, value] of Object.entries(own)) {
      const path = [...at, key];
      const isRemoval = value === null && file.yaml.saysNullAt(path) && !takesNull(path, entries.has(key));
      // `attacks:` with everything under it commented out changes nothing.
      if (at.length === 0 && value === null && !(isRemoval && entries.has(key))) continue;
      writers.set(key, file);
      const before = entries.get(key);
      if (isRemoval && this.files.length > 1) this.#remove(entries, key, path);
      else entries.set(key, isMap(value) ? this.#merge(isMap(before) ? before : {}, value, file, path) : value);
    }
    // The first rule that matches is used, so the later file's rules come first.
    const first = at.join(".") === "names.rename" ? Object.keys(own).filter((key) => entries.has(key)) : [];
    const merged = Object.fromEntries([...first.map((key) => [key, undefined]), ...entries]);
    this.#writers.set(merged, writers);
    return merged;
  }

  #remove(entries: Map<string, unknown>, key: string, path: PropertyKey[]): void {
    const setting = path.join(".");
    if (entries.delete(key)) this.#removed.add(setting);
    if (this.#removed.has(setting)) return;
    const message = `${setting} is null, but there is no such inherited setting to remove.`;
    this.issues.push({ path, message, fix: suggest(key, entries.keys()) });
  }
}

/** Whether `null` is a value here: for a state that has no fallback, and for a new key in the game's own data. */
function takesNull([section, _name, ...within]: Path, isInherited: boolean): boolean {
  if (!["states", "attacks", "hurtboxes"].includes(String(section))) return false;
  return within[0] === "fallback" || (within.includes("data") && !isInherited);
}
