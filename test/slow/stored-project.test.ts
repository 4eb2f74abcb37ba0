import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clipwright, readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { GODOT } from "../support/godot.js";
import { distancesFromThree, type GodotPose } from "../support/godot-poses.js";
import { askGodot, makeGodotProject } from "../support/godot-project.js";
import { folderForTest } from "../support/releases.js";
import { near } from "../support/scenes.js";
import { BLENDER_POSES, STORED, STORED_2, storedProject } from "../support/stored.js";
import { expectStoredProject } from "../support/stored-lamp.js";

test("the stored settings build what they built then, into a stored manifest whose other character stays", async () => {
  const root = storedProject("compact");
  const [out, stored] = [join(root, "out"), join(STORED, "compact")];
  expect((await run(root, ["build", "characters/hero"])).status).toBe(0);
  expect(readManifest(out).characters.post).toEqual(readManifest(stored).characters.post);
  expect(snapshot(join(out, "post"))).toEqual(snapshot(join(stored, "post")));
  expect(Object.keys(snapshot(join(out, "hero")))).toEqual(["hero.glb", "hero.json"]);

  const { stdout } = await clipwright(root, ["diff", stored, out, "--format", "json"]);
  const [{ clipsRemoved, clipsMoved, frameData }] = JSON.parse(stdout).characters;
  // A later release may add fields.
  const changed = frameData.filter(({ old }: { old: unknown }) => old !== null);
  expect({ clipsRemoved, clipsMoved, changed }).toEqual({ clipsRemoved: [], clipsMoved: [], changed: [] });
});

test("the stored baseline excuses its findings, which fail the strict project without it", async () => {
  const root = storedProject("standard");
  const excused = await run(root, ["check"]);
  const known = excused.findings().filter(({ baselined }) => baselined);
  expect(excused.status).toBe(0);
  expect(known.map(({ code }) => code).sort()).toEqual(["end-pose", "end-pose", "missing-states", "window-overlap"]);
  rmSync(join(root, "clipwright-baseline.json"));
  expect((await run(root, ["check"])).status).toBe(1);
});

test.skipIf(!GODOT)("the Godot add-on plays the stored bundle as Blender did", async () => {
  const root = storedProject("standard");
  writeFiles(root, { "out/.gdignore": "", "characters/.gdignore": "", "game/.gdignore": "" });
  await makeGodotProject(root);
  // The state Grab ends before its clip does.
  const { Grab, ...whole } = BLENDER_POSES;
  const frames = Object.entries({ ...whole, Grab: Grab.slice(0, 4) }).flatMap(([state, poses]) =>
    poses.map(({ heads }, after) => ({ probe: { state, after }, heads })),
  );
  const probes = frames.map(({ probe }) => probe);
  const { answer, complaints } = await askGodot<GodotPose[]>(root, "poses.gd", { id: "hero", probes });
  expect(complaints).toEqual([]);
  const { joints } = readPublished(join(root, "out"), "hero").data;
  for (const [index, { probe, heads }] of frames.entries()) {
    for (const [bone, at] of Object.entries(heads)) {
      const { node = -1 } = joints.find(({ name }) => name === bone) ?? {};
      expect(answer[index].nodes[node].slice(9), `${bone} in ${JSON.stringify(probe)}`).toEqual(near(...at));
    }
  }
});

test("format 2's stored settings build what they built then, over the stored output", async () => {
  const root = folderForTest();
  cpSync(join(STORED_2, "project"), root, { recursive: true });
  cpSync(join(STORED_2, "standard"), join(root, "out"), { recursive: true });
  const built = await run(root);
  expect([built.status, built.findings("bolt", "check-skipped")]).toEqual([0, []]);
  await expectStoredProject(join(root, "out"));
});

test.skipIf(!GODOT)("the Godot add-on plays format 2's stored bundle and pack as three.js does", async () => {
  const root = folderForTest();
  const out = join(root, "out");
  cpSync(join(STORED_2, "standard"), out, { recursive: true });
  writeFiles(out, { ".gdignore": "" });
  await makeGodotProject(root);
  const probes = ["Flash", "Taunt"].map((state) => ({
    state,
    after: 4,
    costume: "formal",
    palette: "green",
  }));
  const { answer, complaints } = await askGodot<GodotPose[]>(root, "poses.gd", { id: "lamp", probes });
  expect(complaints).toEqual([]);
  expect(Math.max(...(await distancesFromThree(out, "lamp", probes, answer)))).toBeLessThan(1);
});
