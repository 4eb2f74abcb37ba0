import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Controller, damageTier } from "../../src/controller/index.js";
import type { Place } from "../../src/runtime/index.js";
import { controlled } from "../support/controlled.js";

const JUMPER = `
parameters: { jump: trigger, late: { type: trigger, bufferSeconds: 0.1 }, speed: float, hurt: bool, weapon: int }
layers:
  base:
    any: [{ to: Cut, when: [hurt, weapon != 2], seconds: 0 }]
    states:
      Idle:
        clip: Idle
        transitions: [{ to: Jump, when: jump, seconds: 0.1 }, { to: Jump, when: late }, { to: Walk, when: speed > 0.5 }]
      Walk: { clip: Walk, transitions: [{ to: Idle, when: speed <= 0.5, exitTime: 0.25, share: 0.5 }] }
      Jump: { clip: Jump, transitions: [{ to: Idle, seconds: 0 }] }
      Cut: { clip: Cut, transitions: [{ to: Idle, when: not hurt }] }`;

describe("transitions", () => {
  test("a trigger acts at once, resets when used, and the state leaves at its end", async () => {
    const { controller, set, frames, log } = await controlled(JUMPER);
    set("jump");
    expect(frames(1)).toBe("Jump");
    expect(controller.get(controller.parameter("jump"))).toBe(0);
    expect([frames(28), frames(1), frames(5)]).toEqual(["Jump", "Idle", "Idle"]);
    expect(log).toEqual(["+Idle", "-Idle", "+Jump", "off", "down", "-Jump", "+Idle"]);
  });

  test("a trigger waits to be used, unless its buffer runs out", async () => {
    for (const [name, wait, then] of [
      ["jump", 5, "Jump"],
      ["late", 5, "Idle"],
      ["late", 26, "Jump"],
    ] as const) {
      const { set, frames } = await controlled(JUMPER);
      set("jump");
      frames(wait);
      set(name);
      expect(frames(32 - wait), `${name} after ${wait}`).toBe(then);
    }
  });

  test("every layer sees a trigger", async () => {
    const layer =
      "{ states: { A: { transitions: [{ to: B, when: go }] }, B: { transitions: [{ to: A, when: go }] } } }";
    const { set, frames } = await controlled(
      `{ parameters: { go: trigger }, layers: { one: ${layer}, two: ${layer} } }`,
    );
    set("go");
    expect([frames(1), frames(30)]).toEqual(["B B", "B B"]);
  });

  test("an exit time in a loop comes once a cycle, and a share is of the state's length", async () => {
    const { controller, set, frames } = await controlled(JUMPER);
    set("speed", 1);
    frames(20);
    set("speed", 0);
    expect([frames(54), frames(1)]).toEqual(["Walk", "Idle"]);
    expect([29, 1].map((count) => frames(count) && controller.layers[0].fading)).toEqual([true, false]);
  });

  test("a transition from any state needs all of its conditions, and does not restart its own state", async () => {
    const { set, frames, log } = await controlled(JUMPER);
    set("hurt");
    set("weapon", 2);
    expect(frames(2)).toBe("Idle");
    set("weapon", 1);
    frames(90);
    expect(log).toEqual(["+Idle", "-Idle", "+Cut"]);
  });

  test.each([
    ["destination", { fromSource: "Walk", fromDestination: "Run", fromAny: "Cut" }],
    ["source", { fromSource: "Jump", fromDestination: "Walk", fromAny: "Cut" }],
    ["both", { fromSource: "Jump", fromDestination: "Run", fromAny: "Cut" }],
    ["none", { fromSource: "Walk", fromDestination: "Walk", fromAny: "Walk" }],
  ])("interruptedBy: %s", async (rule, outcomes) => {
    for (const [trigger, state] of Object.entries(outcomes)) {
      const { set, frames } = await controlled(`
        parameters: { go: trigger, fromSource: trigger, fromDestination: trigger, fromAny: trigger }
        layers:
          base:
            any: [{ to: Cut, when: fromAny }]
            states:
              Idle: { clip: Idle, transitions: [{ to: Walk, when: go, seconds: 1, interruptedBy: ${rule} }, { to: Jump, when: fromSource }] }
              Walk: { clip: Walk, transitions: [{ to: Run, when: fromDestination }] }
              Run: Run
              Jump: Jump
              Cut: Cut`);
      set("go");
      frames(5);
      set(trigger);
      expect(frames(5), trigger).toBe(state);
    }
  });

  test("states that lead to each other at once do not hang", async () => {
    const state = (to: string) => `{ clip: Idle, transitions: [{ to: ${to}, when: on }] }`;
    const { set, frames, log } = await controlled(
      `{ parameters: { on: bool }, layers: { base: { states: { A: ${state("B")}, B: ${state("A")} } } } }`,
    );
    set("on");
    frames(1);
    expect(log.length).toBeLessThan(40);
  });

  test("callbacks and travel are the same at any step size", async () => {
    const yaml = `layers: { base: { states: {
      Walk: { clip: Walk, transitions: [{ to: Lunge, exitTime: 1.3, seconds: 0 }] },
      Lunge: { clip: Lunge, transitions: [{ to: Jump, seconds: 0 }] },
      Jump: { clip: Jump, transitions: [{ to: Walk, seconds: 0 }] } } } }`;
    const lap = ["+Walk", "left", "right", "left", "-Walk", "+Lunge", "-Lunge", "+Jump", "off", "down", "-Jump"];
    const steps = fc.array(fc.integer({ min: 0, max: 3000 }), { maxLength: 12 });
    const property = fc.asyncProperty(steps, async (cuts) => {
      const { controller, log } = await controlled(yaml);
      const times = [0, ...cuts.toSorted((a, b) => a - b), 3000];
      for (let k = 1; k < times.length; k++) controller.update((times[k] - times[k - 1]) / 1000);
      expect(log).toEqual([...lap, "+Walk", "left", "right"]);
      // 1.3 m of walking, a lunge of 1 m, and then the walk again for what is left of 3 s.
      expect(controller.place.z).toBeCloseTo(1.3 + 1 + (3 - 1.3 - 31 / 60 - 0.5), 6);
    });
    await fc.assert(property, { seed: 10, numRuns: 50 });
  });

  test("every entry has one exit, whatever the callbacks do", async () => {
    const names = ["Idle", "Walk", "Jump", "Cut"];
    const property = fc.asyncProperty(fc.array(fc.nat(11), { minLength: 10, maxLength: 60 }), async (draws) => {
      const open: string[] = [];
      const meddle = (): void => {
        const name = names[draws.pop() ?? 99];
        if (name) controller.layers[0].play(name, 0.05);
      };
      const { controller, frames, set } = await controlled(JUMPER, {
        onStateEnter(state) {
          expect(open.push(state)).toBe(1);
          meddle();
        },
        onStateExit(state) {
          expect(open.pop()).toBe(state);
          meddle();
        },
        onStateUpdate: meddle,
        onEvent: meddle,
      });
      set("jump");
      frames(4);
      controller.stop();
      expect(open).toEqual([]);
    });
    await fc.assert(property, { seed: 10, numRuns: 100 });
  });
});

