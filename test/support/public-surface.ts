/** Lists what a program or a stored file can depend on, from the compiled package. */

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { characterSchema } from "../../src/config/character-schema.js";
import { characterDataSchema, manifestSchema } from "../../src/config/output-schemas.js";
import { projectSchema } from "../../src/config/project-schema.js";
import { REPO } from "./blender.js";
import { clipwright } from "./cli.js";

export async function publicSurface(): Promise<string[]> {
  const { exports } = JSON.parse(readFileSync(join(REPO, "package.json"), "utf8"));
  const entries = Object.entries<string>(exports).filter(([, path]) => path.endsWith(".js"));
  const schemas = {
    config: projectSchema,
    character: characterSchema,
    manifest: manifestSchema,
    data: characterDataSchema,
  };
  const names = [
    ...entries.flatMap(([entry, path]) => exportsOf(join(REPO, path)).map((name) => `export ${entry} ${name}`)),
    ...(await commandLine()),
    ...Object.entries(schemas).flatMap(([file, schema]) => keysOf(schema).map((key) => `${file} ${key}`)),
  ];
  return [...new Set(names)].sort();
}

/** Each exported name, and each member of a class or an interface, as the declaration files have them. */
function exportsOf(script: string, only?: string[]): string[] {
  const text = readFileSync(script.replace(/\.js$/, ".d.ts"), "utf8");
  const isWanted = (name: string): boolean => only?.includes(name) ?? true;
  const declared = text.matchAll(
    /^export (?:declare )?(?:class|interface|function|const|type) (\w+)(?:.*\{\n([\s\S]*?)^\})?/gm,
  );
  const own = [...declared]
    .filter(([, name]) => isWanted(name))
    .flatMap(([, name, body = ""]) => {
      const members = body.matchAll(/^ {4}(?:readonly |static |get |set )*(\w+)\??[:(< ]/gm);
      return [
        name,
        ...[...members].filter(([, member]) => member !== "private").map(([, member]) => `${name}.${member}`),
      ];
    });
  const passedOn = [...text.matchAll(/^export (?:type )?(?:\{(.*)\}|\*)(?: from "(.*)")?;/gm)].flatMap(
    ([, list, from]) => {
      const listed = list?.split(",").map((name) => name.replace(/^ *(type )?| *$/g, ""));
      const path = from ?? new RegExp(`^import .*\\b${listed?.[0]}\\b.* from "(.*)"`, "m").exec(text)?.[1];
      return path && listed?.[0] !== "" ? exportsOf(join(dirname(script), path), listed?.filter(isWanted) ?? only) : [];
    },
  );
  return [...own, ...passedOn];
}

async function commandLine(): Promise<string[]> {
  const helpOf = async (...command: string[]): Promise<string> =>
    (await clipwright(REPO, [...command, "--help"])).stdout;
  const commands = (await helpOf()).split("Commands:")[1].match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
  const flags = await Promise.all(
    commands.map(async (command) => {
      const own = (await helpOf(command)).match(/(?<=^ {2})--[a-z-]+/gm) ?? [];
      return [`command ${command}`, ...own.map((flag) => `command ${command} ${flag}`)];
    }),
  );
  return flags.flat();
}

/** As in `clips.*.loop`. */
function keysOf(schema: z.ZodType): string[] {
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const within = (node: z.core.JSONSchema._JSONSchema | undefined, path: string[], seen: string[]): string[] => {
    if (typeof node !== "object") return [];
    const { $ref, properties = {}, additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = node;
    if ($ref) return seen.includes($ref) ? [] : within(root.$defs?.[$ref.split("/")[2]], path, [...seen, $ref]);
    return [
      ...Object.entries(properties).flatMap(([key, inner]) => [
        [...path, key].join("."),
        ...within(inner, [...path, key], seen),
      ]),
      ...[additionalProperties, items].flat().flatMap((inner) => within(inner, [...path, "*"], seen)),
      ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => within(inner, path, seen)),
    ];
  };
  return within(root, [], []);
}
