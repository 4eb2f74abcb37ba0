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
import { keysOf } from "../support/schema-keys.js";
import { ERROR_CODES, filesIn, inSource, read, VARIABLES, WARNING_CODES } from "../support/source-text.js";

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

test("every setting, field, flag and environment variable is documented", () => {
  expect(
    undocumented(
      [...namesIn(projectSchema), ...namesIn(characterSchema)],
      "settings",
      "specs",
      "checks",
      "format",
      "platform-fighter",
      "controllers",
      "body",
    ),
  ).toEqual([]);
  expect(undocumented(namesIn(characterDataSchema), "format", "controllers", "body")).toEqual([]);
  expect(undocumented(namesIn(manifestSchema), "format")).toEqual([]);
  expect(undocumented(inSource(/[oO]ption\(\s*"(--[a-z-]+)/g), "commands")).toEqual([]);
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
