import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { characterText, stateText } from "../../src/cli/inspect-text.js";
import { Controller, Timeline, type TimelineClip } from "../../src/controller/index.js";
import type { ControllerStateData, LayerData, TransitionData } from "../../src/format/controller-data.js";
import type { CharacterData } from "../../src/index.js";
import { record } from "../../src/preview/client/model/sequence.js";
import { type Character, openLibrary, Player } from "../../src/runtime/index.js";
import { publishedInMemory } from "../support/in-memory.js";
import { runCase } from "../support/runtime-cases.js";
import { STORED } from "../support/stored.js";
import { expectedTicks, playerSteps, TIMING_CASES, TIMING_DATA, tick, ticksIn } from "../support/timing-cases.js";

const FRAME = 1 / 60;

const load = async (data: CharacterData): Promise<Character> =>
  (await openLibrary(publishedInMemory({ dummy: data }).read)).loadFrameData("dummy");

/** Each clip moves one metre along Z for each clip frame, so the distance travelled shows the clip time. */
const MOVING: CharacterData = {
  ...TIMING_DATA,
  clips: Object.fromEntries(
    Object.entries(TIMING_DATA.clips).map(([name, clip]) => {
      const length = clip.frames + (clip.loopStart ? 1 : 0);
      const keys = Array.from({ length }, (_, z): [number, number, number, number] => [0, 0, z, 0]);
      return [name, { ...clip, rootMotion: { keys, speed: 60 } }];
    }),
  ),
};

function playing(name: string, clip = name, ...transitions: Partial<TransitionData>[]): ControllerStateData {
  return {
    name,
    motion: { clip, speed: 1, footIk: 1 },
    postures: [],
    transitions: transitions.map((own) => ({ to: 1, when: [], duration: 0, interruptedBy: "destination", ...own })),
  };
}

async function controlling(states: ControllerStateData[], data = MOVING, combos: LayerData["combos"] = []) {
  const layers = [{ name: "base", weight: 1, start: 0, states, any: [], combos }];
  const parameters = [{ name: "go", type: "trigger" as const, default: 0 }];
  const heard: string[] = [];
  const character = await load({ ...data, controller: { parameters, layers, body: {} } });
  const controller = new Controller(character, { onEvent: (name) => heard.push(name) });
  const layer = controller.layer("base");
  const advance = (frames: number) => {
    controller.update(frames * FRAME);
    return tick(layer.clipFrame, layer.window?.name, heard.splice(0));
  };
  return { controller, layer, advance, go: () => controller.set(controller.parameter("go"), true) };
}

async function staging(clip: TimelineClip, data = MOVING) {
  const heard: string[] = [];
  const actors = { actor: { character: await load(data), tracks: [{ clips: [clip] }] } };
  const timeline = new Timeline({ actors, onEvent: (name) => heard.push(name) });
  const advance = (frames: number): string[] => {
    timeline.update(frames * FRAME);
    return heard.splice(0);
  };
  return { timeline, advance };
}