describe("blends", () => {
  const mover = (sync: string) => `
    parameters: { speed: float, rate: { type: float, default: 1 } }
    layers: { base: { states: { Move: { blend: 1d, by: speed, speedBy: rate, sync: ${sync},
      motions: [{ at: 4, clip: Run }, { at: 1, clip: Walk }] } } } }`;

  test("a cycle lasts the weighted mean of its clips, and goes the weighted mean of their strides", async () => {
    const { controller, set, frames } = await controlled(mover("time"));
    set("speed", 2.5);
    frames(45);
    expect([controller.layers[0].phase, controller.place.z]).toEqual([expect.closeTo(1, 6), expect.closeTo(1.5, 6)]);
    set("rate", 2);
    frames(45);
    expect(controller.layers[0].phase).toBeCloseTo(3, 6);
  });

  test("synced by feet, left and right alternate however the weights change, as by time they do not", async () => {
    const repeats = async (sync: string): Promise<number> => {
      const { set, frames, log } = await controlled(mover(sync));
      for (let frame = 0; frame < 600; frame++) {
        set("speed", 2.5 + Math.sin(frame * 0.9));
        frames(1);
      }
      expect(log.length).toBeGreaterThan(15);
      return log.filter((foot, index) => foot === log[index - 1]).length;
    };
    expect(await repeats("feet")).toBe(0);
    expect(await repeats("time")).toBeGreaterThan(0);
  });

  test("synced by feet, a clip alone keeps its own timing", async () => {
    const { controller, set, frames } = await controlled(mover("feet"));
    set("speed", 4);
    expect([5, 12, 12].map((count) => frames(count) && controller.layers[0].clipFrame)).toEqual(
      [12, 24, 6].map((frame) => expect.closeTo(frame, 6)),
    );
  });

  test("a smoothed parameter goes 95% of the way in its time", async () => {
    const { controller, set, frames } = await controlled(
      "{ parameters: { x: { type: float, smoothSeconds: 0.5 } }, layers: { a: { states: { A: Idle } } } }",
    );
    set("x", 10);
    frames(30);
    expect(controller.get(controller.parameter("x"))).toBeCloseTo(9.5, 2);
  });
});

