import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Controller, type ControllerOptions } from "../../src/controller/index.js";
import { openLibrary } from "../../src/runtime/index.js";
import { REPO } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { near, sceneProject } from "../support/scenes.js";

const { root, scene } = sceneProject();

// Each clip holds one bone a metre from its rest, so a pose reads as a sum of weights.
const HOLDS = `
  def hold(name, bone, at):
      add_action(rig, name, {f"{bone}:location": {1: at, 61: at}})
  hold("East", "arm", (1, 0, 0))
  hold("North", "arm", (0, 0, 1))
  hold("Raise", "hand", (0, 1, 0))
  hold("Nudge", "hand", (0, 0, 1))`;

const layered = scene(
  "layered",
  HOLDS,
  `
clips: { Nudge: { additive: rest } }
masks: { hand: { bones: { hand: 1 } } }
sockets: { tip: hand }
controller:
  extends: walker
  parameters: { raise: bool, stand: float, lean: float, shake: float }
  layers:
    arms:
      mask: hand
      wholeBody: stand
      states:
        Rest: { transitions: [{ to: Raise, when: raise, seconds: 1 }] }
        Raise: { clip: Raise, postures: { Nudge: { by: lean, from: 0, to: 4 } }, transitions: [{ to: Rest, when: not raise, seconds: 1 }] }
    tremor: { mode: additive, weight: shake, states: { Nudge: Nudge } }`,
);
const misspelt = scene(
  "misspelt",
  HOLDS,
  "controller:\n  layers:\n    base:\n      states:\n        A: East\n        B: { clip: Nort, mirror: true }\n",
);

const [manualYaml, manualCode] = ["yaml", "js"].map(
  (language) => readFileSync(join(REPO, "docs/controllers.md"), "utf8").split(`\`\`\`${language}\n`)[1].split("```")[0],
);
const manual = scene(
  "hero",
  `for name in ("Idle", "Walk", "Run", "Jab", "ForwardTilt"):
      slide(rig, name, markers=[("recovery", 5)] if name == "Jab" else [])`,
  `body: { hips: root, chest: arm }\n${manualYaml}`,
);

const motions = [
  { at: [1, 0], clip: "East" },
  { at: [-1, 0], clip: "East", mirror: true },
  { at: [0, 1], clip: "North" },
  { at: [0, 0] },
];
const walker = {
  parameters: { x: "float", z: "float" },
  layers: { base: { states: { Move: { blend: "simpleDirectional", by: ["x", "z"], motions } } } },
};
writeFiles(root, { "pipeline.config.ts": `export default ${JSON.stringify({ controllers: { walker } })};` });

async function start(options?: ControllerOptions) {
  const character = await (await openLibrary((path) => readFile(join(root, "out", path)))).load("layered");
  const controller = new Controller(character, options);
  /** Sets parameters, lets time pass, and gives where the hand is. At rest that is (0, 2, 0). */
  const hand = (values: Record<string, number | boolean>, seconds = 0): number[] => {
    for (const [name, value] of Object.entries(values)) controller.set(controller.parameter(name), value);
    controller.update(seconds);
    const matrix = new Float32Array(16);
    character.socketMatrix(controller.pose, "tip", matrix);
    return [...matrix.slice(12, 15)];
  };
  return { controller, hand };
}

test("the baked controller fits the shipped schema", async () => {
  const { data } = await layered.open();
  const validate = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(join(REPO, "schemas/data.schema.json"), "utf8")),
  );
  expect([validate(data), data.controller?.layers.map(({ name }) => name)]).toEqual([true, ["base", "arms", "tremor"]]);
});

test("the manual's example builds and runs", async () => {
  await manual.open();
  const reader = `const manifestUrl = (path) => import("node:fs/promises").then((fs) => fs.readFile("out/" + path));`;
  const code = manualCode.replace(
    /"clipwright\/(\w+)"/g,
    (_, part) => `"${pathToFileURL(join(REPO, `dist/${part}/index.js`))}"`,
  );
  writeFiles(root, { "example.mjs": reader + code });
  expect((await execa(process.execPath, ["example.mjs"], { cwd: root })).stdout).toBe("Jab");
});

test("a wrong name fails its character, with the line", () => {
  expect(misspelt.refusal()).toMatchObject({
    code: "bad-controller",
    line: 6,
    fix: expect.stringContaining('"North"'),
  });
});

test("a blend gives its parameters' point, with a mirrored motion too", async () => {
  const { hand } = await start();
  expect(hand({ x: 0.25, z: 0.5 })).toEqual(near(0.25, 2, 0.5));
  expect(hand({ x: -1, z: 0 })).toEqual(near(-1, 2, 0));
});

test("a masked layer fades in over the one below, and an interrupted fade does not jump", async () => {
  const { hand } = await start();
  expect(hand({ x: 1, raise: true }, 0.5)).toEqual(near(1, 2.5, 0));
  expect(hand({ raise: false })).toEqual(near(1, 2.5, 0));
  expect(hand({}, 0.25)).toEqual(near(1, 2 + 0.75 * 0.75, 0));
  expect(hand({}, 0.75)).toEqual(near(1, 2, 0));
});

test("wholeBody, postures, additive layers and a layer's factor each count by their weight", async () => {
  const { controller, hand } = await start();
  expect(hand({ x: 1, raise: true, stand: 0.75 }, 1)).toEqual(near(0.25, 3, 0));
  expect(hand({ lean: 1 })).toEqual(near(0.25, 3, 0.25));
  expect(hand({ shake: 0.5 })).toEqual(near(0.25, 3, 0.75));
  controller.layer("arms").factor = 0;
  expect(hand({})).toEqual(near(1, 2, 0.5));
});

test("a culled or distant character keeps its pose until one is due", async () => {
  const { controller, hand } = await start({ culling: "stateOnly" });
  controller.poseEvery = 3;
  expect([0.1, 0.2, 0.3, 0.4].map((x) => hand({ x })[0])).toEqual(near(0.1, 0.1, 0.1, 0.4));
  controller.visible = false;
  expect([1, 1, 1, 1].map((x) => hand({ x })[0])).toEqual(near(0.4, 0.4, 0.4, 0.4));
  controller.visible = true;
  expect(hand({})[0]).toBeCloseTo(1, 3);
});
