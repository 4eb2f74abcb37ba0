import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import type * as z from "zod";
import { BUILD_CODES } from "../../src/checks/levels.js";
import { CHECK_CODES, MOTION_CHECKS } from "../../src/checks/registry/all-checks.js";
import { characterSchema } from "../../src/config/character-schema.js";
import { characterDataSchema, manifestSchema } from "../../src/config/output-schemas.js";
import { projectSchema } from "../../src/config/project-schema.js";
import { REPO } from "../support/blender.js";
import { commandDefinitions } from "../support/command-line.js";
import { compareFlags } from "../support/documented-flags.js";
import { compareSettings } from "../support/documented-settings.js";
import { manualPages, sectionsOf } from "../support/manual.js";
import { keysOf } from "../support/schema-keys.js";
import { ERROR_CODES, filesIn, read, VARIABLES, WARNING_CODES } from "../support/source-text.js";

/** The names that none of the pages has in code type. */
function undocumented(names: Iterable<string>, ...pages: string[]): string[] {
  const code = pages.flatMap(
    (page) =>
      read(`docs/${page}.md`)
        .replace(/```[\s\S]*?```/g, "")
        .match(/`[^`\n]+`/g) ?? [],
  );
  const words = new Set(code.flatMap((span) => span.match(/[\w-]+/g) ?? []));
  return [...new Set(names)].filter((name) => !words.has(name));
}

/** The last part of each key. */
const namesIn = (schema: z.ZodType): string[] =>
  keysOf(schema).flatMap((key) => (key.includes("=") || key === "$schema" ? [] : key.split(".").slice(-1)));

test("every check is listed, with its threshold", () => {
  expect(undocumented(CHECK_CODES, "checks")).toEqual([]);
  const rows = read("docs/checks.md").split("\n");
  for (const { code, threshold } of MOTION_CHECKS) {
    expect(rows.find((row) => row.startsWith(`| \`${code}\``))).toMatch(new RegExp(`\\| ${threshold}°? \\|$`));
  }
});

test("every code in the source is listed, and every warning's level can be set", () => {
  const [findings, errors] = [WARNING_CODES, ERROR_CODES];
  expect(Math.min(findings.length, errors.length)).toBeGreaterThan(30);
  expect(undocumented([...findings, ...errors], "checks")).toEqual([]);
  expect(undocumented([...findings, ...errors], "messages").sort()).toEqual(["frame-rate", "missing-states"]);
  expect([...new Set(findings)].sort()).toEqual(BUILD_CODES.toSorted());
});

const PAGES = manualPages();
const AGREE = { undocumented: [], unknown: [] };
const SETTINGS = Object.entries({ config: projectSchema, character: characterSchema }).flatMap(([file, schema]) =>
  keysOf(schema).flatMap((key) => (key.includes("=") ? [] : `${file}.${key}`)),
);
const COMMANDS = await commandDefinitions();

test("the manual has every setting under its parent, and no setting that does not exist", () => {
  expect(compareSettings(sectionsOf(PAGES), SETTINGS)).toEqual(AGREE);
});

test("the manual has every flag of every command, and no flag that does not exist", () => {
  expect(compareFlags(sectionsOf(PAGES), COMMANDS)).toEqual(AGREE);
});

test("a planted setting is missed, though its last word is documented elsewhere", () => {
  const planted = [
    "config.limits.seconds",
    "character.clips.*.speed",
    "character.controller.feet.mask",
    "config.model",
  ];
  expect(compareSettings(sectionsOf(PAGES), [...SETTINGS, ...planted]).undocumented).toEqual(
    planted.map((key) => key.replace(".*", "")),
  );
});

test.each([
  ["a row", "| Key of `hits` | Meaning |\n| --- | --- |\n| `seconds` | How long. |", "hits.seconds"],
  ["a list of keys", "| `export` | Meaning |\n| --- | --- |\n| `bones` | `{ keep, hide }` |", "export.bones.hide"],
  ["a dotted name", "Raise `limits.frames`.", "limits.frames"],
  ["a YAML example", "```yaml\nclips:\n  Walk: { speed: 2 }\n```", "clips.*.speed"],
  ["a config", "```ts\nexport default defineConfig({ preview: { open: true } });\n```", "preview.open"],
])("a setting that does not exist is found in %s", (_, text, path) => {
  const { unknown } = compareSettings(sectionsOf({ planted: `# Planted\n\n${text}\n` }), SETTINGS);
  expect(unknown).toEqual([expect.stringContaining(path)]);
});

test("a planted flag is missed, though another command has it documented, and a flag that has gone is found", () => {
  const all = COMMANDS.flatMap(({ flags }) => flags);
  const changed = COMMANDS.map((command) => ({
    ...command,
    flags: [
      ...command.flags.filter(({ name }) => name !== "--update-baseline"),
      ...all.filter(({ name }) => command.name === "verify" && ["--csv", "--shard"].includes(name)),
    ],
  }));
  const { undocumented, unknown } = compareFlags(sectionsOf(PAGES), changed);
  expect(undocumented).toEqual(["verify --shard", "verify --csv"]);
  expect(new Set(unknown)).toEqual(new Set(["check --update-baseline"]));
});

test("every field of the output and every environment variable is documented", () => {
  expect(undocumented(namesIn(characterDataSchema), "format", "controllers", "body")).toEqual([]);
  expect(undocumented(namesIn(manifestSchema), "format")).toEqual([]);
  expect(undocumented(VARIABLES, "commands", "farm", "shared-cache", "queue")).toEqual([]);
});

test("links lead somewhere", () => {
  for (const page of ["README.md", ...filesIn("docs", ".md")]) {
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(REPO, target)), `${page}: ${path}`).toBe(true);
      const headings = anchor ? read(target).match(/(?<=^#+ ).*/gm) : undefined;
      if (headings)
        expect(
          headings.map((text) => text.toLowerCase().replaceAll(" ", "-")),
          page,
        ).toContain(anchor);
    }
  }
});
