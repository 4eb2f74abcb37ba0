import { existsSync } from "node:fs";
import { join } from "node:path";
import { warning } from "../diagnostics/diagnostic.js";
import { type Context, nameOf } from "./context.js";
import { settingsPaths } from "./discover.js";

/** Warns of files that look like the character's settings and are not read. Its bundle would be wrong with no word. */
export function reportUnreadSettings(context: Context): void {
  const { project, character, inputs } = context;
  const { id, folder } = character;
  const places = settingsPaths(project, character);
  // Windows hides the .txt that Notepad adds.
  const names = ["character.yaml", "character.yml", "character.yaml.txt", `${id}.yaml`, `${id}.yml`];
  const read = places.find(existsSync);
  // Where case is ignored, this is the file that was read.
  if (!existsSync(join(folder, "character.yaml"))) names.push("Character.yaml");
  const unread = (): string[] =>
    names.map((name) => join(folder, name)).filter((path) => path !== read && existsSync(path));

  const fix =
    places.length === 0
      ? `Make a folder ${nameOf(context, join(folder, id))}, and put the .blend file and character.yaml in it.`
      : read
        ? `Move its settings into ${nameOf(context, read)}.`
        : "Name it character.yaml.";
  for (const path of inputs.list(folder, unread)) {
    const place = { file: nameOf(context, path) };
    context.diagnostics.push(warning("settings-ignored", `It is not read as the settings of ${id}.`, fix, place));
  }
}
