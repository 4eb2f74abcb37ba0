import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readPublished, run, writeFiles } from "../support/cli.js";
import { loadInThree } from "../support/three-player.js";

const root = temporaryFolder();
const BASELINE = join(root, "clipwright-baseline.json");

/** Both clips have 5 frames, so a state of any other length gives a clip-length warning. */
function configure({ states = { Bow: 8, Wave: 9 } as Record<string, number>, config = "", yaml = "" }): void {
  const exact = Object.fromEntries(Object.entries(states).map(([name, frames]) => [name, { play: "exact", frames }]));
  writeFiles(root, {
    "characters/hero/character.yaml": yaml,
    "pipeline.config.ts": `
      import { defineCheck, defineConfig, definePass } from "clipwright";
      export default defineConfig({
        spec: { name: "game", states: ${JSON.stringify(exact)} },
        body: { leftFoot: "left", rightFoot: "right" },
        ${config}
      });`,
  });
}

const levels = async (...flags: string[]) => {
  const result = await run(root, ["check", ...flags]);
  return [
    result.status,
    ...result
      .findings()
      .map(({ clip, severity }) => `${clip} ${severity}`)
      .sort(),
  ];
};

beforeAll(() =>
  inBlender(
    root,
    `
    feet = [("left", "root", (0.2, 0, 0.2), (0.2, 0, 0)), ("right", "root", (-0.2, 0, 0.2), (-0.2, 0, 0))]
    rig, _ = new_character(bones=THREE_BONES + feet)
    add_action(rig, "Bow", {"hand:location": {1: (0, 0, 0), 5: (0, 0.4, 0)}})
    add_action(rig, "Wave", {"hand:location": {1: (0, 0, 0), 5: (0.1, 0, 0)}})
    save("characters/hero/hero.blend")`,
  ),
);
beforeEach(() => rmSync(BASELINE, { force: true }));
afterAll(() => removeFolder(root));

test("a rule is a warning, --strict fails on it, and check publishes nothing", async () => {
  configure({});
  expect(await levels()).toEqual([0, "Bow warning", "Wave warning"]);
  expect(await levels("--strict")).toEqual([1, "Bow warning", "Wave warning"]);
  expect(existsSync(join(root, "out"))).toBe(false);
});

test("a clip's level wins over its character's, and that over the project's", async () => {
  const config = 'checks: { "clip-length": "error" },';
  configure({ config });
  expect(await levels()).toEqual([1, "Bow error", "Wave error"]);
  configure({ config, yaml: "checks: { clip-length: note }\nclips: { wave: { checks: { clip-length: off } } }" });
  expect(await levels("--strict")).toEqual([0, "Bow note"]);
});

test("a misspelt code is refused, with the nearest", async () => {
  configure({ yaml: "\nchecks: { clip-lenght: off }" });
  const result = await run(root, ["check"]);
  expect(result.status).toBe(2);
  expect(result.findings()).toMatchObject([{ line: 2, fix: 'Did you mean "clip-length"?' }]);
});

test("with a baseline, --strict fails only on a new finding", async () => {
  configure({ states: { Bow: 8, Wave: 5 } });
  expect(await levels("--strict", "--update-baseline")).toEqual([0, "Bow note"]);
  expect(JSON.parse(readFileSync(BASELINE, "utf8"))).toEqual({
    formatVersion: 1,
    characters: { hero: [{ code: "clip-length", clip: "Bow" }] },
  });
  expect((await run(root, ["build", "--strict", "--out", "strict"])).status).toBe(0);

  configure({ states: { Bow: 12, Wave: 9 } });
  expect(await levels("--strict")).toEqual([1, "Bow note", "Wave warning"]);
  configure({ states: { Bow: 5, Wave: 5 } });
  await levels("--update-baseline");
  expect(JSON.parse(readFileSync(BASELINE, "utf8")).characters).toEqual({});
});

