import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Controller } from "../../src/controller/index.js";
import { openLibrary } from "../../src/runtime/index.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";
import { GODOT, runGodot } from "../support/godot.js";
import { askGodot, complaintsIn, makeGodotProject } from "../support/godot-project.js";

/** The gaits move the arm and travel, and the attacks move the hand. All of them slide, so blends are plain sums. */
const SCENE = `
  rig, _ = new_character()
  for name, frames, lift, x, z in (("Idle", 60, 0.1, 0, 0), ("Walk", 40, 0.4, 0, 1), ("Run", 20, 1, 0, 1.5), ("Side", 30, 0.7, 1, 0)):
      add_action(rig, name, {"arm:location": {1: (0, 0, 0), 1 + frames // 2: (lift, 0, 0), 1 + frames: (0, 0, 0)},
                             "root:location": {1: (0, 0, 0), 1 + frames: (x, 0, z)}})
  for name, reach in (("Jab", 1), ("Hook", 2), ("Guard", 0.5), ("Shrug", 0.2), ("Fall", 0.9)):
      add_action(rig, name, {"hand:location": {1: (0, 0, reach / (1 if name == "Guard" else 2)), 20: (0, 0, reach)}, "arm:location": {1: (0, 3, 0), 20: (0, 3, 0)}})
  save("characters/dummy/dummy.blend")`;
const SETTINGS = `
clips:
  Idle: &gait { loop: true, rootMotion: extract }
  Walk: *gait
  Run: *gait
  Side: *gait
  Lean: { from: Guard, additive: rest }
masks: { tip: { bones: { hand: 1 } } }
attacks:
  Jab: { windows: [{ startup: 4, clipFrames: 12 }, { active: 2 }, { recovery: 6 }] }
controller:
  parameters:
    left: float
    forward: { type: float, smoothSeconds: 0.1 }
    lean: float
    damage: float
    hold: bool
    attack: trigger
    hurt: trigger
  damageTiers: { by: damage, light: 5, normal: 10, hard: 20, dramatic: 40 }
  layers:
    legs:
      states:
        Move:
          blend: freeformCartesian
          by: [left, forward]
          motions:
            - { at: [0, 0], clip: Idle }
            - { at: [1, 0], clip: Side, speed: 2 }
            - { at: [0, 3], blend: 1d, by: lean, motions: [{ at: 0, clip: Walk }, { at: 1, clip: Run }] }
    arms:
      mask: tip
      any: [{ to: Hurt, when: hurt, seconds: 0, inertial: true }]
      combos: [{ on: attack, chain: [Jab, Hook], seconds: 0 }]
      states:
        Start: { transitions: [{ to: Guard, when: hold, seconds: 0.2 }] }
        Jab: { clip: Jab, transitions: &done [{ to: Start, seconds: 0 }] }
        Hook: { clip: Hook, speed: 2, transitions: *done }
        Guard: { clip: Guard, transitions: [{ to: Start, when: not hold, seconds: 0.2 }] }
        Hurt: { tiers: { ineffective: Shrug, hard: Fall }, postures: { Lean: lean }, transitions: *done }`;

type Inputs = Record<string, number | boolean>;
interface Frame {
  states: string[];
  place: number[];
  bones: number[][];
}
const [LAYERS, BONES] = [
  ["legs", "arms"],
  ["arm", "hand"],
];

const root = temporaryFolder();
const game = join(root, "game");
afterAll(() => removeFolder(root));

/** The same frames in the runtime and in Godot. A bone is its translation. */
async function play(count: number, inputs: Record<number, Inputs>): Promise<[ours: Frame[], godot: Frame[]]> {
  const frames = Array.from({ length: count }, (_, frame) => inputs[frame] ?? {});
  const character = await (await openLibrary((path) => readFile(join(game, "out", path)))).load("dummy");
  const controller = new Controller(character);
  const ours = frames.map((values, index): Frame => {
    // Godot looks at its transitions at the end of a step.
    if (index > 0) controller.update(1 / 60);
    for (const [name, value] of Object.entries(values)) controller.set(controller.parameter(name), value);
    controller.update(index > 0 ? 0 : 1 / 60);
    const { x, y, z } = controller.place;
    const nodes = BONES.map((bone) => character.layout.nodes.findIndex(({ name }) => name === bone));
    const bones = nodes.map((node) => [...controller.pose.subarray(node * 10, node * 10 + 3)]);
    return { states: LAYERS.map((layer) => controller.layer(layer).state), place: [x, y, z], bones };
  });
  const job = { id: "dummy", frames, layers: LAYERS, bones: BONES };
  const { answer, complaints } = await askGodot<Frame[]>(game, "controlled.gd", job);
  expect(complaints).toEqual([]);
  return [ours, answer.map((frame) => ({ ...frame, bones: frame.bones.map((bone) => bone.slice(9)) }))];
}

