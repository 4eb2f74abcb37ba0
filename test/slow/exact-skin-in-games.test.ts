import { cpSync } from "node:fs";
import { join } from "node:path";
import { Euler, Quaternion } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Character } from "../../src/runtime/index.js";
import { distanceFromBundle, importInGodot } from "../support/against-godot-fbx.js";
import { askForSkin, skinErrorInThree } from "../support/against-skin.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { GODOT } from "../support/godot.js";
import { distancesFromThree, type GodotPose, type Probe } from "../support/godot-poses.js";
import { askGodot, makeGodotProject } from "../support/godot-project.js";
import { errorsInNewPoses, type Posers, poseOf } from "../support/new-poses.js";
import { skinErrorIn } from "../support/skin-engines.js";
import { loadInThree } from "../support/three-player.js";

const IDS = ["studio", "bendy", "many_weights", "surface_deform", "envelopes", "shear"];
const SETTINGS = `
masks: { upper: upperBody }
sockets: { grip: hand.L }
clips:
  Walk: { loop: true }
  OtherPunch: { from: Punch, mirror: true }
  LeanBy: { from: Lean, additive: rest }
  PunchBy: { from: Punch, additive: rest }`;
const FRAMES = [3, 6, 9];

const root = temporaryFolder();
const [plain, exact] = ["plain", "exact"].map((out) => join(root, out));
const blendOf = (id: string): string => join(root, "characters", id, `${id}.blend`);

beforeAll(async () => {
  const scripts = IDS.map((id) => `${id}(*new_figure())\nsave("characters/${id}/${id}.blend")`);
  await inBlender(root, `from skins import *\n${scripts.join("\n")}`);
  writeFiles(root, Object.fromEntries(IDS.map((id) => [`characters/${id}/character.yaml`, SETTINGS])));
  for (const skin of ["plain", "exact"])
    expect((await run(root, ["build", "--out", skin, "--skin", skin])).status).toBe(0);
});
afterAll(() => removeFolder(root));

function onWalk(other: string, mix: (character: Character, pose: Float32Array, other: Float32Array) => void) {
  return (character: Character) =>
    FRAMES.map((frame) => {
      const pose = poseOf(character, "Walk", frame);
      mix(character, pose, poseOf(character, other, frame));
      return pose;
    });
}

/** Turns the bones of a leg and an arm as IK does, and leaves all else as the clip has it. */
function bentFurther(character: Character, pose: Float32Array): void {
  const turns = { "thigh.L": 0.15, "shin.L": -0.3, "upper_arm.L": -0.1, "forearm.L": 0.2 };
  for (const [bone, radians] of Object.entries(turns)) {
    const at = character.layout.nodes.findIndex(({ name }) => name === bone) * 10 + 3;
    new Quaternion()
      .fromArray(pose, at)
      .multiply(new Quaternion().setFromEuler(new Euler(radians)))
      .toArray(pose, at);
  }
}

const POSERS: Posers = {
  blended: onWalk("Punch", (character, pose, other) => character.blend(pose, other, 0.5)),
  layered: onWalk("Punch", (character, pose, other) => character.blend(pose, other, 1, character.createMask("upper"))),
  additive: onWalk("LeanBy", (character, pose, other) => character.add(pose, other)),
  "half additive": onWalk("PunchBy", (character, pose, other) => character.add(pose, other, 0.5)),
  "bent by IK": onWalk("Walk", bentFurther),
  mirrored: (character) => FRAMES.map((frame) => poseOf(character, "OtherPunch", frame)),
  "between frames": (character) => FRAMES.map((frame) => poseOf(character, "Punch", frame - 0.5)),
};

test.each(IDS.filter((id) => id !== "shear"))(
  "%s: in poses that were not in the fit, exact is no worse than plain",
  async (id) => {
    const [before, after] = await errorsInNewPoses(blendOf(id), id, [plain, exact], POSERS);
    for (const kind of Object.keys(POSERS)) {
      expect.soft(after[kind].worstMm, kind).toBeLessThan(before[kind].worstMm);
      expect.soft(after[kind].meanMm, kind).toBeLessThan(before[kind].meanMm);
    }
    if (id !== "studio") return;
    // This figure is symmetric. Under the mask, only the vertices at its waist take their shape from two clips.
    expect(after.mirrored.worstMm).toBeLessThan(0.5);
    expect(after.layered.meanMm).toBeLessThan(before.layered.meanMm / 20);
  },
);