describe("variants", () => {
  const yaml = `
    parameters: { damage: float, weapon: int, hit: trigger }
    damageTiers: { by: damage, light: 1, normal: 10, hard: 25, dramatic: 50 }
    layers:
      base:
        any: [{ to: Down, when: [hit, damage >= dramatic] }, { to: Hurt, when: hit }]
        states:
          Stance: { blend: choice, by: weapon, motions: [{ at: 0, clip: Idle }, { at: 2, clip: Walk }] }
          Hurt: { tiers: { ineffective: Jump, normal: Cut, hard: Chop } }
          Down: Spin`;

  test.each([
    [0.5, "ineffective", "Jump"],
    [1, "light", "Jump"],
    [10, "normal", "Cut"],
    [49, "hard", "Chop"],
    [50, "dramatic", "Spin"],
  ])("damage of %d is %s", async (damage, tier, clip) => {
    const { controller, set, frames } = await controlled(yaml);
    set("damage", damage);
    set("hit");
    frames(1);
    expect([controller.damageTier, damageTier([1, 10, 25, 50], damage)]).toEqual([tier, tier]);
    set("damage", 30 - damage);
    frames(1);
    expect(controller.layers[0].clip).toBe(clip);
  });

  test("a loop follows its choice", async () => {
    const { controller, set, frames } = await controlled(yaml);
    const clips = [1, 2, 7, -1].map((weapon) => (set("weapon", weapon) ?? frames(1)) && controller.layers[0].clip);
    expect(clips).toEqual(["Idle", "Walk", "Walk", "Idle"]);
  });
});

const FIGHTER = `
parameters: { attack: trigger, speed: float, lunge: trigger }
layers:
  base: { states: { Walk: Walk } }
  arms:
    mask: upper
    wholeBody: { by: speed, from: 1, to: 0 }
    combos: [{ on: attack, chain: [Cut, Chop, Spin], bufferSeconds: 0.1, resetSeconds: 0.25, seconds: 0 }]
    states:
      Rest: { transitions: [{ to: Lunge, when: lunge, seconds: 0 }] }
      Lunge: Lunge
      Cut: { clip: Cut, transitions: [{ to: Rest }] }
      Chop: { clip: Chop, transitions: [{ to: Rest }] }
      Spin: { clip: Spin, transitions: [{ to: Rest }] }`;

describe("combos", () => {
  /** The frames on which attacks start, given those before which the button is pressed. */
  async function attacks(...presses: number[]): Promise<string[]> {
    const started: string[] = [];
    let frame = 0;
    const { set, frames } = await controlled(FIGHTER, {
      onStateEnter: (state, { name }) => name === "arms" && state !== "Rest" && started.push(`${state} ${frame}`),
    });
    for (frame = 1; frame <= 120; frame++) {
      if (presses.includes(frame)) set("attack");
      frames(1);
    }
    return started;
  }

  // Each attack has 30 frames, and its recovery begins once 12 have played.
  test.each([
    ["a press in the buffer waits for the window", [1, 8], ["Cut 1", "Chop 12"]],
    ["a press too early is dropped", [1, 4], ["Cut 1"]],
    ["a press in the window acts at once", [1, 20], ["Cut 1", "Chop 20"]],
    ["the chain goes on shortly after an attack", [1, 44], ["Cut 1", "Chop 44"]],
    ["the chain resets on its time-out", [1, 48], ["Cut 1", "Cut 48"]],
    ["the last attack plays out", [1, 13, 25, 40, 52], ["Cut 1", "Chop 13", "Spin 25", "Cut 54"]],
  ])("%s", async (_, presses, expected) => expect(await attacks(...presses)).toEqual(expected));
});

