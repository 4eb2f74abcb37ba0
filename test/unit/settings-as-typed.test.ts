import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadCharacterSettings } from "../../src/config/character-settings.js";
import { loadProject } from "../../src/config/project.js";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.js";
import { ClipwrightError } from "../../src/diagnostics/failure.js";
import { looksLikeSettings } from "../../src/pipeline/sources/discovery/unread-settings.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

let made = 0;
async function settings(yaml: string, config?: object) {
  const cwd = join(root, String(made++));
  const files = config && { "pipeline.config.ts": `export default ${JSON.stringify(config)}` };
  writeFiles(cwd, { "character.yaml": yaml, ...files });
  return loadCharacterSettings(await loadProject({ cwd }), join(cwd, "character.yaml"));
}

async function errorsOf(yaml: string, config?: object): Promise<readonly Diagnostic[]> {
  const thrown = await settings(yaml, config).catch((thrown) => thrown);
  if (!(thrown instanceof ClipwrightError)) throw new Error(`Not refused: ${thrown}`);
  return thrown.diagnostics;
}

const linesOf = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

describe("typographic quotes", () => {
  test.each([
    ["“Test”", "Test"],
    ["‘Test’", "Test"],
    ["„Test“", "Test"],
    ["«Test»", "Test"],
    ['“Test"', "Test"],
    ["“007”", "007"],
    ["‘Hero’s Walk’", "Hero’s Walk"],
    ["Hero’s Walk", "Hero’s Walk"],
    ['"“Test”"', "“Test”"],
    ["“Big” Jump", "“Big” Jump"],
  ])("%s is %s, as a key and as a value", async (written, meant) => {
    const { names } = await settings(`names:\n  exclude: [${written}]\n  rename:\n    ${written}: ${written}`);
    expect(names).toMatchObject({ exclude: [meant], rename: { [meant]: meant } });
  });

  test.each([
    "names:\n  exclude: [“Walk, fast”]",
    "names:\n  exclude:\n    - “Take #2”",
    'names:\n  exclude: ["Test”]',
    'names:\n  exclude: ["Test”,\n    "Old"]',
  ])("that would cut %j elsewhere are refused", async (yaml) => {
    expect(await errorsOf(yaml)).toMatchObject([{ code: "bad-yaml", fix: expect.stringContaining("straight quotes") }]);
  });
});

describe("numbers", () => {
  const eventWith = (argument: string) => `{ events: [{ name: line, frame: 2, argument: ${argument} }] }`;

  test.each(["007", "1.10", "1e3", "0x1F", "+5", "12345678901234567890", "7"])(
    "an event's argument %s stays as it is written",
    async (written) => {
      const yaml = `clips:\n  A: &a ${eventWith(written)}\n  B: { <<: *a }\nattacks:\n  C: ${eventWith(written)}`;
      const { writtenEvents } = await settings(yaml);
      expect(writtenEvents.map(({ argument }) => argument)).toEqual([written, written, written]);
    },
  );

  test("an argument means the number that the config declares", async () => {
    const { writtenEvents } = await settings(`clips:\n  A: ${eventWith("0.50")}`, { events: { line: ["0.5"] } });
    expect(writtenEvents[0].argument).toBe("0.5");
  });

  test("a value that may be text gets a warning if it loses digits", async () => {
    const { warnings } = await settings("values:\n  speed: 1.50\n  voice: 007\n  id: 12345678901234567891\n  n: 0");
    expect(warnings).toMatchObject([
      { code: "number-or-text", line: 3, fix: 'If it is text, write "007". If it is a number, write 7.' },
      { code: "number-or-text", line: 4 },
    ]);
  });

  test("a clip's name stays as it is written", async () => {
    expect(Object.keys((await settings("clips:\n  007: { from: Walk }")).clips)).toEqual(["007"]);
  });
});

test.each([
  ["clips:\n  __proto__: { from: Walk }", 2, "__proto__"],
  ["values:\n  “__proto__”: 1", 2, "__proto__"],
  ["clips:\n  Walk: {}\n  “Walk”: {}", 3, '"Walk" is there twice'],
])("a key that would be lost is refused: %j", async (yaml, line, cause) => {
  expect(await errorsOf(yaml)).toMatchObject([{ line, message: expect.stringContaining(cause) }]);
});

describe("a file's name", () => {
  test.each([
    ...["Character.yml", "character.YAML", "characters.yaml", "charcter.yaml", "character.yaml.txt", "Hero.yaml"],
    ...["character.yaml.yaml", "character .yaml", "character.json", "character", "settings.yml"],
  ])("%s looks like settings", (name) => {
    expect(looksLikeSettings(name, "hero", false)).toBe(true);
  });

  test.each(["notes.txt", "hero.png", "character.png", "sounds.yaml", "character.yaml.meta"])("%s does not", (name) => {
    expect(looksLikeSettings(name, "hero", false)).toBe(false);
  });

  test("a copy beside the settings is left alone", () => {
    expect(looksLikeSettings("character - Copy.yaml", "hero", true)).toBe(false);
  });
});

describe("a very long file", () => {
  test("with too many clips is refused before any source is read", async () => {
    const yaml = `clips:\n${linesOf(5001, (index) => `  C${index}: { from: Walk }`)}`;
    expect(await errorsOf(yaml)).toMatchObject([{ code: "limit", line: 1, message: expect.stringContaining("5,001") }]);
  });

  test("of mistakes shows the first hundred, and counts the rest", async () => {
    const errors = await errorsOf(linesOf(5000, (index) => `key${index}: 1`));
    expect(errors.map(({ line }) => line)).toEqual(Array.from({ length: 101 }, (_, index) => index + 1));
    expect(errors[100].message).toBe("The file has 4,900 more mistakes.");
  });

  test("whose fallbacks make one long cycle gets one error", async () => {
    const yaml = `states:\n${linesOf(3000, (index) => `  S${index}: { fallback: S${(index + 1) % 3000} }`)}`;
    expect(await errorsOf(yaml)).toMatchObject([{ line: 2, message: expect.stringContaining("S2999 → S0.") }]);
  });
});
