import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openLibrary, Player } from "../../src/runtime/index.js";
import { REPO } from "../support/blender.js";
import { controlled } from "../support/controlled.js";
import { publishedInMemory } from "../support/in-memory.js";
import { SCENES, storedHero } from "../support/stored-scenes.js";

const OF_RELEASE_1: Record<string, { snapshot: number[]; shown: unknown[] }> = JSON.parse(
  readFileSync(join(REPO, "test/fixtures/snapshots-1.0.json"), "utf8"),
);

describe.each(Object.entries(SCENES))("a %s", (kind, make) => {
  const { snapshot: bare, shown } = OF_RELEASE_1[kind];
  const expected = shown.map((value) => (typeof value === "number" ? expect.closeTo(value, 4) : value));

  test("goes on from a snapshot of release 1.0 as that release did", async () => {
    const { subject, goOn } = make(await storedHero());
    subject.restore(bare);
    const again = subject.save();
    expect(goOn()).toEqual(expected);
    subject.restore(again);
    expect(goOn()).toEqual(expected);
  });

  test("goes on from its own snapshot, sent as JSON to another load", async () => {
    const [sender, receiver] = [make(await storedHero()), make(await storedHero())];
    sender.begin();
    receiver.subject.restore(JSON.parse(JSON.stringify([...sender.subject.save()])));
    expect(receiver.goOn()).toEqual(expected);
  });

  test("refuses one that is damaged or of another kind, and stays as it was", async () => {
    const hero = await storedHero();
    const { subject, begin, goOn } = make(hero);
    const good = [...subject.save()];
    begin();
    const others = Object.values(SCENES).flatMap((other) => (other === make ? [] : [other(hero).subject.save()]));
    const damaged = [good.slice(0, bare.length), Float32Array.from(good), good.with(-1, 0.5), bare.with(1, Number.NaN)];
    for (const bad of [...others, ...damaged, []]) expect(() => subject.restore(bad)).toThrow(RangeError);
    expect(goOn()).toEqual(expected);
  });
});

describe("a player's snapshot", () => {
  const build = (...names: string[]) => {
    const states = Object.fromEntries(names.map((name) => [name, { clip: null, play: "exact", frames: 5 }]));
    return publishedInMemory({ hero: { states }, foe: { states } });
  };
  const fresh = async (id: string, ...names: string[]) =>
    new Player(await (await openLibrary(build(...names).read)).loadFrameData(id));

  test("keeps its states between a reloaded copy and a fresh load of the same build", async () => {
    const { files, read } = build("Idle", "Jab", "Kick");
    const library = await openLibrary(read);
    const player = new Player(await library.loadFrameData("hero"));
    const bare = OF_RELEASE_1.player.snapshot.map((_, slot) => Number(slot < 2));
    player.restore(bare);
    expect(player.state).toBe("Jab");
    Object.assign(files, build("Block", "Idle", "Jab", "Kick").files);
    await library.refresh();
    expect(() => player.restore(bare)).toThrow(/from Clipwright 1.0/);
    player.play("Kick");
    player.queue("Block");
    const peer = await fresh("hero", "Block", "Idle", "Jab", "Kick");
    peer.restore(player.save());
    expect(peer.state).toBe("Kick");
    peer.step(5);
    expect(peer.state).toBe("Block");
  });

  test("is refused by a build without its state, and by another character", async () => {
    const snapshot = await fresh("hero", "Idle", "Kick").then((player) => {
      player.play("Kick");
      return player.save();
    });
    const [lacking, foe] = [await fresh("hero", "Idle", "Jab"), await fresh("foe", "Idle", "Kick")];
    expect(() => lacking.restore(snapshot)).toThrow(/state that this build of hero does not have/);
    expect(() => foe.restore(snapshot)).toThrow(/not a snapshot of a player of foe/);
    expect(() => lacking.restore(OF_RELEASE_1.player.snapshot.with(0, 2))).toThrow(/from Clipwright 1.0/);
    expect([lacking.state, foe.state]).toEqual([undefined, undefined]);
  });
});

