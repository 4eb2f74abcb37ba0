import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Document, NodeIO } from "@gltf-transform/core";
import { Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { engineNameFindings } from "../../src/gltf/engine-names.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { NAME_CASES, NO_NODES, nodesFile, warnsOf } from "../support/engine-names.js";
import { GODOT, runGodot } from "../support/godot.js";
import { askGodot } from "../support/godot-project.js";
import { loadInThree } from "../support/three-player.js";

const CLIPS = [
  ...["Walk", "cyclist", "A_loop_x", "Bloop2", "C loop 2", "D-loops", "recycle", "loopy", "Cycles", "E-loop", "F loop"],
  ...["G$loop b", "H-loop2", "I-loop.001", "J_Loop_1", "K_loop_mode", "L.cycle 2", "M:loop.1"],
];
const BONE_PAIRS = [..."/:.@% "].map((mark, index) => [`b${index}${mark}x`, `b${index}_x`]);

interface Imported {
  loopingSeconds: number[];
  bones: string[];
  nodes: string[];
  points: number[][][];
}

/** The editor renames clips, so each is known by its length: its place in the list, plus 1, in seconds. */
function namesFile(): Promise<Uint8Array> {
  const document = new Document();
  const buffer = document.createBuffer();
  const top = document.createNode("root");
  const skin = document.createSkin().addJoint(top);
  document.getRoot().setDefaultScene(document.createScene().addChild(top));
  for (const bone of BONE_PAIRS.flat().map((name) => document.createNode(name))) {
    top.addChild(bone);
    skin.addJoint(bone);
  }
  const floats = (...values: number[]) => document.createAccessor("", buffer).setArray(Float32Array.from(values));
  for (const [index, name] of CLIPS.entries()) {
    const sampler = document.createAnimationSampler().setInput(floats(0, index + 1));
    sampler.setOutput(floats(0, 0, 0, 1, 0, 0).setType("VEC3"));
    const channel = document.createAnimationChannel().setSampler(sampler).setTargetNode(top);
    document.createAnimation(name).addSampler(sampler).addChannel(channel.setTargetPath("translation"));
  }
  return new NodeIO().writeBinary(document);
}

const root = temporaryFolder();
const game = join(root, "game");
const ask = async (files: string[], times: [string, number][] = []) =>
  (await askGodot<Imported[]>(game, "imported.gd", { files: files.map((file) => `res://${file}`), times })).answer;
afterAll(() => removeFolder(root));

describe.skipIf(!GODOT)("Godot's own importer, with no add-on", () => {
  beforeAll(async () => {
    await run(root, [
      "build",
      join(REPO, "characters/brawler"),
      join(REPO, "characters/sprout"),
      "--spec",
      "platform-fighter",
    ]);
    const { glb } = readPublished(join(root, "out"), "brawler");
    const settings = /```ini\n([\s\S]*?)```/.exec(readFileSync(join(REPO, "docs/godot.md"), "utf8"))?.[1];
    writeFiles(game, {
      "project.godot": "config_version=5\n",
      "names.glb": await namesFile(),
      ...Object.fromEntries(
        await Promise.all(NAME_CASES.map(async (names, at) => [`case${at}.glb`, await nodesFile(names)])),
      ),
      "default.glb": glb,
      "morphs.glb": readPublished(join(root, "out"), "sprout").glb,
      "advised.glb": glb,
      "advised.glb.import": `[remap]\nimporter="scene"\nimporter_version=1\n\n${settings}`,
    });
    cpSync(join(REPO, "test/godot/imported.gd"), join(game, "imported.gd"));
    await runGodot(game, ["--import"]);
  });

  test("loops the clips and renames the bones that a build warns of", async () => {
    const [{ loopingSeconds, bones }] = await ask(["names.glb"]);
    const warned = CLIPS.filter((name) => engineNameFindings(NO_NODES, [{ name, loops: false }]).length > 0);
    expect(warned).toEqual(CLIPS.filter((_, index) => loopingSeconds.includes(index + 1)));
    expect(warned).toEqual(CLIPS.slice(CLIPS.indexOf("recycle")));
    const clashing = BONE_PAIRS.filter((pair) =>
      engineNameFindings({ ...NO_NODES, bones: pair }, [])[0]?.message.includes("Godot"),
    );
    expect(clashing).toEqual(BONE_PAIRS.filter(([, plain]) => bones.includes(`${plain}_2`)));
    expect(clashing).toHaveLength(2);
  });

  test("numbers a bone or an object in just the cases that a build warns of", async () => {
    const imported = await ask(NAME_CASES.map((_, at) => `case${at}.glb`));
    const renamed = NAME_CASES.filter((_, at) =>
      [...imported[at].bones, ...imported[at].nodes].some((name) => /\d$/.test(name)),
    );
    expect(NAME_CASES.filter((names) => warnsOf(names, "Godot"))).toEqual(renamed);
    expect(renamed).toContainEqual({ ...NO_NODES, skinned: ["Sword.L", "Sword_L"] });
  });

  test("reads sparse morph targets", async () => {
    expect(readPublished(join(root, "out"), "sprout").glb.includes('"sparse"')).toBe(true);
    const [{ bones }] = await ask(["morphs.glb"]);
    expect(bones.length).toBeGreaterThan(5);
  });

  test("is within 1 mm on every frame with the settings in the docs, and far off without", async () => {
    const { glb, data } = readPublished(join(root, "out"), "brawler");
    const three = await loadInThree(glb);
    const times = Object.entries(data.clips).flatMap(([clip, { frames }]) =>
      Array.from({ length: frames }, (_, frame): [string, number] => [clip, frame / data.fps]),
    );
    const [advisedMm, defaultMm] = (await ask(["advised.glb", "default.glb"], times)).map(({ bones, points }) => {
      const gaps = times.map(([clip, seconds], at) => {
        three.pose(clip, seconds);
        const theirs = bones.map((bone) => new Vector3(...three.point(bone, 0.1, 0.2, 0.1)));
        return Math.max(...theirs.map((point, bone) => point.distanceTo(new Vector3(...points[at][bone]))));
      });
      return Math.max(...gaps) * 1000;
    });
    expect(advisedMm).toBeLessThan(1);
    expect(defaultMm).toBeGreaterThan(50);
  });
});