const distance = (a: number[], b: number[]): number => Math.hypot(...a.map((value, k) => value - b[k]));
const visited = (frames: Frame[]): string[] =>
  frames.map(({ states }) => states[1]).filter((state, at, all) => state !== all[at - 1]);

/** Godot shows a state on the step after its transition, so the hand may have a `lag` of 1. */
function worstGap(ours: Frame[], godot: Frame[], lag: number): number {
  const gaps = godot
    .slice(lag)
    .flatMap(({ bones: [arm, hand] }, at) => [
      distance(arm, ours[at + lag].bones[0]),
      distance(hand, ours[at].bones[1]),
    ]);
  return Math.max(...gaps);
}

describe.skipIf(!GODOT)("a controller as an AnimationTree", () => {
  let warnings: string[];
  beforeAll(async () => {
    writeFiles(root, { "characters/dummy/character.yaml": SETTINGS });
    await Promise.all([inBlender(root, SCENE), makeGodotProject(game)]);
    const result = await run(root, ["build", "--out", join(game, "out")]);
    expect(result.findings().filter(({ severity }) => severity === "error")).toEqual([]);
    warnings = complaintsIn((await runGodot(game, ["--import"])).stderr);
  });

  test("names what it cannot carry over", () => {
    expect(warnings).toEqual([
      expect.stringMatching(/dummy is imported without .*: inertial in the transitions to Hurt\.$/),
    ]);
  });

  test("plays in a copy too, unless it is manual or the player has a state", async () => {
    expect(await askGodot(game, "mixers.gd", {})).toEqual({
      answer: { controller: true, copy: true, manual: false, underPlayer: false, afterPlayer: true },
      complaints: [],
    });
  });

  test.each<Inputs>([{ left: 1 }, { left: 0.4 }, { forward: 3, lean: 0.3 }])(
    "keeps a blend's clips in step, and travels as far, at %j",
    async (inputs) => {
      const [ours, godot] = await play(120, { 0: inputs });
      const lag = "forward" in inputs ? 0.05 : 0.001;
      expect(worstGap(ours, godot, 0)).toBeLessThan(lag);
      expect(distance(ours[119].place, [0, 0, 0])).toBeGreaterThan(0.5);
      expect(distance(ours[119].place, godot[119].place)).toBeLessThan(lag * 2);
    },
  );

  test("plays a retimed combo on a masked layer, and starts it anew", async () => {
    const [ours, godot] = await play(70, { 2: { attack: true }, 4: { attack: true }, 40: { attack: true } });
    expect(visited(godot)).toEqual(["Start", "Jab", "Hook", "Start", "Jab", "Start"]);
    expect(visited(ours)).toEqual(visited(godot));
    expect(worstGap(ours, godot, 1)).toBeLessThan(0.001);
  });

  test("fades to the layer below, and not to the rest pose", async () => {
    const [ours, godot] = await play(60, { 2: { hold: true }, 35: { hold: false } });
    expect(visited(godot)).toEqual(["Start", "Guard", "Start"]);
    expect(worstGap(ours, godot, 0)).toBeLessThan(0.001);
  });

  test("starts a state again, and keeps the variant that it began with", async () => {
    const inputs = { 2: { hurt: true, damage: 25, lean: 0.5 }, 6: { damage: 0 }, 12: { hurt: true } };
    const [ours, godot] = await play(50, inputs);
    expect(visited(godot)).toEqual(["Start", "Hurt", "Start"]);
    expect(worstGap(ours, godot, 1)).toBeLessThan(0.001);
  });
});
