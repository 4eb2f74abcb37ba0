import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import type { Limits } from "../../src/config/project-schema.js";
import { SettingsDraft } from "../../src/config/settings-draft.js";
import { REPO } from "../support/blender.js";
import { seeded } from "../support/random.js";

const LIMITS = { yamlBytes: 1_000_000, yamlAliases: 1000 } as Limits;
const open = (text: string | Buffer) => new SettingsDraft(Buffer.from(text), "character.yaml", LIMITS);

test.each<[string, (string | number)[], unknown, string]>([
  ["a: [{ x: 3 },  {y: 2}] # why\n", ["a", 1, "y"], 5, "a: [{ x: 3 },  {y: 5}] # why\n"],
  ["a:\n  - x: 3 # three\n  - y: 2\n", ["a"], [{ x: 4, z: 1 }, { y: 2 }], "a:\n  - x: 4 # three\n    z: 1\n  - y: 2\n"],
  ["a:\n- 1 # one\nb: 2", ["a"], [1, { c: 2 }], "a:\n- 1 # one\n- { c: 2 }\nb: 2"],
  ["a: { x: 1 }", ["a", "y", "z"], [1], "a: { x: 1, y: { z: [1] } }"],
  ["a: {}", ["a", "y"], 1, "a: { y: 1 }"],
  ["", ["attacks", "Jab", "windows"], [{ a: 1 }], "attacks:\n  Jab:\n    windows: [{ a: 1 }]\n"],
  ["# nothing yet", ["a"], 1, "# nothing yet\na: 1"],
  ["a: # later\n  # x: 1\nb: 2\n", ["a", "Jab", "iasa"], 4, "a: # later\n  Jab:\n    iasa: 4\n  # x: 1\nb: 2\n"],
  ["a:\n    x: 1\n\n# about b\nb: 2\n", ["a", "y"], 2, "a:\n    x: 1\n    y: 2\n\n# about b\nb: 2\n"],
  ["a: { x: 1, y: 2, z: 3 }", ["a"], { y: 2 }, "a: { y: 2 }"],
  ["a:\n  x: 1 # one\n  # about y\n  y: 2\n  z: 3\n", ["a"], { y: 2 }, "a:\n  # about y\n  y: 2\n"],
  ["a:\n  - x: 1\n    y: 2\n", ["a", 0], { y: 2 }, "a:\n  - y: 2\n"],
  ["a: &s { x: 1 }\nb: *s # same\n", ["b", "x"], 2, "a: &s { x: 1 }\nb: { x: 2 } # same\n"],
  [
    "a: &s { m: { x: 1, y: 1 } }\nb: { <<: *s }",
    ["b", "m", "x"],
    2,
    "a: &s { m: { x: 1, y: 1 } }\nb: { <<: *s, m: { x: 2, y: 1 } }",
  ],
  ["“Jab”: { x: 1 }", ["Jab", "x"], 2, "“Jab”: { x: 2 }"],
  ["\ufeffa:\r\n\u00a0 x: 1\r\nb: 2\n", ["a", "y"], 2, "\ufeffa:\r\n\u00a0 x: 1\r\n  y: 2\r\nb: 2\n"],
])("%j, with %j set to %j", (before, path, value, after) => {
  const draft = open(before);
  draft.set(path, value);
  expect([draft.bytes.toString(), draft.unshared]).toEqual([after, []]);
});

test.each(["utf16le", "utf16be"])("a file in %s stays in it", (encoding) => {
  const saved = (text: string) => {
    const bytes = Buffer.from(`\ufeff${text}`, "utf16le");
    return encoding === "utf16be" ? bytes.swap16() : bytes;
  };
  const draft = open(saved("勇者: 1\r\n"));
  draft.set(["勇者"], 2);
  expect(draft.bytes).toEqual(saved("勇者: 2\r\n"));
});

test("a change under an anchor leaves its aliases with what they had, or is refused", () => {
  const draft = open("a: &s { x: 1 }\nb: *s\nc: { <<: *s }\n");
  draft.set(["a", "x"], 2);
  expect(draft.bytes.toString()).toBe("a: &s { x: 2 }\nb: { x: 1 }\nc: { <<: *s, x: 1 }\n");
  expect(draft.unshared.map(([key]) => key)).toEqual(["b", "c"]);
  expect(() => draft.set(["a", "y"], 3)).toThrow("cannot be changed from here");
});

test("text stays text, as a key and as a value", () => {
  const texts = [
    "true",
    "null",
    "007",
    "1e3",
    "*x",
    "&x",
    "<<",
    "a: b",
    "a #b",
    "}, b: {",
    '"',
    "“a”",
    "a\nb: 1",
    "a\u00a0b",
    "",
    "~",
  ];
  const value = Object.fromEntries(texts.map((text) => [text, text]));
  for (const before of ["a: { x: 1 }", "a:\n  x: 1"]) {
    const draft = open(before);
    draft.set(["a"], value);
    expect(parse(draft.bytes.toString(), { merge: true })).toEqual({ a: value });
  }
});

test.each(["characters/brawler", "examples/duel/characters/knight"])(
  "random edits of %s keep every comment",
  (folder) => {
    const text = readFileSync(join(REPO, folder, "character.yaml"), "utf8");
    const random = seeded(25);
    const comments = (of: string) => of.match(/#.*/g);
    for (let edit = 0; edit < 12; edit++) {
      const wanted = JSON.parse(JSON.stringify(parse(text)));
      const path: (string | number)[] = [];
      let holder = wanted;
      for (;;) {
        const keys = Array.isArray(holder) ? [...holder.keys()] : [...Object.keys(holder), "added"];
        path.push(keys[Math.floor(random() * keys.length)]);
        if (typeof holder[path[path.length - 1]] !== "object") break;
        holder = holder[path[path.length - 1]];
      }
      const value = [edit, `a, ${edit}`, { b: [edit] }][edit % 3];
      holder[path[path.length - 1]] = value;
      const draft = open(text);
      draft.set(path, value);
      const edited = draft.bytes.toString();
      expect(comments(edited), path.join(".")).toEqual(comments(text));
      expect(parse(edited), path.join(".")).toEqual(wanted);
    }
  },
);