describe.each(TIMING_CASES)("$name", (row) => {
  const { name, frames } = row;
  const expected = expectedTicks(row);
  const loops = row.state.play === "loop";
  const lastTick = expected.length - 1;

  test("in a player", async () => {
    const character = await load(TIMING_DATA);
    expect(ticksIn(runCase(character, playerSteps(row)))).toEqual(expected);
    const player = new Player(character);
    player.play(name);
    player.step(frames - 1);
    expect(player.finished).toBe(false);
    player.step();
    expect(player.finished).toBe(!loops);
  });

  test("in a controller", async () => {
    const { advance } = await controlling([playing(name)]);
    expect(expected.map((_, index) => advance(index ? 1 : 0))).toEqual(expected);
  });

  test.each([1 / 7, lastTick])("in a controller that steps by %f frames", async (step) => {
    const { advance } = await controlling([playing(name)]);
    const heard = Array.from({ length: Math.round(lastTick / step) }, () => advance(step).events);
    expect(heard.flat()).toEqual(expected.flatMap(({ events }) => events));
  });

  test("in a controller, whose exit time of 1 comes after its last frame", async () => {
    const { advance, layer } = await controlling([playing(name, name, { exitTime: 1 }), playing("Next", "Tail")]);
    advance(frames - 1);
    expect(layer.state).toBe(name);
    expect([advance(1).events, layer.state]).toEqual([[], "Next"]);
  });

  test("in a timeline", async () => {
    expect((await staging({ clip: name })).timeline.duration * 60).toBeCloseTo(frames, 9);
    // The clip starts one frame in, because the events at time 0 wait until time passes.
    const { advance } = await staging({ clip: name, start: FRAME, seconds: loops ? 1 : undefined });
    expect(expected.map(() => advance(1))).toEqual(expected.map(({ events }) => events));
  });

  test("has the same root motion in a player, a controller and a timeline", async () => {
    const player = new Player(await load(MOVING));
    const { controller } = await controlling([playing(name)]);
    const { timeline } = await staging({ clip: name, seconds: loops ? 1 : undefined });
    const step = { x: 0, y: 0, z: 0, yaw: 0 };
    let travelled = 0;
    player.play(name);
    for (let index = 1; index <= lastTick + 2; index++) {
      player.step();
      player.takeRootMotion(step);
      travelled += step.z;
      controller.update(FRAME);
      timeline.update(FRAME);
      if (index < frames) expect(travelled).toBeCloseTo(row.clipFrames[index] - 1, 6);
      expect(controller.place.z).toBeCloseTo(travelled, 6);
      expect(timeline.actor("actor").place.z).toBeCloseTo(travelled, 6);
    }
  });

  test("in the preview", async () => {
    const shown = record(await load(TIMING_DATA), { state: name, airborne: false });
    expect(shown.map(({ clipFrame, window, events }) => tick(clipFrame, window?.name, events))).toEqual(
      expected.slice(0, frames),
    );
  });

  test("in inspect", () => {
    const inspected = { data: TIMING_DATA, origins: new Map(), boneMaps: [] };
    const alone = stripVTControlCharacters(stateText(inspected, name));
    expect(alone.split("\n")).toContain(`  ${row.bar}`);
    expect(stripVTControlCharacters(characterText(inspected))).toMatch(new RegExp(`^${name} .* ${row.bar}$`, "m"));
    for (const frame of row.eventFrames) {
      const index = expected.findIndex(({ events }) => events.includes(`e${frame}`));
      expect(alone).toMatch(new RegExp(`e${frame} ${index < 0 ? "never" : `on ${index + 1}`}\\b`));
    }
  });
});

