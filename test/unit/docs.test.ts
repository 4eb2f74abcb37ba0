import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { CHECK_CODES, MOTION_CHECKS } from "../../src/checks/all-checks.js";
import { BUILD_CODES } from "../../src/checks/levels.js";
import { characterSchema } from "../../src/config/character-schema.js";
import { characterDataSchema } from "../../src/config/output-schemas.js";
import { projectSchema } from "../../src/config/project-schema.js";
import { REPO } from "../support/blender.js";

const read = (path: string): string => readFileSync(join(REPO, path), "utf8");
const filesIn = (folder: string, suffix: string): string[] =>
  readdirSync(join(REPO, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(suffix))
    .map((name) => join(folder, name));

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

function keysOf(schema: z.ZodType): string[] {
  const keys: string[] = [];
  JSON.stringify(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), (key, value) => {
    if (key === "properties") keys.push(...Object.keys(value));
    return value;
  });
  return keys.filter((key) => key !== "$schema");
}

const source = [...filesIn("src", ".ts"), ...filesIn("blender-scripts", ".py")].map(read).join("\n");
const codesOf = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map(([, code]) => code);

test("every check is listed, with its threshold", () => {
  expect(undocumented(CHECK_CODES, "checks")).toEqual([]);
  const rows = read("docs/checks.md").split("\n");
  for (const { code, threshold } of MOTION_CHECKS) {
    expect(rows.find((row) => row.startsWith(`| \`${code}\``))).toMatch(new RegExp(`\\| ${threshold}°? \\|$`));
  }
});

test("every code in the source is listed, and every warning's level can be set", () => {
  const findings = codesOf(/\b(?:warning|note|warn)\(\s*"([a-z-]+)"/g);
  const errors = codesOf(/\b(?:failure\(\s*"[a-z]+",|error\(|Refusal\()\s*"([a-z-]+)"/g);
  expect(Math.min(findings.length, errors.length)).toBeGreaterThan(30);
  expect(undocumented([...findings, ...errors], "checks")).toEqual([]);
  expect(undocumented([...findings, ...errors], "messages").sort()).toEqual(["frame-rate", "missing-states"]);
  expect([...new Set(findings)].sort()).toEqual(BUILD_CODES.toSorted());
});

test("every setting, field and flag is documented", () => {
  expect(
    undocumented(
      [...keysOf(projectSchema), ...keysOf(characterSchema)],
      "settings",
      "specs",
      "checks",
      "format",
      "platform-fighter",
      "controllers",
      "body",
    ),
  ).toEqual([]);
  expect(undocumented(keysOf(characterDataSchema), "format", "platform-fighter", "controllers", "body")).toEqual([]);
  expect(undocumented(codesOf(/[oO]ption\(\s*"(--[a-z-]+)/g), "commands")).toEqual([]);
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
