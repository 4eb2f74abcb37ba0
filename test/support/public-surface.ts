/** Lists what a program, a script or a stored file can depend on, from the compiled package. */

import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { ZodType } from "zod";
import { CHECK_CODES } from "../../src/checks/registry/all-checks.js";
import { characterSchema } from "../../src/config/character-schema.js";
import { characterDataSchema, manifestSchema } from "../../src/config/output-schemas.js";
import { projectSchema } from "../../src/config/project-schema.js";
import { FEED_PATH, OUT_PATH } from "../../src/format/preview-status.js";
import { platformFighter } from "../../src/spec/platform-fighter.js";
import { REPO } from "./blender.js";
import { type CommandDefinition, type CommandInput, commandDefinitions } from "./command-line.js";
import { withDeclarations } from "./declarations.js";
import { exportedNames } from "./exported-names.js";
import { exportedTypes } from "./exported-types.js";
import { keysOf, statedDefaults, typesOf } from "./schema-keys.js";
import { ERROR_CODES, filesIn, inSource, read, VARIABLES, WARNING_CODES } from "./source-text.js";

/** Exports and members whose insides are listed from a schema. */
const IN_A_SCHEMA =
  "Config defineConfig Spec StateSpec defineSpec platformFighter spec Manifest CharacterData ClipData StateData";

/** Types that the compiler infers from a schema. The schema says more, such as a number's range. */
const INFERRED = ["Config", "Spec", "StateSpec"];

/** Node loads the compiled package much faster than the test runner does. */
const load = createRequire(import.meta.url);

export async function publicSurface(): Promise<{ names: string[]; types: string[] }> {
  const commands = await commandDefinitions();
  const { exports, bin } = JSON.parse(read("package.json"));
  const scripts = Object.entries<string>(exports)
    .filter(([, path]) => path.endsWith(".js"))
    .map(([entry, path]) => [entry, join(REPO, path)]);
  const declarations = Object.fromEntries(scripts.map(([entry, path]) => [entry, path.replace(/js$/, "d.ts")]));
  const exported = withDeclarations(REPO, declarations, (found) => ({
    names: exportedNames(found, IN_A_SCHEMA.split(" ")),
    types: exportedTypes(found, INFERRED),
  }));
  const names = {
    package: [...Object.keys(bin), ...Object.keys(exports), ...readdirSync(join(REPO, "schemas"))],
    export: exported.names,
    // A class that became a type only would still be an export.
    value: scripts.flatMap(([entry, path]) => Object.keys(load(path)).map((name) => `${entry} ${name}`)),
    command: commands.flatMap(commandNames),
    variable: VARIABLES,
    code: [...CHECK_CODES, ...WARNING_CODES, ...ERROR_CODES],
    event: inSource(/\bevent: "([a-z]+)"/g),
    route: [`/${OUT_PATH}`, `/${FEED_PATH}`],
    config: keysOf(projectSchema).filter(isListed),
    character: keysOf(characterSchema),
    manifest: keysOf(manifestSchema),
    data: keysOf(characterDataSchema),
    "platform-fighter": [
      ...Object.keys(platformFighter.states),
      ...Object.keys(platformFighter.values ?? {}).map((name) => `values.${name}`),
    ],
    godot: godotMembers(),
  };
  const types = {
    export: exported.types,
    command: commands.flatMap(commandTypes),
    config: settingTypes(projectSchema).filter(isListed),
    character: settingTypes(characterSchema),
    manifest: typesOf(manifestSchema),
    data: typesOf(characterDataSchema),
    godot: godotTypes(),
  };
  return { names: linesOf(names), types: linesOf(types) };
}

/** Each of `specs` has the keys of `spec`, which are listed once. */
function isListed(setting: string): boolean {
  return !setting.startsWith("specs.*.");
}

function linesOf(kinds: Record<string, string[]>): string[] {
  const lines = Object.entries(kinds).flatMap(([kind, names]) => names.map((name) => `${kind} ${name.trim()}`));
  return [...new Set(lines)].sort();
}

export function settingTypes(schema: ZodType): string[] {
  return [...typesOf(schema), ...statedDefaults(schema).map(({ path, text }) => `${path} defaults to ${text}`)];
}

/** A command, with its arguments by their place, its flags, and the choices of both. */
function commandNames({ name, arguments: inputs, flags }: CommandDefinition): string[] {
  const parts = [
    ...inputs.flatMap(({ variadic, choices }, index) => [`argument ${index + 1}${variadic ? "..." : ""}`, ...choices]),
    ...flags.flatMap((flag) => [flag.name, ...flag.choices.map((choice) => `${flag.name}=${choice}`)]),
  ];
  return [...(name ? [name] : []), ...parts.map((part) => `${name} ${part}`)];
}

function commandTypes({ name, arguments: inputs, flags }: CommandDefinition): string[] {
  const linesFor = (label: string, value: string, input: CommandInput): string[] => [
    `${name} ${label}${input.required ? "" : "?"}: ${input.choices.toSorted().join(" | ") || value}${input.variadic ? "..." : ""}`,
    ...(input.default === undefined ? [] : [`${name} ${label} defaults to ${input.default}`]),
  ];
  return [
    ...inputs.flatMap((input, index) => linesFor(`argument ${index + 1}`, "value", input)),
    ...flags.flatMap((flag) => linesFor(flag.short ? `${flag.short}, ${flag.name}` : flag.name, flag.value, flag)),
  ];
}

/** Each public member's declaration. GDScript passes arguments by place, so their names are left out. */
function godotTypes(): string[] {
  const member =
    /^(?:@\S+ |@\w+\(.*\) )*((?:static )?(?:func|signal) [a-z]\w*(?:\((?:[^()]|\([^()]*\))*\))?.*|var [a-z].*)/gm;
  return godotScripts().flatMap((script) => {
    const name = /^class_name (\w+)/m.exec(script)?.[1];
    if (!name) return [];
    return [...script.matchAll(member)].map(
      ([, text]) =>
        `${name} ${text
          .replace(/(?<=[(,])\s*\w+: /g, "")
          .replace(/,?\s*\)/g, ")")
          .replace(/,\s*/g, ", ")
          .replace(/:$/, "")}`,
    );
  });
}

/** Of the add-on's named classes. A member that starts with an underscore is the add-on's own. */
function godotMembers(): string[] {
  return godotScripts().flatMap((script) => {
    const name = /^class_name (\w+)/m.exec(script)?.[1];
    const declared = script.matchAll(/^(?:@\S+ |@\w+\(.*\) |static )*(?:func|signal|var) ([a-z]\w*)/gm);
    const choices = [...script.matchAll(/^enum ([A-Z]\w*) \{([^}]*)/gm)].flatMap(([, kind, values]) =>
      (values.match(/[A-Z]\w*/g) ?? []).map((value) => `${kind}.${value}`),
    );
    const members = [...[...declared].map(([, member]) => member), ...choices];
    return name ? [name, ...members.map((member) => `${name}.${member}`)] : [];
  });
}

/** Each of the add-on's scripts, followed by the script of the add-on's class that it extends. */
function godotScripts(): string[] {
  const scripts = filesIn("integrations/godot", ".gd").map(read);
  const baseOf = (script: string) => /^extends (\w+)/m.exec(script)?.[1];
  return scripts.map(
    (script) => script + (scripts.find((other) => other.includes(`class_name ${baseOf(script)}\n`)) ?? ""),
  );
}