describe("a controller's snapshot, after a hot reload", () => {
  const BASE = "base: { states: { Idle: Idle, Walk: Walk, Run: Run } }";
  const TOP = "top: { states: { Rest: {}, Cut: Cut } }";
  const yaml = (layers: string, parameters = "a: float, b: float") =>
    `{ parameters: { ${parameters} }, layers: { ${layers} } }`;

  /** Half way through a fade from Walk to Run. */
  async function saved() {
    const running = await controlled(yaml(`${BASE}, ${TOP}`));
    const { controller, set, frames } = running;
    set("a", 0.25);
    set("b", 2);
    controller.layer("base").play("Walk");
    controller.layer("top").play("Cut");
    controller.layer("base").play("Run", 0.2);
    frames(6);
    return { ...running, snapshot: controller.save() };
  }

  test("goes on as it would have, though states, layers and parameters have moved", async () => {
    const [{ controller, snapshot, rebuild, set, frames }, untouched] = [await saved(), await saved()];
    await rebuild(
      yaml(`${TOP}, base: { states: { Jump: Jump, Run: Run, Idle: Idle, Walk: Walk } }`, "b: float, a: float"),
    );
    controller.layer("base").play("Jump");
    set("a", 9);
    controller.restore(snapshot);
    expect(["a", "b"].map((name) => controller.get(controller.parameter(name)))).toEqual([0.25, 2]);
    expect(controller.layer("base").fading).toBe(true);
    expect([frames(3), untouched.frames(3)]).toEqual(["Cut Run", "Run Cut"]);
    expect(controller.layer("base").phase).toBe(untouched.controller.layer("base").phase);
    // A rollback game goes on writing over the snapshots that it has.
    expect(controller.save(snapshot)).toBe(snapshot);
  });

  test("is in the state that a finished fade led to", async () => {
    const { controller, rebuild, frames } = await saved();
    frames(12);
    const snapshot = controller.save();
    await rebuild(yaml(`base: { states: { Idle: Idle, Run: Run } }, ${TOP}`));
    controller.layer("base").play("Idle");
    controller.restore(snapshot);
    expect(frames(0)).toBe("Run Cut");
  });

  test.each([
    [
      "its state",
      yaml(`base: { states: { Idle: Idle, Walk: Walk, Jump: Jump } }, ${TOP}`),
      /state that it plays in base/,
    ],
    ["the state that it fades from", yaml(`base: { states: { Idle: Idle, Run: Run } }, ${TOP}`), /state that it plays/],
    ["a layer", yaml(BASE), /one of its layers/],
    ["a parameter's type", yaml(`${BASE}, ${TOP}`, "a: int, b: float"), /its value of a/],
  ])("throws and changes nothing if the build has lost %s", async (_, next, reason) => {
    const { controller, snapshot, rebuild, frames } = await saved();
    await rebuild(next);
    frames(2);
    const before = controller.save();
    expect(() => controller.restore(snapshot)).toThrow(reason);
    expect(controller.save()).toEqual(before);
  });

  test("is refused if release 1.0 saved it", async () => {
    const hero = await storedHero();
    const { subject } = SCENES.controller(hero);
    await hero.swap(hero.contents);
    expect(() => subject.restore(OF_RELEASE_1.controller.snapshot)).toThrow(/from Clipwright 1.0/);
  });
});

test("a blend follows a parameter that was set just before the snapshot", async () => {
  const yaml = `
parameters: { speed: float }
layers: { base: { states: { Move: { blend: 1d, by: speed, motions: [{ at: 1, clip: Walk }, { at: 4, clip: Run }] } } } }`;
  const { controller } = await controlled(yaml);
  controller.set(controller.parameter("speed"), 4);
  controller.update(0.1);
  controller.set(controller.parameter("speed"), 1);
  const slowed = controller.save();
  controller.update(0.1);
  controller.restore(slowed);
  expect(controller.layer("base").clip).toBe("Run");
  controller.update(0.1);
  expect(controller.layer("base").clip).toBe("Walk");
});
