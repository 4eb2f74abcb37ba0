import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { AnimationMixer, Group, Matrix4, type SkinnedMesh, Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { distanceBetween, distanceFromMixer, openInThree } from "../support/against-mixer.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
const out = join(root, "out");
const SETTINGS = `
clips: { Lean: { from: Bend, additive: rest } }
masks: { tip: { bones: { hand: 1 } } }
sockets: { grip: hand }
states: { Later: { play: exact, frames: 9 } }
controller: { parameters: { speed: float }, layers: { base: { states: { Bend: { clip: Bend, speedBy: speed } } } } }
`;

beforeAll(async () => {
  await inBlender(
    root,
    `
    for path, reach in (("characters/post/post.blend", 1), ("next.blend", 2)):
        rig, _ = new_character()
        add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 5: (0.8, 0.6, 0, 0)},
                                 "hand:scale": {1: (1, 1, 1), 5: (2, 2, 2)}})
        add_action(rig, "Twist", {"arm:rotation_quaternion": {1: (0.6, 0, 0.8, 0), 5: (0.6, 0, 0, 0.8)}})
        add_action(rig, "Slide", {"arm:location": {1: (0, 0, 0), 11: (reach, 0, 0)},
                                  "hand:location": {1: (0, 0, 0), 11: (0, 0.5, 0)}})
        add_action(rig, "Snap", {"arm:location": {1: (0, 0, 0), 4: (0, 0, 1), 6: (0, 0, 0)}}, "CONSTANT")
        save(path)`,
  );
  for (const sample of ["brawler", "sprout"])
    cpSync(join(REPO, "characters", sample), join(root, "characters", sample), { recursive: true });
  writeFiles(root, {
    "pipeline.config.ts": 'export default { spec: "platform-fighter" };',
    "characters/post/character.yaml": SETTINGS,
  });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(REPO, join(root, "node_modules/clipwright"), "junction");
  expect((await run(root)).status).toBe(0);
  expect((await run(root, ["build", "--out", "compact", "--profile", "compact"])).status).toBe(0);
});
afterAll(() => removeFolder(root));

test.each([
  ["brawler", "out"],
  ["sprout", "out"],
  ["sprout", "compact"],
  ["post", "compact"],
])("%s from %s is posed as three's mixer poses it", async (id, folder) => {
  expect(distanceFromMixer((await openInThree(join(root, folder), id)).model)).toBeLessThan(0.25);
});

test("the compact profile asks for its decoder", async () => {
  const library = await openLibrary((path) => readFile(join(root, "compact", path)));
  await expect(library.load("post")).rejects.toMatchObject({ code: "decoder" });
});

test("the preset's hit reactions are the table's", async () => {
  const { character } = (await openInThree(out, "brawler")).model;
  const reaction = (hitstun: number, direction: "up" | "down" | "side", grounded = false) =>
    character.reactionTo({ hitstun, direction, grounded });
  expect([
    reaction(15, "side"),
    reaction(16, "up"),
    reaction(30, "down"),
    reaction(15, "side", true),
    reaction(30, "side", true),
  ]).toEqual(["HitstunLight", "HitstunMedium", "HitstunMedium", "FlinchLight", "FlinchHeavy"]);
  expect([reaction(31, "side"), reaction(31, "up"), reaction(31, "down"), reaction(31, "down", true)]).toEqual([
    "HitstunHeavy",
    "HitstunUp",
    "HitstunDown",
    "HitstunBounce",
  ]);
});

describe("blending", () => {
  test.each([
    ["Bend", 0.3, "blend"],
    ["Lean", 0.6, "add"],
  ] as const)("Twist with %s at %f equals the mixer's", async (name, weight, how) => {
    const { model } = await openInThree(out, "post");
    const { character } = model;
    const theirs = model.createModel();
    const mixer = new AnimationMixer(theirs);
    for (const [clip, share] of [
      ["Twist", how === "add" ? 1 : 1 - weight],
      [name, weight],
    ] as const) {
      mixer
        .clipAction(model.clips.filter((other) => other.name === clip)[0])
        .setEffectiveWeight(share)
        .play();
    }
    mixer.update(2.5 / 60);

    const instance = model.createInstance();
    const [pose, other] = [character.createPose(), character.createPose()];
    character.sampleClip("Twist", 3.5, pose);
    instance.show(pose);
    expect(distanceBetween(instance.object.children[0], theirs)).toBeGreaterThan(100);
    character.sampleClip(name, 3.5, other);
    character[how](pose, other, weight);
    instance.show(pose);
    expect(distanceBetween(instance.object.children[0], theirs)).toBeLessThan(0.25);
  });

  test("a mask keeps a blend to its bones, and a socket follows", async () => {
    const { character } = (await openInThree(out, "post")).model;
    const [pose, slid] = [character.createPose(), character.createPose()];
    character.sampleClip("Slide", 11, slid);
    character.blend(pose, slid, 1, character.createMask("tip"));
    const matrix = new Matrix4();
    character.socketMatrix(pose, "grip", matrix.elements, new Matrix4().makeTranslation(10, 0, 0).elements);
    expect(new Vector3().setFromMatrixPosition(matrix).toArray()).toEqual(
      [10, 2.5, 0].map((value) => expect.closeTo(value, 3)),
    );
  });
});

describe("instances", () => {
  const gripOf = (instance: { socket(name: string): Group["children"][number] }) =>
    instance.socket("grip").getWorldPosition(new Vector3()).toArray();
  const near = (...point: number[]) => point.map((value) => expect.closeTo(value, 3));

  test("share geometry, and move apart", async () => {
    const { model } = await openInThree(out, "post");
    const [a, b] = [model.createInstance({ defaultState: "Slide" }), model.createInstance()];
    a.update(5 / 60);
    expect([gripOf(a), gripOf(b)]).toEqual([near(0.5, 2.25, 0), near(0, 2, 0)]);
    const [first, second] = [a, b].map(({ object }) => object.getObjectByName("Body") as SkinnedMesh);
    expect([first.geometry === second.geometry, first.skeleton === second.skeleton]).toEqual([true, false]);
  });

  test("hold the last pose through a state with no clip", async () => {
    const instance = (await openInThree(out, "post")).model.createInstance({ defaultState: "Slide" });
    instance.update(5 / 60);
    instance.player.play("Later");
    instance.update(3 / 60);
    expect(gripOf(instance)).toEqual(near(0.5, 2.25, 0));
  });

  test("a victim's origin goes on the attacker's socket, wherever each is in the scene", async () => {
    const { model } = await openInThree(out, "post");
    const [attacker, victim] = [model.createInstance({ defaultState: "Slide" }), model.createInstance()];
    attacker.object.position.set(0, 0, 7);
    attacker.object.rotation.y = Math.PI;
    new Group().add(victim.object).position.set(3, 3, 3);
    attacker.update(5 / 60);
    victim.attachTo(attacker, "grip");
    expect(gripOf(victim)).toEqual(near(-0.5, 4.25, 7));

    attacker.show(model.character.createPose());
    victim.attachTo(attacker, "grip");
    expect(gripOf(victim)).toEqual(near(0, 4, 7));
  });

  test("take up a rebuild in place, on the same frame and with what is in their sockets", async () => {
    const folder = join(root, "swapped");
    cpSync(out, folder, { recursive: true });
    const { library, model } = await openInThree(folder, "post");
    const instance = model.createInstance({ defaultState: "Slide" });
    instance.update(5 / 60);
    const sword = new Group();
    instance.socket("grip").add(sword);
    const freed: string[] = [];
    const watch = (name: string) =>
      (instance.object.getObjectByName("Body") as SkinnedMesh).geometry.addEventListener("dispose", () =>
        freed.push(name),
      );
    watch("old");
    cpSync(join(root, "next.blend"), join(root, "characters/post/post.blend"));
    await run(root, ["build", "characters/post", "--out", folder]);
    expect(await library.refresh()).toEqual(["post"]);
    instance.update(0);
    expect([instance.player.frame, instance.object.children.length, gripOf(instance)]).toEqual([
      6,
      1,
      near(1, 2.25, 0),
    ]);
    expect(sword.getWorldPosition(new Vector3()).toArray()).toEqual(near(1, 2.25, 0));
    watch("new");
    expect(freed).toEqual(["old"]);
    model.dispose();
    expect(freed).toEqual(["old", "new"]);
  });
});

test("the examples in the docs print what they say, through the package's own exports", async () => {
  const server = createServer((request, response) => response.end(readFileSync(join(out, request.url ?? ""))));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const page = `
    const manifestUrl = "http://127.0.0.1:${(server.address() as AddressInfo).port}/manifest.json";
    const scene = new Set();
    // What a browser has for three.js to decode textures with.
    Object.assign(globalThis, { self: globalThis, createImageBitmap: async () => ({}) });`;
  const examples = ["README.md", "docs/runtime.md", "docs/combat.md", "docs/timelines.md"].flatMap((name) => [
    ...readFileSync(join(REPO, name), "utf8").matchAll(/```js\n([\s\S]*?)```/g),
  ]);
  expect(examples.length).toBeGreaterThanOrEqual(4);
  try {
    for (const [, example] of examples) {
      writeFiles(root, { "example.mjs": page + example });
      const { stdout } = await execa(process.execPath, ["example.mjs"], { cwd: root });
      expect(stdout).toBe([...example.matchAll(/^console\.log.*\/\/ (.*)/gm)].map(([, printed]) => printed).join("\n"));
    }
  } finally {
    server.closeAllConnections();
    server.close();
  }
});

test("with the generated types, the declarations compile and a wrong name does not", async () => {
  writeFiles(root, { "typed.config.ts": 'export default { spec: "platform-fighter", types: "characters.ts" };' });
  await run(root, ["build", "--config", "typed.config.ts"]);
  writeFiles(root, {
    "package.json": '{ "type": "module" }',
    "game.ts": `
      import { openLibrary, Player } from "clipwright/runtime";
      import { Controller, Timeline } from "clipwright/controller";
      import { loadCharacter } from "clipwright/three";
      import type { Characters } from "./characters.js";
      const library = await openLibrary<Characters>("manifest.json");
      const brawler = await library.load("brawler");
      new Player(brawler, { defaultState: "Idle", onEvent: (name) => name === "footstep" }).play("Jab");
      brawler.socketMatrix(brawler.createPose(), "grabBone", []);
      const post = (await loadCharacter(library, "post")).character;
      const controller = new Controller(post);
      controller.set(controller.parameter("speed"), controller.layer("base").weight);
      const a = { character: brawler, tracks: [] };
      const timeline = new Timeline({ actors: { a, b: { character: post, tracks: [{ clips: [{ clip: "Bend" }] }] } } });
      (await loadCharacter(library, "post")).createInstance().showActor(timeline.actor("b"));
      await library.load("brawlr");
      new Player(brawler).play("Jabb");
      new Player(brawler, { onEvent: (name) => name === "footsetp" });
      brawler.socketMatrix(brawler.createPose(), "grip", []);
      controller.parameter("sped");
      controller.layer("bass");
      new Controller(brawler, { onEvent: (name) => name === "footsetp" });
      new Timeline({ actors: { a, b: { character: post, tracks: [{ clips: [{ clip: "Jab" }] }] } } });
      timeline.actor("c");`,
  });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--ignoreConfig", "game.ts"];
  const { stdout } = await execa("tsc", flags, { cwd: root, preferLocal: true, localDir: REPO, reject: false });
  expect([...stdout.matchAll(/^(\S+)\((\d+),/gm)].map(([, file, line]) => `${file}:${line}`)).toEqual(
    [16, 17, 18, 19, 20, 21, 22, 23, 24].map((line) => `game.ts:${line}`),
  );
});