describe.each(["studio", "shear"])("%s, with none of our code", (id) => {
  const errorIn = async (engine: "Babylon.js" | "Godot", out: string) =>
    (await skinErrorIn(engine, readPublished(out, id).glb, await askForSkin(blendOf(id), ["Body"]))).worstMm;

  test("is within 0.5 mm in Babylon.js", async () => {
    expect(await errorIn("Babylon.js", exact)).toBeLessThan(0.5);
    expect(await errorIn("Babylon.js", plain)).toBeGreaterThan(10);
  });

  test.skipIf(!GODOT)("is within 0.5 mm in Godot", async () => {
    expect(await errorIn("Godot", exact)).toBeLessThan(0.5);
    expect(await errorIn("Godot", plain)).toBeGreaterThan(10);
  });
});

test.skipIf(!GODOT)("the Godot add-on masks the correctives as the runtime does", async () => {
  const game = join(root, "game");
  writeFiles(game, { "out/.gdignore": "" });
  cpSync(exact, join(game, "out"), { recursive: true });
  await makeGodotProject(game);
  const probes: Probe[] = [{ state: "Walk", after: 5, layers: [{ clip: "Punch", mask: "upper", weight: 1 }] }];
  const { answer } = await askGodot<GodotPose[]>(game, "poses.gd", { id: "studio", probes });
  expect((await distancesFromThree(exact, "studio", probes, answer))[0]).toBeLessThan(0.5);
});

test.skipIf(!GODOT).each(["studio", "shear"])("%s: its FBX files play as its bundle does", async (id) => {
  writeFiles(root, { "fbx.config.mjs": 'export default { fbx: "unity", export: { skin: "exact" } };' });
  await run(root, ["build", `characters/${id}`, "--config", "fbx.config.mjs", "--out", "fbx"]);
  const out = join(root, "fbx");
  const plays = { LeanBy: "Lean", PunchBy: "Punch" };
  const { jointsMm, skinMm } = await distanceFromBundle(out, id, await importInGodot(out, id), plays);
  expect(readPublished(out, id).glb).toEqual(readPublished(exact, id).glb);
  expect(jointsMm).toBeLessThan(0.5);
  expect(skinMm).toBeLessThan(0.5);
});

test("a loop closes on its first shape, and its frame data is the same with either skin", async () => {
  const player = await loadInThree(readPublished(exact, "studio").glb);
  const [first, last] = [0, player.duration("Walk")].map((seconds) => {
    player.pose("Walk", seconds);
    return player.vertices("Body");
  });
  expect(Math.max(...first.map((point, vertex) => point.distanceTo(last[vertex])))).toBeLessThan(5e-4);
  const [before, after] = [plain, exact].map((out) => readPublished(out, "studio").data);
  expect(after.clips.Walk).toEqual({ ...before.clips.Walk, errorMm: expect.any(Number) });
});

test.each(["studio", "shear"])(
  "%s: added joints take their bones' weights in a mask, and sockets stay on bones",
  (id) => {
    const { joints, masks, sockets } = readPublished(exact, id).data;
    const weightsOf = (pattern: RegExp) =>
      new Set(joints.flatMap(({ name }, at) => (pattern.test(name) ? masks?.upper[at] : [])));
    expect(weightsOf(/^forearm.L_(segment|shear)/)).toEqual(new Set([1]));
    expect(weightsOf(/^shin.L/)).toEqual(new Set([0]));
    expect(joints.find(({ node }) => node === sockets?.grip.node)?.name).toBe("hand.L");
  },
);

describe("pinned joints", () => {
  async function pinned(id: string, choose: (names: string[]) => string[], skin = "exact") {
    const names = choose(readPublished(exact, id).data.joints.map(({ name }) => name));
    writeFiles(root, { "pinned.config.mjs": `export default ${JSON.stringify({ export: { skin, joints: names } })};` });
    return {
      names,
      result: await run(root, ["build", `characters/${id}`, "--config", "pinned.config.mjs", "--out", "pinned"]),
    };
  }

  test.each<[string, string, (names: string[]) => string[]]>([
    ["studio", "all", (names) => names],
    ["shear", "all", (names) => names],
    ["bendy", "some segments", (names) => names.filter((name) => !/_segment[1235]/.test(name))],
    ["bendy", "no segments", (names) => names.filter((name) => !name.includes("_segment"))],
  ])("%s with %s gives exactly that list, and an exact skin", async (id, _, choose) => {
    const { names } = await pinned(id, choose);
    const { glb, data } = readPublished(join(root, "pinned"), id);
    expect(data.joints.map(({ name }) => name)).toEqual(names);
    expect((await skinErrorInThree(glb, await askForSkin(blendOf(id), ["Body"]))).worstMm).toBeLessThan(0.5);
  });

  test("a segment that the bone lacks, or one with a plain skin, is refused", async () => {
    const beyond = await pinned("bendy", (names) => [...names, "forearm.L_segment9"]);
    expect(beyond.result.findings("bendy", "unknown-name")[0].message).toContain("forearm.L_segment9");
    const { result } = await pinned("bendy", (names) => names, "plain");
    expect(result.findings("bendy", "unknown-name")[0].fix).toContain("skin: exact");
  });
});
