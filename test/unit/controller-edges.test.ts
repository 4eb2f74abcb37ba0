import { describe, expect, test } from "vitest";
import { controlled } from "../support/controlled.js";

const PARAMETERS = `{ go: trigger, now: { type: trigger, bufferSeconds: 0 }, a: bool, b: bool, n: float, constructor: bool }`;
const layers = (...each: string[]) =>
  `{ parameters: ${PARAMETERS}, layers: { ${each.map((layer, index) => `l${index}: { ${layer} }`)} } }`;

describe("transitions", () => {
  test("of two from any state that both hold, the first wins for good", async () => {
    const { set, frames, log } = await controlled(
      layers("any: [{ to: Cut, when: a }, { to: Chop, when: b }], states: { Idle: Idle, Cut: Cut, Chop: Chop }"),
    );
    set("a");
    set("b");
    frames(3);
    expect(log).toEqual(["+Idle", "-Idle", "+Cut"]);
  });

  test("one that waits for a fade begins as that ends, within a step", async () => {
    const { controller, set } = await controlled(
      layers(`states: { Idle: { transitions: [{ to: Cut, when: a, seconds: 0.1, interruptedBy: none }] },
        Cut: { clip: Cut, transitions: [{ to: Walk, when: a }] }, Walk: Walk }`),
    );
    set("a");
    controller.update(0.5);
    expect(controller.layers[0].phase).toBeCloseTo(0.4, 6);
  });

  test("the exit time of a loop that is fading out is met", async () => {
    const { controller, set } = await controlled(
      layers(`states: { Idle: Idle, Cut: Cut, Walk: { clip: Walk, transitions: [
        { to: Idle, when: a, seconds: 1, interruptedBy: source }, { to: Cut, exitTime: 0.3 }] } }, start: Walk`),
    );
    set("a");
    controller.update(0.4);
    expect(controller.layers[0]).toMatchObject({ state: "Cut", phase: expect.closeTo(0.2, 6) });
  });

  test("a share is of the state's length at its present speed", async () => {
    const { controller, set, frames } = await controlled(
      layers(
        "states: { Walk: { clip: Walk, speedBy: n, transitions: [{ to: Idle, when: a, share: 1 }] }, Idle: Idle }",
      ),
    );
    set("n", 2);
    set("a");
    expect([29, 1].map((count) => frames(count) && controller.layers[0].fading)).toEqual([true, false]);
  });

  // Run's feet fall on frames 7 and 19 of 30, and Gallop's on 1, 11, 21 and 31.
  test.each([
    ["Run, sync: feet", "Run", 19],
    ["Run", "Run, sync: feet", 13],
    ["Run, sync: feet", "Gallop, sync: feet", 11],
  ])("keepPhase from %s to %s", async (from, to, frame) => {
    const { controller, set, frames } = await controlled(
      layers(
        `states: { A: { clip: ${from}, transitions: [{ to: B, when: a, keepPhase: true }] }, B: { clip: ${to} } }`,
      ),
    );
    frames(12);
    set("a");
    controller.update(0);
    expect(controller.layers[0]).toMatchObject({ state: "B", clipFrame: expect.closeTo(frame, 6) });
  });

  test("a name that every object has is like any other", async () => {
    const { set, frames } = await controlled(
      layers("states: { valueOf: { transitions: [{ to: toString, when: constructor }] }, toString: Idle }"),
    );
    set("constructor");
    expect(frames(1)).toBe("toString");
  });
});

