import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { inBlender, REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { readManifest, readPublished, run, writeFiles } from "../support/cli.js";
import { GODOT, runGodot } from "../support/godot.js";
import { distancesFromThree, type GodotPose, type Probe } from "../support/godot-poses.js";
import { askGodot, complaintsIn, makeGodotProject } from "../support/godot-project.js";
import { randomCases } from "../support/random-cases.js";
import { type Case, publishData, runCase, SHARED } from "../support/runtime-cases.js";
import { expectedTicks, playerSteps, TIMING_CASES, TIMING_DATA, ticksIn } from "../support/timing-cases.js";

const SCENES = `
  # Names that Godot changes, morphs, objects on bones, and a frame rate that is no whole number.
  bones = [("root", None, (0, 0, 0), (0, 0, 1)), ("arm", "root", (0, 0, 1), (0.3, 0.2, 2)),
           ("a/b", "arm", (0.3, 0.2, 2), (0, 0, 3)), ("Body", "a/b", (0, 0, 3), (0, 1, 3))]
  rig, body = new_character(bones=bones, fps=24)
  bpy.context.scene.render.fps_base = 1.001
  sword = add_boxes("Sword.001", [(0, 0, 0)])
  parent_to_bone(sword, rig, "a/b")
  sword.scale = (1, -1, 2)
  parent_to_bone(add_object("Tip"), rig, "Body")
  eye = add_shape_key(body, "eye", (0.1, 0, 0))
  add_shape_key(body, "eye/R", (0, 0.1, 0))
  add_shape_key(sword, "glow", (0, 0.1, 0)).value = 0.4
  add_action(body.data.shape_keys, "Wink", {'key_blocks["eye"].value': {1: 0.25, 11: 1}, 'key_blocks["eye/R"].value': {1: 1, 6: 0}})
  eye.name = "eye:L"
  assign(body.data.shape_keys, None)
  add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 9: (0.6, 0.8, 0, 0)}, "a/b:scale": {1: (1, 1, 1), 9: (1, 2, 1)},
                           "Body:rotation_quaternion": {1: (1, 0, 0, 0), 9: (0.6, 0, 0, 0.8)}})
  add_action(rig, "Twist", {"arm:rotation_quaternion": {1: (0.6, 0, 0.8, 0), 9: (0.6, 0, 0, 0.8)}, "a/b:scale": {1: (1, 1.5, 1), 9: (2, 1, 1)}})
  for name in ("Snap", "RESET", "Hit: [a/b]"):
      add_action(rig, name, {"arm:location": {1: (0, 0, 0), 4: (0, 0, len(name)), 6: (0, 1, 0), 9: (1, 0, 0)}}, "CONSTANT")
  add_action(rig, "Curve", {"root:location": {1: (0, 0, 0), 9: (0.5, 0, 2)}, "root:rotation_quaternion": {1: (1, 0, 0, 0), 9: (0.8, 0, 0.6, 0)}})
  rig.data.bones["arm"].name = "a:b"
  for curve in (curve for action in bpy.data.actions for curve in curves(action)):
      curve.data_path = curve.data_path.replace('"arm"', '"a:b"')
  save("characters/odd/odd.blend")

  # With no skin, Godot makes no skeleton.
  new_file()
  rig = add_rig()
  parent_to_bone(add_boxes("Box", [(0, 0, 0)]), rig, "hand")
  add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 9: (0.6, 0.8, 0, 0)}, "hand:location": {1: (0, 0, 0), 9: (1, 0, 0)}})
  save("characters/rigid/rigid.blend")

  for path, reach in (("characters/post/post.blend", 1), ("next/post/post.blend", 2)):
      rig, _ = new_character()
      slide(rig, "Slide", reach)
      add_action(rig, "Lift", {"hand:location": {1: (0, reach, 0), 2: (0, reach, 0)}})
      save(path)`;
const POST = "clips: { Raise: { from: Lift, additive: rest } }\nsockets: { grip: hand }";
const SETTINGS = {
  "characters/post/character.yaml": POST,
  "next/post/character.yaml": POST,
  "characters/rigid/character.yaml": "clips: { Lean: { from: Bend, additive: rest } }\nsockets: { grip: hand }",
  "characters/odd/character.yaml": `
clips:
  Lean: { from: Bend, additive: rest }
  WinkMore: { from: Wink, additive: first }
  Curve: { loop: true, rootMotion: extract }
masks: { tip: { bones: { a/b: 1 } }, shares: { bones: { "a:b": 0.25, Body: 0.6 } } }
sockets: { tip: Tip, grip: a/b }`,
  "characters/human/character.yaml": `
clips: { Flinch: { from: Move0001, additive: first } }
masks: { upper: upperBody, flinch: hitReaction }`,
};

const root = temporaryFolder();
const game = join(root, "game");
const out = join(game, "out");
afterAll(() => removeFolder(root));

async function build(folder: string, ...args: string[]): Promise<void> {
  writeFiles(game, { [`${folder}/.gdignore`]: "" });
  const result = await run(root, ["build", ...args, "--out", join(game, folder)]);
  expect(result.findings().filter(({ severity }) => severity === "error")).toEqual([]);
}

/** Godot answers in 32-bit floats. */
function roughly(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(roughly);
  return typeof value === "number" ? expect.closeTo(value, 4) : value;
}

describe.skipIf(!GODOT)("the Godot add-on", () => {
  beforeAll(async () => {
    writeFiles(root, SETTINGS);
    await Promise.all([
      inBlender(root, SCENES).then(() => makeGodotProject(game)),
      runScript(join(REPO, "bench/blender/make_rigify.py"), [join(root, "characters/human/human.blend"), "4", "plain"]),
    ]);
    await build("out");
    const samples = ["brawler", "shuriken", "sprout"].map((id) => join(REPO, "characters", id));
    await build("out", ...samples, "--spec", "platform-fighter");
    await build("next", "next/post");
    await build("compact", "characters/post", "--profile", "compact");
  });

  describe("poses within 1 mm of three.js", () => {
    async function expectAlike(id: string, probes: Probe[]): Promise<void> {
      const { answer, complaints } = await askGodot<GodotPose[]>(game, "poses.gd", { id, probes });
      expect(complaints).toEqual([]);
      const distances = await distancesFromThree(out, id, probes, answer);
      const worst = Math.max(...distances);
      expect(worst, JSON.stringify(probes[distances.indexOf(worst)])).toBeLessThan(1);
      // Poses that are out of step must show.
      expect(Math.max(...(await distancesFromThree(out, id, probes, answer.toReversed())))).toBeGreaterThan(50);
    }

    test.each(["brawler", "shuriken", "sprout", "human", "odd", "rigid"])(
      "%s, in every clip and state, on frames, between them and past the end",
      async (id) => {
        const { clips, states } = readPublished(out, id).data;
        const plain = Object.keys(clips).filter((name) => !clips[name].additive);
        const probes = [...new Set([...plain, ...Object.keys(states)])]
          .filter((state) => !clips[states[state]?.clip ?? ""]?.additive)
          .flatMap((state) => [0, 2.7, 5, 7.25, 12.5, 41.5].map((after) => ({ state, after })));
        await expectAlike(id, probes);
      },
    );

    test("stretched states", async () => {
      const { states } = readPublished(out, "brawler").data;
      const stretched = Object.keys(states).filter((name) => states[name].play === "stretch");
      await expectAlike(
        "brawler",
        stretched.flatMap((state) => [7, 53].map((length) => ({ state, length, after: length * 0.6 }))),
      );
    });

    test.each([
      ["odd", "Twist", ["Bend", "Lean", "Wink", "WinkMore", "Snap"], ["tip", "shares"]],
      ["human", "Move0003", ["Move0002", "Flinch"], ["upper", "flinch"]],
      ["rigid", "Bend", ["Lean"], []],
    ])("%s, with masked and additive layers", async (id, state, clips, masks) => {
      const layers = clips.flatMap((clip) =>
        [undefined, ...masks].flatMap((mask) => [0, 0.4, 1].map((weight) => ({ clip, mask, weight }))),
      );
      const stacks = [...layers.map((layer) => [layer]), layers.filter(({ weight }) => weight === 0.4)];
      await expectAlike(
        id,
        stacks.flatMap((stack) => [1, 6.5].map((after) => ({ state, after, layers: stack }))),
      );
    });

    test("a layer that loops after a lead-in", async () => {
      const layers = [{ clip: "ParryFall", weight: 0.7 }];
      await expectAlike(
        "brawler",
        [3, 34.5, 36, 70].map((after) => ({ state: "Run", after, layers })),
      );
    });

    test("a game's own tree of stock nodes", async () => {
      await expectAlike("odd", [
        { own: true, state: "Twist", after: 6.5, layers: [{ clip: "Bend", mask: "tip", weight: 1 }] },
        { own: true, state: "Wink", after: 3, layers: [{ clip: "WinkMore", weight: 0.5 }] },
        { own: true, state: "Snap", after: 4.5, layers: [{ clip: "Lean", weight: 0.6 }] },
      ]);
    });
  });

  describe("answers and signals as the TypeScript runtime", () => {
    async function expectAlike(folder: string, id: string, cases: Case[]): Promise<void> {
      const library = await openLibrary((path) => readFile(join(game, folder, path)));
      const character = await library.loadFrameData(id);
      const manifest = `res://${folder}/manifest.json`;
      const { answer, complaints } = await askGodot<unknown[][]>(game, "cases.gd", { manifest, id, cases });
      expect(complaints).toEqual([]);
      for (const [index, one] of cases.entries()) {
        const ours = runCase(character, one);
        expect.soft(answer[index], one.name).toEqual(roughly(ours));
        if (one.expect)
          for (const heard of [ours, answer[index]]) expect.soft(heard, one.name).toEqual(roughly(one.expect));
      }
    }

    test("in the shared cases", async () => {
      publishData(join(game, "dummy"), SHARED.data);
      await expectAlike("dummy", "dummy", SHARED.cases);
    });

    test("on 10,000 random inputs", async () => {
      await expectAlike("out", "brawler", randomCases(readPublished(out, "brawler").data, 10_000, false));
    });

    test("in the table of timings", async () => {
      publishData(join(game, "timings"), TIMING_DATA);
      const job = { manifest: "res://timings/manifest.json", id: "dummy", cases: TIMING_CASES.map(playerSteps) };
      const { answer, complaints } = await askGodot<unknown[][]>(game, "cases.gd", job);
      expect(complaints).toEqual([]);
      expect(answer.map(ticksIn)).toEqual(TIMING_CASES.map(expectedTicks));
    });

    test.each(["brawler", "sprout"])("on each frame of each state of %s", async (id) => {
      const cases = Object.keys(readPublished(out, id).data.states).flatMap((name) =>
        [0, 9].map((length): Case => {
          const frames = Array.from({ length: 70 }, (_, index): Case["do"] => [
            ["windowAt", name, index + 1],
            ["hasFlag", name, index + 1, "invulnerable"],
            ["isActionable", name, index + 1],
            ["where"],
            ["actionable"],
            ["step", 1],
          ]);
          return {
            name,
            default: "Idle",
            do: [["play", name, length], ...frames.flat(), ["play", name], ["land"], ["status"]],
          };
        }),
      );
      await expectAlike("out", id, cases);
    });
  });

  const load = (id: string, ...folders: string[]) =>
    askGodot<{ stale: boolean; loops: Record<string, number[]> }[]>(game, "loading.gd", {
      id,
      manifests: folders.map((folder) => `res://${folder}/manifest.json`),
    });

  /** A copy of a build, with its manifest changed. */
  function variant(folder: string, change: (manifest: ReturnType<typeof readManifest>) => unknown): string {
    cpSync(join(game, "next"), join(game, folder), { recursive: true });
    const manifest = readManifest(join(game, folder));
    change(manifest);
    writeFiles(game, { [`${folder}/manifest.json`]: JSON.stringify(manifest) });
    return folder;
  }
  const damaged = () =>
    variant("damaged", (manifest) => Object.assign(manifest.characters.post.bundle, { sha256: "0" }));

  test("sets loops by the data, and marks the end of a lead-in", async () => {
    const [{ loops }] = (await load("brawler", "out")).answer;
    expect([loops.Run, loops.ForwardTilt, loops.ParryFall]).toEqual([
      [1, 24, 0],
      [0, 29, 0],
      [0, 35, 5],
    ]);
  });

  test("refuses what it cannot trust or read, and reports a stale character", async () => {
    const { answer, complaints } = await load(
      "post",
      "compact",
      damaged(),
      variant("newer", (manifest) => Object.assign(manifest, { formatVersion: 3 })),
      variant("other", (manifest) => Object.assign(manifest, { characters: { pole: manifest.characters.post } })),
      "nowhere",
      variant("stale", (manifest) => Object.assign(manifest.characters.post, { stale: true })),
    );
    const refusals = [
      "Build it with --profile standard",
      "post.glb is not the file that the manifest lists",
      "is in format 3",
      'no character "post". It has: pole',
      "Could not read res://nowhere/manifest.json",
    ].map((part) => expect.stringContaining(part));
    expect(answer).toEqual([...refusals, expect.objectContaining({ stale: true })]);
    expect(complaints).toEqual([...refusals, expect.stringContaining("the last build of post failed")]);
  });

  test("takes up a rebuild on the same frame, with its layers and sockets, and outlasts a bad one", async () => {
    cpSync(out, join(game, "live"), { recursive: true });
    const { answer, complaints } = await askGodot(game, "reloading.gd", { builds: ["out", damaged(), "next"] });
    expect(answer).toEqual(
      roughly([
        [1, "Slide", 6, 1, 0.5, 3],
        [1, "Slide", 6, 1, 0.5, 3],
        [2, "Slide", 6, 1, 1, 4],
      ]),
    );
    expect(complaints).toEqual([expect.stringContaining("is not the file that the manifest lists")]);
  });

  test("one NaN, or a snapshot of a state that is gone, is reported and stops nothing", async () => {
    const { answer, complaints } = await askGodot(game, "bad_input.gd", {});
    // Each bad call is followed by one frame, in which Slide goes 0.1 m. The layer holds the hand 1 m up.
    expect(answer).toEqual(roughly([2, 3, 4, 5, 6, 7, 8, 9].map((frame) => ["Slide", frame, (frame - 1) / 10, 3])));
    expect(complaints).toHaveLength(8);
  });

  test("plays in the editor, and adds nothing to the saved scene", async () => {
    const { stdout, stderr } = await runGodot(game, ["--editor", "res://in_editor.tscn", "--", "--report"]);
    const report = JSON.parse(/REPORT (.*)/.exec(stdout)?.[1] ?? "null");
    expect(report, stderr).toEqual({ state: "Run", textured: true, posed: true, savedNodes: 2 });
    expect(complaintsIn(stderr)).toEqual([]);
  });

  test("an exported pack has the characters, and plays the example in the docs", async () => {
    const page = readFileSync(join(REPO, "docs/godot.md"), "utf8");
    const example = /```gdscript\n([\s\S]*?)```/.exec(page)?.[1] ?? "";
    const scene = readFileSync(join(game, "in_editor.tscn"), "utf8").replace("in_editor.gd", "example.gd");
    writeFiles(game, { "example.gd": example, "example.tscn": scene.replace('"Run"', '"Idle"') });
    const elsewhere = join(root, "elsewhere");
    const pack = join(elsewhere, "game.pck");
    mkdirSync(elsewhere);
    expect(complaintsIn((await runGodot(game, ["--export-pack", "Game", pack])).stderr)).toEqual([]);
    const flags = ["--main-pack", pack, "--no-header", "--fixed-fps", "60", "--quit-after", "30", "res://example.tscn"];
    const { stdout, stderr } = await runGodot(elsewhere, flags);
    expect(complaintsIn(stderr)).toEqual([]);
    expect(stdout.split("\n")).toEqual(["true", "startup", "active", "recovery"]);
  });

  test("an untyped declaration in the add-on would fail these tests", async () => {
    const script = join(game, "addons/clipwright/untyped.gd");
    appendFileSync(script, "var loose = 1\n");
    const { stderr } = await runGodot(game, ["--check-only", "--script", script]);
    rmSync(script);
    expect(stderr).toContain('"loose" has no static type');
  });
});
