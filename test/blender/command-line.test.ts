import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BLENDER, inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { windowsText } from "../support/states.js";

const root = temporaryFolder();

beforeAll(() =>
  inBlender(
    root,
    `
    def move(first, last):
        return {"arm:location": {first: (0, 0, 0), last: (1, 0, 0)}}

    rig, _ = new_character()
    add_action(rig, "full_hop", move(1, 10))
    markers = [("startup", 10), ("active", 13), ("event:sound whoosh", 12), ("event:dust", 14), ("iasa", 18)]
    add_action(rig, "Jab", move(10, 20), markers=markers)
    save("hero.blend")
    save("marked/marked.blend")
    bpy.context.scene.timeline_markers.new("recovery", frame=15)
    save("scene.blend")
    bpy.context.scene.timeline_markers.clear()
    add_action(rig, "jump", move(1, 5))
    save("twice.blend")
    `,
  ),
);
afterAll(() => removeFolder(root));

test("with no config and no spec, each action is a clip under its own name, and a table closes the run", async () => {
  const { exitCode, all } = await clipwright(root, ["build", "hero.blend"]);
  expect(exitCode).toBe(0);
  expect(all).toMatch(/\nCharacter +Clips +Fallbacks +Missing +Size +Time\nhero +2 +0 +0 +\d+ kB +[\d.]+ m?s$/);
  expect(all).not.toContain("\u001b");
  expect(readPublished(join(root, "out"), "hero").data.clips).toMatchObject({
    Jab: { frames: 11 },
    full_hop: { frames: 10 },
  });
});

test("output that goes to a pipe has no colour codes unless they are asked for, even in CI", async () => {
  const printed = async (FORCE_COLOR?: string) =>
    (await clipwright(root, ["build", "absent.blend"], { CI: "true", NO_COLOR: undefined, FORCE_COLOR })).all;
  expect(await printed()).toMatch(/^error +no-characters$/m);
  expect(await printed("1")).toContain("\u001b[31merror");
});

describe("with the platform-fighter spec", () => {
  const out = join(root, "fighters");
  let result: Awaited<ReturnType<typeof run>>;
  beforeAll(async () => {
    const events = "[{ name: dust, frame: 7 }, { name: late, frame: 12 }]";
    writeFiles(root, { "marked/character.yaml": `attacks: { Jab: { events: ${events} } }` });
    result = await run(root, [
      "build",
      "marked",
      "scene.blend",
      "twice.blend",
      "--spec",
      "platform-fighter",
      "--out",
      out,
    ]);
  });

  test("two actions that claim one clip fail that character alone", () => {
    expect(result.status).toBe(1);
    expect(result.findings("twice", "duplicate-clip")).toMatchObject([
      { severity: "error", clip: "Jump", message: expect.stringMatching(/"full_hop".*"jump"/) },
    ]);
    expect(Object.keys(readManifest(out).characters)).toEqual(["marked", "scene"]);
  });

  test("pose markers count from the clip's first frame, and events in settings win", () => {
    const { states, clips } = readPublished(out, "marked").data;
    expect([windowsText(states.Jab), states.Jab.iasa]).toEqual(["startup 1-3, active 4-11", 9]);
    expect(clips.Jab.events).toEqual([
      { name: "sound", frame: 3, argument: "whoosh" },
      { name: "dust", frame: 7 },
    ]);
    expect(result.findings("marked").filter(({ clip }) => clip)).toMatchObject([
      { code: "marker-clash", frame: 5 },
      { code: "event-outside-clip", frame: 12 },
      { code: "window-overlap", frame: 9 },
    ]);
  });

  test("a scene marker gets a warning that says how to move it", () => {
    expect(result.findings("scene", "scene-marker")).toMatchObject([
      { severity: "warning", blenderFrame: 15, fix: expect.stringContaining("Make Markers Local") },
    ]);
  });
});

test.each([
  [2, "build hero.blend --jobs 0", "whole number"],
  [2, "biuld", "Did you mean build?"],
  [2, "build absent.blend", "absent.blend"],
  [2, "build --config absent.ts", "no config"],
  [3, "build hero.blend --blender absent", "--blender names"],
  [3, "doctor --blender absent", "--blender names"],
])("exits with %i for %s", async (status, command, cause) => {
  const { exitCode, all } = await clipwright(root, command.split(" "));
  expect([exitCode, all]).toEqual([status, expect.stringContaining(cause)]);
  expect(all).not.toMatch(/^\s+at /m);
});

test("init starts a project and overwrites nothing, and doctor says which Blender it uses", async () => {
  const game = join(root, "game");
  writeFiles(game, { ".gitignore": "/out\r\nmine" });
  expect(await clipwright(root, ["init", "game", "--spec", "platform-fighter"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(
      /updated {2}\.gitignore\n.*game.characters, then run "npx clipwright watch" in game/s,
    ),
  });
  expect(readFileSync(join(game, ".gitignore"), "utf8")).toBe("/out\r\nmine\nnode_modules/\n.clipwright/\n*.blend1\n");
  const before = snapshot(game);
  await clipwright(game, ["init"]);
  expect(snapshot(game)).toEqual(before);

  const { exitCode, all } = await clipwright(game, ["doctor", "--blender", BLENDER], { CLIPWRIGHT_BLENDER: "absent" });
  expect(exitCode).toBe(0);
  expect(all).toMatch(/spec "platform-fighter"\n.*0 characters.*\nok +Blender \d+\.\d+.* is used$/);
  expect(all).toContain(BLENDER);
});
