/** Lists what a program, a script or a stored file can depend on, from the compiled package. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHECK_CODES } from "../../src/checks/registry/all-checks.js";
import { characterSchema } from "../../src/config/character-schema.js";
import { characterDataSchema, manifestSchema } from "../../src/config/output-schemas.js";
import { projectSchema } from "../../src/config/project-schema.js";
import { FEED_PATH, OUT_PATH } from "../../src/format/preview-status.js";
import { platformFighter } from "../../src/spec/platform-fighter.js";
import { REPO } from "./blender.js";
import { clipwright } from "./cli.js";
import { exportedNames } from "./exported-names.js";
import { keysOf } from "./schema-keys.js";
import { ERROR_CODES, filesIn, inSource, read, VARIABLES, WARNING_CODES } from "./source-text.js";

/** Exports and members whose insides are listed from a schema. */
const IN_A_SCHEMA =
  "Config defineConfig Spec StateSpec defineSpec platformFighter spec Manifest CharacterData ClipData StateData";

export async function publicSurface(): Promise<string[]> {
  const { exports, bin } = JSON.parse(read("package.json"));
  const scripts = Object.entries<string>(exports)
    .filter(([, path]) => path.endsWith(".js"))
    .map(([entry, path]) => [entry, join(REPO, path)]);
  const declarations = Object.fromEntries(scripts.map(([entry, path]) => [entry, path.replace(/js$/, "d.ts")]));
  const values = scripts.map(async ([entry, path]) =>
    Object.keys(await import(pathToFileURL(path).href)).map((name) => `${entry} ${name}`),
  );
  const kinds = {
    package: [...Object.keys(bin), ...Object.keys(exports), ...readdirSync(join(REPO, "schemas"))],
    export: exportedNames(REPO, declarations, IN_A_SCHEMA.split(" ")),
    // A class that became a type only would still be an export.
    value: (await Promise.all(values)).flat(),
    command: await commandLine(),
    variable: VARIABLES,
    code: [...CHECK_CODES, ...WARNING_CODES, ...ERROR_CODES],
    event: inSource(/\bevent: "([a-z]+)"/g),
    route: [`/${OUT_PATH}`, `/${FEED_PATH}`],
    config: keysOf(projectSchema),
    character: keysOf(characterSchema),
    manifest: keysOf(manifestSchema),
    data: keysOf(characterDataSchema),
    "platform-fighter": [
      ...Object.keys(platformFighter.states),
      ...Object.keys(platformFighter.values ?? {}).map((name) => `values.${name}`),
    ],
    godot: godotMembers(),
  };
  const lines = Object.entries(kinds).flatMap(([kind, names]) => names.map((name) => `${kind} ${name}`));
  return [...new Set(lines)].sort();
}

/** Each command, with its arguments by their place, its flags, and the choices of both. */
async function commandLine(): Promise<string[]> {
  const helpOf = async (...command: string[]): Promise<string> =>
    (await clipwright(REPO, [...command, "--help"])).stdout;
  const partsOf = (help: string): string[] => {
    const places = help.split("\n")[0].match(/[[<](?!options|command)[\w.]+/g) ?? [];
    const rows = help
      .split("\nCommands:")[0]
      .split(/\n {2}(?=\S)/)
      .slice(1);
    return [
      ...places.map((place, index) => `argument ${index + 1}${place.endsWith("...") ? "..." : ""}`),
      ...rows.flatMap((row) => {
        const flag = /^(?:-V, )?(--[a-z-]+)/.exec(row)?.[1];
        const choices = /choices:([^)]*?)(?:default:|\))/.exec(row)?.[1].match(/[\w-]+/g) ?? [];
        return flag ? [flag, ...choices.map((choice) => `${flag}=${choice}`)] : choices;
      }),
    ];
  };
  const overview = await helpOf();
  const commands = overview.split("Commands:")[1].match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
  const parts = await Promise.all(
    commands.map(async (command) => [command, ...partsOf(await helpOf(command)).map((part) => `${command} ${part}`)]),
  );
  return [...partsOf(overview), ...parts.flat()];
}

/** Of the add-on's named classes. A member that starts with an underscore is the add-on's own. */
function godotMembers(): string[] {
  return filesIn("integrations/godot", ".gd")
    .map(read)
    .flatMap((script) => {
      const name = /^class_name (\w+)/m.exec(script)?.[1];
      const declared = script.matchAll(/^(?:@\S+ |@\w+\(.*\) |static )*(?:func|signal|var) ([a-z]\w*)/gm);
      const choices = [...script.matchAll(/^enum ([A-Z]\w*) \{([^}]*)/gm)].flatMap(([, kind, values]) =>
        (values.match(/[A-Z]\w*/g) ?? []).map((value) => `${kind}.${value}`),
      );
      const members = [...[...declared].map(([, member]) => member), ...choices];
      return name ? [name, ...members.map((member) => `${name}.${member}`)] : [];
    });
}