describe("a controller", () => {
  test("opens a combo at the retimed window", async () => {
    const fade = { duration: 0, interruptedBy: "destination" as const };
    const combo = { ...fade, on: 0, from: [], chain: [0, 1], window: "recovery", bufferSeconds: 1, resetSeconds: 1 };
    const { advance, go, layer } = await controlling([playing("Hurried"), playing("Plain")], MOVING, [combo]);
    go();
    advance(5);
    expect(layer.state).toBe("Hurried");
    expect([advance(1).events, layer.state]).toEqual([["e1"], "Plain"]);
  });

  test("calls no event twice after a restore, a stop, or a transition that keeps the phase", async () => {
    const when = [{ parameter: 0, is: "==" as const, value: 1 }];
    const states = [playing("A", "LeadIn", { when, keepPhase: true }), playing("B", "LeadIn")];
    const { advance, controller, go, layer } = await controlling(states);
    expect(advance(2).events).toEqual(["e1", "e3"]);
    controller.restore(controller.save());
    expect(advance(0).events).toEqual([]);
    controller.stop();
    expect(advance(0).events).toEqual([]);
    go();
    expect([advance(1).events, layer.state]).toEqual([[], "B"]);
  });

  test("retimes an aerial clip, a mirror image, and a clip that a state of another name owns", async () => {
    const { Hurried } = TIMING_DATA.clips;
    const data = {
      ...TIMING_DATA,
      clips: { Swing: Hurried, Aerial: Hurried, Mirror: { ...Hurried, mirrorOf: "Swing" } },
      states: { Attack: { ...TIMING_DATA.states.Hurried, clip: "Swing", air: "Aerial" } },
    };
    for (const clip of Object.keys(data.clips)) {
      const { advance } = await controlling([playing("Any", clip)], data);
      expect(advance(3), clip).toEqual(tick(11, "active", ["e4", "e5", "e10", "e11"]));
    }
  });

  test("takes the frame data of its own state's name where two states share a clip", async () => {
    const { Plain, Slowed } = TIMING_DATA.states;
    const windows = [...(Slowed.windows ?? []), { name: "active", first: 5, last: 6, clipFirst: 3, clipLast: 4 }];
    const data = { ...TIMING_DATA, states: { Plain, Heavy: { ...Plain, windows, fallback: true as const } } };
    expect((await controlling([playing("Heavy", "Plain")], data)).advance(2).clipFrame).toBe(2);
    expect((await controlling([playing("Other", "Plain")], data)).advance(2).clipFrame).toBe(3);
  });

  test("plays on through conditional windows, and repeats the windows of an attack whose clip loops", async () => {
    const windows = [
      { name: "reach", first: 1, last: 2 },
      { name: "hold", first: 3, last: 4, flags: ["conditional"] },
    ];
    const states = { Plain: { ...TIMING_DATA.states.Plain, windows } };
    const clips = { Plain: { ...TIMING_DATA.clips.Plain, loopStart: 1 } };
    for (const [data, seen] of [
      [{ ...TIMING_DATA, states }, "rhh---"],
      [{ ...TIMING_DATA, states, clips }, "rhhrrh"],
    ] as const) {
      const { advance } = await controlling([playing("Plain")], data);
      expect([...seen].map(() => advance(1).window).join("")).toBe(seen);
    }
  });
});

test("a timeline repeats and stretches the retimed attack, and not the bare clip", async () => {
  const ticksOfHit = async (clip: Partial<TimelineClip>): Promise<number[]> => {
    const { advance } = await staging({ clip: "Hurried", seconds: 26 * FRAME, ...clip });
    return Array.from({ length: 26 }, (_, index) => (advance(1).includes("e11") ? [index + 1] : [])).flat();
  };
  expect(await ticksOfHit({ loop: true })).toEqual([3, 16]);
  expect(await ticksOfHit({})).toEqual([6]);
});

test("a player, a controller and a timeline show the same retimed poses", async () => {
  const stored = await (await openLibrary((path) => readFileSync(join(STORED, "standard", path)))).load("hero");
  const { data, contents } = stored;
  const layers = [{ name: "base", weight: 1, start: 0, states: [playing("Shove", "Jab")], any: [], combos: [] }];
  const hero = { ...data, states: { Shove: data.states.Shove }, controller: { parameters: [], layers, body: {} } };
  const bundle = { ...contents.entry.bundle, path: "hero/hero.glb" };
  const published = publishedInMemory({ hero }, { bundle });
  published.files[bundle.path] = stored.glb;
  const character = await (await openLibrary(published.read)).load("hero");
  const player = new Player(character, { defaultState: "Shove" });
  const controller = new Controller(character);
  const timeline = new Timeline({ actors: { hero: { character, tracks: [{ clips: [{ clip: "Jab" }] }] } } });
  const [wanted, played] = [character.createPose(), character.createPose()];
  // Shove plays clip frames 1 and 2 in one frame, and then clip frames 3 and 4 in four.
  for (const clipFrame of [3, 3.5, 4, 4.5]) {
    player.step();
    player.samplePose(played);
    controller.update(1 / data.fps);
    timeline.update(1 / data.fps);
    character.sampleClip("Jab", clipFrame, wanted);
    for (const pose of [played, controller.pose, timeline.actor("hero").pose])
      expect([...pose]).toEqual([...wanted].map((value) => expect.closeTo(value, 5)));
  }
});