describe("states", () => {
  test("a lead-in is part of the first cycle only", async () => {
    const { controller, frames, log } = await controlled(layers("states: { Crouch: Crouch }"));
    const [layer] = controller.layers;
    const seen = [30, 20, 10].flatMap((count) => (frames(count) ? [layer.phase, layer.clipFrame] : []));
    expect(seen).toEqual([1, 11, 2, 11, 2.5, 21].map((value) => expect.closeTo(value, 6)));
    expect(log).toEqual(["+Crouch", "breath", "breath", "breath"]);
  });

  test("a mirror image has its source's windows", async () => {
    const { controller, frames } = await controlled(layers("states: { Left: { clip: Cut, mirror: true } }"));
    frames(10);
    expect(controller.layers[0]).toMatchObject({ clip: "Cut_Mirror", window: { name: "active" } });
  });

  test("a first state chooses by what the game has set, and keeps a clip that plays once though another loops", async () => {
    const { controller, set, frames } = await controlled(
      layers("states: { A: { blend: choice, by: n, motions: [{ at: 0, clip: Idle }, { at: 1, clip: Cut }] } }"),
    );
    const clips = [1, 0].map((n) => (set("n", n) ?? frames(1)) && controller.layers[0].clip);
    expect(clips).toEqual(["Cut", "Cut"]);
  });
});

describe("callbacks", () => {
  test.each(["go", "now"])("every layer sees the trigger %s that one sets", async (trigger) => {
    const waits = `states: { A: { transitions: [{ to: B, when: ${trigger} }] }, B: {} }`;
    const { set, frames } = await controlled(layers(waits, "states: { Setter: {} }", waits), {
      onStateEnter: (state) => state === "Setter" && set(trigger),
    });
    expect(frames(2)).toBe("B Setter B");
  });

  test("cannot save a step that is half done", async () => {
    const { controller, frames } = await controlled(layers("states: { Idle: Idle }"), {
      onStateEnter: () => controller.save(),
    });
    expect(() => frames(1)).toThrow(/callback cannot call save/);
    expect(frames(1)).toBe("Idle");
  });
});

describe("combos", () => {
  const fighter = layers(`
    combos: [{ on: go, chain: [Cut, Chop, Spin] }, { on: go, from: [Crouch], chain: [Lunge] }],
    states: { Idle: Idle, Cut: Cut, Chop: Chop, Spin: Spin, Crouch: Crouch, Lunge: Lunge, Jump: Jump,
      Run: { clip: Run, transitions: [{ to: Jump, when: go }] } }`);

  test.each([
    ["Idle", "Cut"],
    ["Chop", "Spin"],
    ["Crouch", "Lunge"],
    ["Run", "Jump"],
  ])("a press in %s starts %s, and nothing else", async (from, to) => {
    const { controller, set, frames } = await controlled(fighter);
    controller.layers[0].play(from);
    frames(15);
    set("go");
    expect(frames(1)).toBe(to);
    controller.layers[0].play("Idle");
    expect(frames(1)).toBe("Idle");
  });
});

describe.each([1, 7, 60])("root motion in %d steps", (steps) => {
  async function placeAfterASecond(...each: string[]) {
    const { controller, set } = await controlled(layers(...each));
    set("a");
    for (let step = 0; step < steps; step++) controller.update(1 / steps);
    return controller.place;
  }

  test("a fade goes at the mean of two speeds", async () => {
    const { z } = await placeAfterASecond(
      "states: { Walk: { clip: Walk, transitions: [{ to: Run, when: a, seconds: 0.5 }] }, Run: Run }",
    );
    expect(z).toBeCloseTo(2.5 * 0.5 + 4 * 0.5, 6);
  });

  test("a layer replaces the one below for as long as it plays", async () => {
    const { z } = await placeAfterASecond(
      "states: { Walk: Walk }",
      "states: { Run: { clip: Run, transitions: [{ to: Rest, seconds: 0 }] }, Rest: {} }",
    );
    expect(z).toBeCloseTo(4 * 0.5 + 0.5, 6);
  });

  test("what follows a turn goes the new way", async () => {
    const place = await placeAfterASecond(
      "states: { Turn: { clip: Turn, transitions: [{ to: Walk, seconds: 0 }] }, Walk: Walk }",
    );
    expect(place).toMatchObject({ x: expect.closeTo(58 / 60, 6), z: expect.closeTo(0, 6) });
  });
});
