import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Matrix4, Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { BABYLON_EXAMPLE, playInBabylon, type Shown } from "../support/babylon.js";
import { inBlender, REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { ANSWERS_PROGRAM, answersOf, HAS_MONO, runCSharp } from "../support/mono.js";
import { loadInThree } from "../support/three-player.js";

const root = temporaryFolder();
const at = (path: string): string => join(root, path);
const text = (path: string): string => readFileSync(at(path), "utf8");
const config = (csharp: unknown): string => `export default ${JSON.stringify({ spec: "platform-fighter", csharp })};`;
const printedBy = (example: string): string[] =>
  [...example.matchAll(/^ *(?:console\.log|Console\.WriteLine).*\/\/ (.*)/gm)].map(([, printed]) => printed);

const CSHARP = "Assets/Characters.cs";
const IDS = ["brawler", "human", "sprout"];

beforeAll(async () => {
  for (const sample of ["brawler", "sprout"])
    cpSync(join(REPO, "characters", sample), at(`characters/${sample}`), { recursive: true });
  mkdirSync(at("characters/human"));
  await runScript(join(REPO, "bench/blender/make_rigify.py"), [at("characters/human/human.blend"), "4", "plain"]);
  writeFiles(root, { "pipeline.config.ts": config(CSHARP) });
  mkdirSync(at("node_modules"));
  symlinkSync(REPO, at("node_modules/clipwright"), "junction");
  for (const name of ["@babylonjs", "meshoptimizer"])
    symlinkSync(join(REPO, "node_modules", name), at(`node_modules/${name}`), "junction");
  for (const profile of ["standard", "compact"])
    expect((await run(root, ["build", "--out", profile, "--profile", profile])).status).toBe(0);
});
afterAll(() => removeFolder(root));

describe("the C# file of the samples and a Rigify human", () => {
  test.skipIf(!HAS_MONO)("runs the example in the docs", async () => {
    const example =
      /```csharp\n(using System;[\s\S]*?)```/.exec(readFileSync(join(REPO, "docs/csharp.md"), "utf8"))?.[1] ?? "";
    writeFiles(root, { "Game.cs": example });
    expect(await runCSharp(root, ["Game.cs", CSHARP])).toEqual(printedBy(example));
  });

  test.skipIf(!HAS_MONO)("answers as the TypeScript runtime does", async () => {
    const library = await openLibrary((path) => readFileSync(at(`standard/${path}`)));
    const expected = (await Promise.all(IDS.map((id) => library.loadFrameData(id)))).flatMap(answersOf);
    writeFiles(root, { "Answers.cs": ANSWERS_PROGRAM });
    const answers = await runCSharp(root, ["Answers.cs", CSHARP]);
    expect(expected.filter((line) => line.includes("footstep:")).length).toBeGreaterThan(10);
    expect(expected.filter((line, index) => line !== answers[index]).slice(0, 5)).toEqual([]);
    expect(answers.length).toBe(expected.length);
  });

  test("is left alone by a build of one character that changes nothing", async () => {
    const before = statSync(at(CSHARP)).mtimeMs;
    expect((await run(root, ["build", "characters/sprout", "--out", "standard"])).status).toBe(0);
    expect(statSync(at(CSHARP)).mtimeMs).toBe(before);
  });

  test("is not written by a shard, and is whole after a merge", async () => {
    const whole = text(CSHARP);
    rmSync(at(CSHARP));
    for (const shard of [1, 2]) await run(root, ["build", "--shard", `${shard}/2`, "--out", `s${shard}`]);
    expect(existsSync(at(CSHARP))).toBe(false);
    expect((await run(root, ["merge", "s1", "s2"])).status).toBe(0);
    expect(text(CSHARP)).toBe(whole);
  });

  test("takes a namespace, and refuses a bad one or a file of the game's", async () => {
    const buildWith = (csharp: object) => {
      writeFiles(root, { "other.config.ts": config(csharp), "Mine.cs": "class Mine {}" });
      return run(root, ["build", "characters/sprout", "--config", "other.config.ts", "--out", "standard"]);
    };
    await buildWith({ file: "Other.cs", namespace: "Game.Moves" });
    expect(text("Other.cs")).toBe(text(CSHARP).replace("namespace Clipwright", "namespace Game.Moves"));
    for (const [csharp, message] of [
      [{ file: "Other.cs", namespace: "My Game" }, /words joined by dots/],
      [{ file: "Mine.cs" }, /^csharp is .*Mine\.cs, which was not written by Clipwright/],
    ] as const) {
      const refused = await buildWith(csharp);
      expect([refused.status, text("Mine.cs")]).toEqual([2, "class Mine {}"]);
      expect(refused.findings(undefined, "bad-config")[0].message).toMatch(message);
    }
  });
});

describe("Babylon.js, by the example in the docs,", () => {
  // A joint's origin, and 10 cm along each of its axes.
  const POINTS = [new Vector3(), new Vector3(0.1, 0, 0), new Vector3(0, 0.1, 0), new Vector3(0, 0, 0.1)];

  async function distanceFromThreeMm(profile: string, id: string, shown: Shown[]): Promise<number> {
    const { glb, data } = readPublished(at(profile), id);
    const three = await loadInThree(glb);
    const nodes = await three.gltf.parser.getDependencies("node");
    expect(new Set(shown.map(({ clip }) => clip))).toEqual(new Set(Object.keys(data.clips)));
    let worst = 0;
    for (const { clip, clipFrame, matrices } of shown) {
      three.pose(clip, (clipFrame - 1) / data.fps);
      for (const [joint, { node }] of data.joints.entries()) {
        const matrix = new Matrix4().fromArray(matrices[joint]);
        for (const point of POINTS) {
          const theirs = point.clone().applyMatrix4(nodes[node].matrixWorld);
          worst = Math.max(worst, point.clone().applyMatrix4(matrix).distanceTo(theirs) * 1000);
        }
      }
    }
    return worst;
  }

  const exampleFor = (id: string): string =>
    id === "brawler"
      ? BABYLON_EXAMPLE
      : BABYLON_EXAMPLE.replace('"brawler"', `"${id}"`).replace(/player\.play[\s\S]*/, "");

  test.each(["standard", "compact"].flatMap((profile) => IDS.map((id) => [profile, id])))(
    "plays every clip of the %s %s within 1 mm of three.js",
    async (profile, id) => {
      const { printed, shown } = await playInBabylon(root, profile, exampleFor(id));
      expect(printed).toBe(printedBy(exampleFor(id)).join("\n"));
      expect(await distanceFromThreeMm(profile, id, shown)).toBeLessThan(1);
    },
  );

  test("shows each held pose of a 24 fps clip on its own frame", async () => {
    await inBlender(
      root,
      `
      rig, _ = new_character(fps=24)
      add_action(rig, "Steps", {"arm:location": {frame: (frame, 0, 0) for frame in range(1, 31)}}, "CONSTANT")
      save("post.blend")`,
    );
    await run(root, ["build", "post.blend", "--out", "stepped", "--spec", "none"]);
    const { fps, joints } = readPublished(at("stepped"), "post").data;
    const arm = joints.findIndex(({ name }) => name === "arm");
    const { shown } = await playInBabylon(root, "stepped", exampleFor("post").replace('"Idle"', '"Steps"'));
    expect(fps).toBe(24);
    expect(shown.map(({ matrices }) => matrices[arm][12])).toEqual(
      Array.from({ length: 30 }, (_, index) => expect.closeTo(index + 1, 3)),
    );
  });

  test("is far off in a left-handed scene", async () => {
    const example = exampleFor("human").replace("scene.useRightHandedSystem = true;", "");
    const { shown } = await playInBabylon(root, "standard", example);
    expect(await distanceFromThreeMm("standard", "human", shown)).toBeGreaterThan(100);
  });
});