describe("root motion", () => {
  test("goes the way that the character faces", async () => {
    const { controller, frames } = await controlled(FIGHTER);
    controller.place.yaw = Math.PI / 2;
    frames(90);
    expect(controller.place).toMatchObject({ x: expect.closeTo(1.5, 6), z: expect.closeTo(0, 6) });
  });

  test("is the game's to apply, if it asks", async () => {
    const steps: Place[] = [];
    const { controller, frames } = await controlled(FIGHTER, { onRootMotion: (step) => steps.push({ ...step }) });
    frames(1);
    expect([steps[0].z, controller.place.z]).toEqual([expect.closeTo(1 / 60, 9), 0]);
  });

  test.each([
    [0, 1],
    [0.5, 0.75],
    [1, 0.5],
  ])("at speed %d, a masked lunge gives %d m", async (speed, metres) => {
    const { controller, set, frames } = await controlled(FIGHTER);
    set("speed", speed);
    set("lunge");
    frames(30);
    expect(controller.place.z).toBeCloseTo(metres, 6);
  });
});

describe("time and culling", () => {
  test.each([
    [{}, 0.125],
    [{ time: "unscaled" }, 0.25],
    [{ time: "fixed", stepSeconds: 0.1 }, 0.1],
  ] as const)("%j", async (options, metres) => {
    const { controller } = await controlled(FIGHTER, options);
    controller.update(0.25, 0.5);
    expect(controller.place.z).toBeCloseTo(metres, 9);
  });

  test.each([
    ["always", 1],
    ["stateOnly", 1],
    ["nothing", 0],
  ] as const)("culling: %s", async (culling, metres) => {
    const { controller, frames } = await controlled(FIGHTER, { culling });
    controller.visible = false;
    frames(60);
    expect(controller.place.z).toBeCloseTo(metres, 9);
  });
});

test("a snapshot replays the same in another controller", async () => {
  const moves = fc.array(fc.tuple(fc.boolean(), fc.nat(2), fc.nat(80)), { minLength: 20, maxLength: 40 });
  const property = fc.asyncProperty(moves, moves, async (before, after) => {
    const { controller } = await controlled(FIGHTER);
    const [attack, speed] = [controller.parameter("attack"), controller.parameter("speed")];
    const play = (own: Controller, inputs: typeof before) =>
      inputs.map(([presses, pace, ms]) => {
        if (presses) own.set(attack, true);
        own.set(speed, pace / 2);
        own.update(ms / 1000);
        return [own.layers[1].state, own.layers[1].phase, own.place.z];
      });
    play(controller, before);
    const other = new Controller(controller.character);
    other.restore(controller.save());
    expect(play(other, after)).toEqual(play(controller, after));
  });
  await fc.assert(property, { seed: 10, numRuns: 30 });
});

test("a rebuild keeps states, values and handles", async () => {
  const { controller, frames, log, rebuild } = await controlled(JUMPER);
  const speed = controller.parameter("speed");
  controller.set(speed, 2);
  frames(12);
  await rebuild(JUMPER.replace("{ jump: trigger,", "{ extra: float, jump: trigger,"));
  expect([frames(3), controller.layers[0].phase, controller.get(speed)]).toEqual(["Walk", expect.closeTo(0.25, 6), 2]);
  await rebuild("layers: { base: { states: { Run: Run } } }");
  controller.set(speed, 1);
  expect([frames(1), ...log.slice(-2)]).toEqual(["Run", "-Walk", "+Run"]);
});

test("wrong use is refused, with the reason", async () => {
  const { controller, set } = await controlled(JUMPER);
  expect(() => controller.parameter("sped")).toThrow(/no parameter "sped". It has: jump, late, speed/);
  expect(() => controller.layer("base").play("Fly")).toThrow(/no state "Fly"/);
  expect(() => set("weapon", 0.5)).toThrow(/weapon is of type int/);
  expect(() => set("speed", Number.NaN)).toThrow(RangeError);
  expect(() => controller.update(-1)).toThrow(RangeError);
  expect(() => controller.restore([1, 2])).toThrow(/not a snapshot/);
  expect(() => controller.body).toThrow(/loadFrameData/);
});