test("a broken baseline is refused", async () => {
  configure({});
  writeFiles(root, { "clipwright-baseline.json": "<<<<<<< ours" });
  const result = await run(root, ["check"]);
  expect([result.status, result.findings()[0].code]).toEqual([2, "bad-baseline"]);
});

const ceiling = (metres: number): string => `
  customChecks: [defineCheck({
    code: "low-hand",
    *run({ clip, states }) {
      const [, height] = clip.position("hand", clip.frames);
      if (height > ${metres}) yield { message: states.join(), fix: "Lower it.", frame: clip.frames, measured: height };
    },
  })],`;

const lift = (metres: number): string => `
  passes: [definePass({
    name: "lift",
    run(clip) {
      if (clip.name === "Wave") for (const pose of clip.frames.keys()) clip.matrix("hand", pose)[10] += ${metres};
    },
  })],`;

test("a project's own check sees the poses, and runs again when its code changes", async () => {
  configure({ states: { Bow: 5 }, config: ceiling(2.3) });
  const result = await run(root, ["check"]);
  expect(result.findings()).toMatchObject([
    {
      code: "low-hand",
      severity: "warning",
      clip: "Bow",
      message: "Bow",
      frame: 5,
      blenderFrame: 5,
      measured: expect.closeTo(2.4, 5),
    },
  ]);
  configure({ states: { Bow: 5 }, config: ceiling(2.5) });
  expect(await levels()).toEqual([0]);
});

test("a project's own pass changes what is published and checked, with no job for Blender", async () => {
  for (const metres of [0.6, 0.7]) {
    configure({ states: { Bow: 5 }, config: lift(metres) + ceiling(2.5) });
    const result = await run(root, ["build", "--out", "lifted"]);
    expect(result.of("finished")[0].blenderJobs).toBe(0);
    expect(result.findings()).toMatchObject([{ clip: "Wave", measured: expect.closeTo(2 + metres, 5) }]);
    const player = await loadInThree(readPublished(join(root, "lifted"), "hero").glb);
    player.pose("Wave", 0);
    expect(player.point("hand")[1]).toBeCloseTo(2 + metres, 3);
  }
});

test("a project's own code that throws fails the character, and is named", async () => {
  configure({ config: 'passes: [{ name: "typo", run: (clip) => void clip.matrix("hnad", 0) }],' });
  const result = await run(root, ["check"]);
  expect(result.status).toBe(1);
  expect(result.findings("hero", "custom-code")[0].message).toBe(
    'The project\'s pass "typo" failed: There is no bone "hnad". Did you mean "hand"?',
  );
});

test("JUnit fails the findings that failed the character, and is well-formed whatever the names", async () => {
  configure({ yaml: "attacks: { '<b>&\"': { clip: Wave, windows: [{ '<i>': 9 }] } }" });
  const count = async (...flags: string[]) => {
    writeFiles(root, { "report.xml": (await clipwright(root, ["check", "--reporter", "junit", ...flags])).stdout });
    return readFileSync(join(root, "report.xml"), "utf8").match(/<failure /g)?.length ?? 0;
  };
  expect([await count(), await count("--strict")]).toEqual([0, 3]);
  const parsed = await inBlender(
    root,
    `
    import xml.etree.ElementTree as tree
    suite = tree.parse("report.xml").getroot()[0]
    answer([suite.get("name"), suite.get("failures"), suite[-1][0].get("message")])`,
  );
  expect(parsed).toEqual(["hero", "3", "Its windows run to frame 9, from <i> on, but it has only 5 frames."]);
});

test("GitHub gets an annotation for each finding, on the file", async () => {
  configure({ states: { Bow: 8 } });
  const { stdout } = await clipwright(root, ["check", "--reporter", "github"], { GITHUB_WORKSPACE: root });
  expect(stdout.split("\n")).toEqual([
    "::warning file=characters/hero/hero.blend,title=clip-length%3A hero / Bow%2C frame 5 (Blender frame 5)" +
      "::clip-length: hero / Bow, frame 5 (Blender frame 5)%0AIt has 5 frames, and Bow needs exactly 8.%0AKey it up to frame 8.",
  ]);
});
