import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { folderForTest } from "../support/releases.js";
import { near } from "../support/scenes.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const CONFIG = `export default {
  types: "characters.ts",
  checks: { "skin-uncovered": "off" },
  data: {
    state: { "note?": "string" },
    hitbox: { damage: "integer", "element?": ["fire", "ice"], "launch?": { angle: "number" } },
  },
};`;
const yamlOf = (startup: number, data = "{ damage: 3, launch: { angle: 45 } }") => `
attacks:
  Jab:
    windows: [{ startup: ${startup} }, { active: 2, data: { sound: "=cmd()" } }, { recovery: ${9 - startup} }]
    data: { note: quick }
    hitboxes:
      fist: { bone: hand, offset: [0, 0.5, 0], radius: 0.15, data: ${data} }
    cancels: [{ during: [6, 9], into: [Jab], when: hit }]`;

function use(blend: string, yaml: string): void {
  writeFiles(root, { "characters/hero/character.yaml": yaml });
  cpSync(join(root, `${blend}.blend`), join(root, "characters/hero/hero.blend"));
}

beforeAll(async () => {
  await inBlender(
    root,
    `
    from combat import *
    for name, reach, damage in (("near", 0.5, None), ("far", 0.62, None), ("drawn", 0.5, 4), ("edited", 0.5, 6), ("wrong", 0.5, "four")):
        rig, body = new_character()
        add_action(rig, "Jab", {"hand:location": {1: (0, 0, 0), 3: (0, 0, reach), 11: (0, 0, reach)}})
        if damage:
            add_box(rig, "HIT_kick", "arm", 0.3 if name == "edited" else 0.4, damage=damage)
        save(name + ".blend")`,
  );
  writeFiles(root, { "pipeline.config.ts": CONFIG });
  use("near", yamlOf(3));
  expect((await run(root, ["build", "--out", "before"])).findings()).toEqual([]);
});

test("inspect and its CSV give the figures and the data", async () => {
  use("near", yamlOf(3));
  const [state, character, csv] = await Promise.all(
    [["Jab"], [], ["--csv"]].map(async (more) => (await clipwright(root, ["inspect", "hero", ...more])).stdout),
  );
  expect(state).toContain("startup 3, active 2, recovery 6, reach 0.65 m");
  expect(state).toContain("fist on frames 4 to 5, radius 0.15 m, damage 3, launch.angle 45");
  expect(state).toContain("on frames 6 to 9 into Jab, when hit");
  expect(character).toMatch(/Reach +damage +launch.angle\nJab +3 +2 +6 +0.65 m +3 +45/);
  const rows = csv.split("\r\n").map((row) => row.split(",").slice(13).join());
  expect(rows.slice(0, 3)).toEqual([
    "startup,active,recovery,reach,hitboxes,state.note,window.sound,hitbox.damage,hitbox.launch.angle",
    "3,2,6,0.65,,quick,,,",
    "3,2,6,0.65,fist,quick,'=cmd(),3,45",
  ]);
});

test("diff says what a change does to the fight", async () => {
  const diff = async (blend: string, yaml: string): Promise<string> => {
    use(blend, yaml);
    await run(root, ["build", "--out", "after"]);
    return (await clipwright(root, ["diff", "before", "after"])).stdout;
  };
  expect(await diff("far", yamlOf(4))).toContain(
    "Jab reaches 12 cm further, starts a frame later and recovers a frame sooner.",
  );
  const stronger = await diff("near", yamlOf(3, "{ damage: 5, launch: { angle: 45 } }").replace("[6, 9]", "[6, 8]"));
  expect(stronger).toContain("Jab has damage 3 → 5 on the hitbox fist.");
  expect(stronger).toContain("6–9 into Jab when hit → 6–8 into Jab when hit");
  expect(await diff("near", yamlOf(3).replace("[0, 0.5, 0]", "[0.1, 0.5, 0]"))).toContain(
    "moves the hitbox fist by 10 cm on frame 4",
  );
  expect(await diff("drawn", yamlOf(3))).toContain("gains the hitbox kick");
});

test.each([
  ["{ damge: 3 }", '"damge" is not a setting', 'Did you mean "damage"?'],
  ["{ damage: 2.5 }", "must be a whole number", "Correct"],
  ["{ damage: 3, element: fier }", 'must be "fire" or "ice"', '"fire"'],
])("data of %s fails the build with its line", async (data, message, fix) => {
  use("near", yamlOf(3, data));
  const result = await run(root, ["check"]);
  expect(result.status).not.toBe(0);
  expect(result.findings()).toContainEqual(
    expect.objectContaining({
      severity: "error",
      line: 7,
      message: expect.stringContaining(message),
      fix: expect.stringContaining(fix),
    }),
  );
});

test("so does a state's, and an empty's names its file", async () => {
  use("near", yamlOf(3).replace("note:", "notes:"));
  expect((await run(root, ["check"])).findings()).toMatchObject([{ severity: "error", line: 5 }]);
  use("wrong", yamlOf(3));
  expect((await run(root, ["check"])).findings()).toMatchObject([
    {
      code: "bad-data",
      file: "characters/hero/hero.blend",
      message: expect.stringContaining('HIT_kick.damage is "four"'),
    },
  ]);
});

test("a number that may be meant as text gets a warning", async () => {
  use("near", yamlOf(3).replace('"=cmd()"', "007"));
  expect((await run(root, ["check"])).findings()).toMatchObject([{ code: "number-or-text", line: 4 }]);
});

test("the generated types know the data", async () => {
  use("near", yamlOf(3));
  await run(root, ["build"]);
  mkdirSync(join(root, "node_modules"));
  symlinkSync(REPO, join(root, "node_modules/clipwright"), "junction");
  const game = `import type { Character } from "clipwright/runtime";
    import type { Characters } from "./characters.js";
    declare const hero: Character<Characters["hero"]>;
    const [{ data }] = hero.hitboxesAt("Jab", 4);
    export const right: [number, "fire" | "ice" | undefined, string | undefined] = [data.damage, data.element, hero.stateData("Jab")?.note];
    data.damge;
    export const angle: string | undefined = data.launch?.angle;`;
  writeFiles(root, { "package.json": '{ "type": "module" }', "game.ts": game });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--ignoreConfig", "game.ts"];
  const { stdout } = await execa("tsc", flags, { cwd: root, preferLocal: true, localDir: REPO, reject: false });
  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(["game.ts(6", "game.ts(7"]);
});

test("boxes leave the bundle as it is, and an edited empty gives the bytes of a clean build", async () => {
  use("near", "");
  await run(root, ["build", "--out", "bare"]);
  expect(readPublished(join(root, "bare"), "hero").data).not.toHaveProperty("boxes");
  expect(readManifest(join(root, "bare")).characters.hero.bundle).toEqual(
    readManifest(join(root, "before")).characters.hero.bundle,
  );

  use("drawn", yamlOf(3));
  await run(root, ["build", "--out", "warm"]);
  use("edited", yamlOf(3));
  await run(root, ["build", "--out", "warm"]);
  await run(root, ["build", "--out", "clean", "--cache-dir", "empty"]);
  expect(snapshot(join(root, "warm"))).toEqual(snapshot(join(root, "clean")));
  expect(readFileSync(join(root, "warm/hero/hero.json"), "utf8")).toContain('"radius":0.3,"data":{"damage":6}');
});

test("the proposed hurtboxes fit the skin, and pass the check", async () => {
  use("near", "");
  const { stdout } = await clipwright(root, ["hurtboxes", "hero"]);
  const { hurtboxes } = parse(stdout);
  // Each bone has a cube of 0.2 m at its middle, whose faces are 0.1 m away and whose corners are 0.17 m away.
  expect(Object.keys(hurtboxes)).toEqual(["root", "arm", "hand"]);
  for (const { offset, to, radius } of Object.values<{ offset: number[]; to: number[]; radius: number }>(hurtboxes)) {
    expect(offset.map((value, axis) => Math.round((value + to[axis]) * 10) / 20 + 0)).toEqual(near(0, 0.5, 0));
    expect(radius).toBeCloseTo(0.14, 1);
  }
  use("near", `${stdout}\nchecks: { skin-uncovered: error }`);
  expect((await run(root, ["check"])).findings()).toEqual([]);
});

test("hurtboxes keeps a failure out of its output, which may be going to character.yaml", async () => {
  const cwd = folderForTest();
  writeFiles(cwd, { "pipeline.config.ts": "export default { profile: 3 };" });
  const { exitCode, stdout, stderr } = await clipwright(cwd, ["hurtboxes", "hero"]);
  expect([exitCode, stdout, stderr]).toEqual([2, "", expect.stringContaining("bad-config")]);
});
