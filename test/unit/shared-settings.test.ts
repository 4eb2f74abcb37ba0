import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { judge } from "../../src/checks/levels.js";
import { loadCharacterSettings } from "../../src/config/character-settings.js";
import { loadProject } from "../../src/config/project.js";
import { warning } from "../../src/diagnostics/diagnostic.js";
import type { ClipwrightError } from "../../src/diagnostics/failure.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { schemaErrors } from "../support/schema-errors.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const OWN = "hero/character.yaml";
const EXTENDS = "extends: ../shared/base.yaml\n";
const BASE = `attacks:
  Jab:
    windows: [{ startup: 3 }, { active: 2 }]
    iasa: 4
    fallback: Kick
    data: { group: normals, cost: 1 }
  Kick: { frames: 9 }
  Taunt: { frames: 30 }
`;

let made = 0;
/** `shared` has the files of the folder beside the character's. */
async function load(own: string, shared: Record<string, string> = { "base.yaml": BASE }) {
  const cwd = join(root, String(made++));
  writeFiles(cwd, { [OWN]: own });
  writeFiles(join(cwd, "shared"), shared);
  return loadCharacterSettings(await loadProject({ cwd }), join(cwd, OWN));
}

test("maps merge, lists are replaced, and null removes", async () => {
  const { states } = await load(`${EXTENDS}attacks:
  Jab: { windows: [{ active: 7 }], fallback: null, data: { cost: null, sound: null } }
  Taunt: null`);
  expect(Object.fromEntries([...states].map(([name, { own }]) => [name, own]))).toEqual({
    Jab: { windows: [{ active: 7 }], iasa: 4, fallback: null, data: { group: "normals", sound: null } },
    Kick: { frames: 9 },
  });
});

test("an empty section keeps what is inherited, and null removes all of it", async () => {
  expect((await load(`${EXTENDS}attacks:\n  # Jab: {}`)).states.size).toBe(3);
  expect((await load(`${EXTENDS}attacks: null`)).states.size).toBe(0);
});

test("later files win, and a file that is reached twice does not undo a change", async () => {
  const { values, names } = await load("extends: [../shared/heavy.yaml, '..\\Shared\\Armed.yml']\nvalues: { own: 4 }", {
    "base.yaml": "values: { weight: 1, reach: 1, own: 1 }\nnames: { rename: { '*': 'Old*', A: B } }",
    "heavy.yaml": "extends: base.yaml\nvalues: { weight: 2, reach: 2 }",
    "armed.yml": "extends: base.yaml\nvalues: { reach: 3 }\nnames: { rename: { 'Hero_*': '*', A: null } }",
  });
  expect(values).toEqual({ weight: 2, reach: 3, own: 4 });
  expect(Object.keys(names.rename)).toEqual(["Hero_*", "*"]);
});

test("a change to one use of an alias leaves the other alone", async () => {
  const base = "attacks:\n  Jab: &quick { frames: 5 }\n  Poke: *quick";
  const { states } = await load(`${EXTENDS}attacks: { Jab: { frames: 6 } }`, { "base.yaml": base });
  expect([...states.values()].map(({ own }) => own.frames)).toEqual([6, 5]);
});

test("a path is relative to the file that it is written in", async () => {
  const base =
    "model: rig.blend\nsources: ['moves\\*.glb', { file: ../a.bvh }]\nclips: { Run: { file: run.glb } }\ncostumes: { gold: { file: gold.glb } }";
  expect(await load(`${EXTENDS}clips: { Hop: { file: hop.glb } }`, { "base.yaml": base })).toMatchObject({
    model: "../shared/rig.blend",
    costumes: { gold: { file: "../shared/gold.glb" } },
    sources: [{ file: "../shared/moves/*.glb" }, { file: "../a.bvh" }],
    clips: { Run: { file: "../shared/run.glb" }, Hop: { file: "hop.glb" } },
  });
});

