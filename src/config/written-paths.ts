/** A path in settings is relative to the file that it is written in, which for a shared file is not the character's. */

import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { isMap } from "./merging.js";
import type { SettingsFile } from "./settings-files.js";

/** The settings that are paths or globs. `*` stands for each entry of a list or a map. */
const PATH_SETTINGS = ["model", "sources.*", "sources.*.file", "clips.*.file", "costumes.*.file"].map((setting) =>
  setting.split("."),
);

/** The file's settings, with each path made relative to `folder`. */
export function withPathsFrom(folder: string, { path, yaml }: SettingsFile): unknown {
  const steps = relative(folder, dirname(path));
  if (steps === "") return yaml.data;
  const moved = (written: string): string =>
    written === "" || isAbsolute(written) ? written : join(steps, written.replaceAll("\\", "/")).replaceAll(sep, "/");
  return PATH_SETTINGS.reduce((data, setting) => withTextChanged(data, setting, moved), yaml.data);
}

function withTextChanged(value: unknown, setting: readonly string[], change: (text: string) => string): unknown {
  if (setting.length === 0) return typeof value === "string" ? change(value) : value;
  const [step, ...rest] = setting;
  const inner = (key: string, item: unknown): unknown =>
    step === "*" || step === key ? withTextChanged(item, rest, change) : item;
  if (Array.isArray(value)) return value.map((item, index) => inner(String(index), item));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(key, item)]));
}