test("each setting keeps its own file, line and spelling", async () => {
  const base = `${BASE}values: { code: 007 }\nclips: { Jab: { events: [{ name: hit, frame: 1, argument: 010 }] } }`;
  const { placeOf, warnings, clips } = await load(`${EXTENDS}attacks:\n  Jab:\n    iasa: 5`, { "base.yaml": base });
  expect(placeOf(["attacks", "Jab", "iasa"])).toEqual({ file: OWN, line: 4 });
  expect(placeOf(["attacks", "Jab", "windows", 1, "active"])).toEqual({ file: "shared/base.yaml", line: 3 });
  expect(placeOf(["attacks", "Kick", "cancels"])).toEqual({ file: "shared/base.yaml", line: 7 });
  expect(warnings).toMatchObject([{ code: "number-or-text", file: "shared/base.yaml", line: 9 }]);
  expect(clips.Jab.events?.[0].argument).toBe("010");
});

test.each([
  ["attacks: { Jab: { iasa: 2 } }", "attacks:\n  Jab:\n    isaa: 3", /^shared.base.yaml:3 "isaa" is not a setting/],
  ["", "\nvalues:\n\tspeed: 1", /^shared.base.yaml:3 .*Indent with spaces/],
  ["values: { speed: 1 }", "- a", /^shared.base.yaml:1 The file is a list/],
  ["", "\nextends: ../hero/character.yaml", /^shared.base.yaml:2 .*character.yaml → shared.base.yaml → hero/],
  ["", "extends: base.yaml", /^shared.base.yaml:1 .*cycle/],
  ["", "extends:\n  - bsae.yaml", /^shared.base.yaml:2 .*shared.bsae.yaml, which is not there. Did you mean base.yaml/],
  ["", "extends: platform-fighter", /^shared.base.yaml:1 .*path of a .yaml/],
  ["", "\nspec: platform-figther", /^shared.base.yaml:2 There is no spec.*"platform-fighter"\?/],
  ["spec: platform-fighter", "values:\n  dashFrame: 3", /^shared.base.yaml:2 The spec has no value/],
  ["attacks:\n  Tuant: null", BASE, /^hero.character.yaml:3 .*no such inherited setting.*"Taunt"\?$/],
  ["attacks:\n  Taunt:", BASE, /^hero.character.yaml:3 attacks.Taunt is empty/],
  ["attacks:\n  Kick: null", BASE, /^shared.base.yaml:5 Jab's fallback names "Kick"/],
  [
    "states:\n  Jab: { play: tail, iasa: 5 }",
    BASE,
    /^hero.character.yaml:3 .*same setting as attacks.Jab.iasa in shared/,
  ],
])("%j over %j is refused at its own line", async (own, base, expected) => {
  const { diagnostics = [] } = await load(EXTENDS + own, { "base.yaml": base }).then(
    (): Partial<ClipwrightError> => ({}),
    (thrown: ClipwrightError) => thrown,
  );
  const texts = diagnostics.map(({ file, line, message, fix }) => `${file}:${line} ${message} ${fix}`);
  expect(texts).toEqual([expect.stringMatching(expected)]);
});

test("an editor accepts removals and parts of maps only in a file that extends", () => {
  const changes = "attacks: { Kick: null }\nlimbs: { arm: { to: hand } }";
  expect(schemaErrors("character", parse(EXTENDS + changes))).toEqual([]);
  expect(schemaErrors("character", parse(changes))).not.toEqual([]);
  expect(schemaErrors("character", parse(`${EXTENDS}attacks: { Kick: { isaa: 3 } }`))).not.toEqual([]);
});

test("a baseline from before a finding had a file still covers it", () => {
  const finding = warning("unknown-clip", "", "", { file: OWN, line: 2 });
  const judged = judge([finding, finding], () => undefined, [{ code: "unknown-clip" }]);
  expect(judged.map(({ severity }) => severity)).toEqual(["note", "warning"]);
});
