import { describe, expect, test } from "vitest";
import { BODY_PARTS, type Body, otherSides, recogniseBody } from "../../src/clip/body-parts.js";
import type { RigNode } from "../../src/clip/rig.js";

/** Each chain is "parent > child > …". One with a * is made for both sides. */
function rigOf(chains: string[], sides: string[]): RigNode[] {
  const nodes: RigNode[] = [];
  for (const chain of chains.flatMap((text) => sides.map((side) => text.replaceAll("*", side)))) {
    let parent = -1;
    for (const name of chain.split(" > ")) {
      if (!nodes.some((node) => node.name === name))
        nodes.push({ name, kind: "bone", parent, rest: [], correction: [], sampled: true, length: 1, reach: 1 });
      parent = nodes.findIndex((node) => node.name === name);
    }
  }
  return nodes;
}

const column = (spine: string): string => [spine, ...[1, 2, 3, 4, 5, 6].map((at) => `${spine}.00${at}`)].join(" > ");

// biome-ignore format: a table
const RIGS: { style: string; sides: string[]; chains: string[]; parts: string }[] = [
  { style: "Rigify", sides: ["L", "R"],
    chains: [`root > ${column("DEF-spine")}`, "DEF-spine.003 > DEF-forearm.* > DEF-hand.* > DEF-palm.01.*", "DEF-spine > DEF-pelvis.*", "DEF-spine > DEF-shin.* > DEF-foot.* > DEF-toe.*"],
    parts: "DEF-spine, DEF-spine.003, DEF-spine.006, DEF-hand.*, DEF-foot.*" },
  { style: "Rigify with its limbs under the root", sides: ["L", "R"],
    chains: [`root > ${column("DEF-spine")}`, "root > DEF-hand.*", "root > DEF-foot.*"],
    parts: "DEF-spine, DEF-spine.003, DEF-spine.006, DEF-hand.*, DEF-foot.*" },
  { style: "Rigify's metarig", sides: ["L", "R"],
    chains: [column("spine"), "spine.003 > forearm.* > hand.*", "spine > pelvis.*", "spine > shin.* > foot.* > heel.02.*"],
    parts: "spine, spine.003, spine.006, hand.*, foot.*" },
  { style: "Mixamo", sides: ["Left", "Right"],
    chains: ["mixamorig:Hips > mixamorig:Spine > mixamorig:Spine2 > mixamorig:Head > mixamorig:HeadTop_End", "mixamorig:Spine2 > mixamorig:*Hand > mixamorig:*HandIndex1", "mixamorig:Hips > mixamorig:*Foot"],
    parts: "mixamorig:Hips, mixamorig:Spine2, mixamorig:Head, mixamorig:*Hand, mixamorig:*Foot" },
  { style: "Unreal", sides: ["l", "r"],
    chains: ["root > ik_foot_root > ik_foot_*", "root > ik_hand_gun > ik_hand_*", "root > pelvis > spine_01 > spine_03 > neck_01 > head", "spine_03 > clavicle_* > hand_*", "pelvis > calf_* > foot_* > ball_*"],
    parts: "pelvis, spine_03, head, hand_*, foot_*" },
  { style: "3ds Max", sides: ["L", "R"],
    chains: ["Bip01 > Bip01 Pelvis > Bip01 Spine1 > Bip01 Head", "Bip01 Spine1 > Bip01 * Hand", "Bip01 Pelvis > Bip01 * Foot"],
    parts: "Bip01 Pelvis, Bip01 Spine1, Bip01 Head, Bip01 * Hand, Bip01 * Foot" },
  { style: "plain", sides: ["left", "right"],
    chains: ["Root > Body > Torso > Head", "Torso > * wrist", "Root > * ankle"],
    parts: "Body, Torso, Head, * wrist, * ankle" },
];

describe.each(RIGS)("$style names", ({ chains, sides, parts }) => {
  const nodes = rigOf(chains, sides);
  const names = [...new Set(parts.split(", ").flatMap((name) => sides.map((side) => name.replace("*", side))))];
  const body: Body = Object.fromEntries(BODY_PARTS.map((part, index) => [part, names[index]]));

  test("give every body part", () => {
    expect(recogniseBody(nodes, {})).toEqual(body);
  });

  test("pair left with right, and the trunk with itself", () => {
    expect(otherSides(names)).toEqual([0, 1, 2, 4, 3, 6, 5]);
  });
});

describe("names that say nothing", () => {
  const nodes = rigOf(["raiz > cadera > pecho > cabeza", "pecho > mano*", "cadera > pie*"], ["Izq", "Der"]);

  test("give no part, rather than a guess", () => {
    expect(Object.values(recogniseBody(nodes, {})).filter(Boolean)).toEqual([]);
  });

  test("give the trunk once the limbs are named", () => {
    const limbs = { leftHand: "manoIzq", rightHand: "manoDer", leftFoot: "pieIzq", rightFoot: "pieDer" };
    expect(recogniseBody(nodes, limbs)).toEqual({ ...limbs, hips: "cadera", chest: "pecho" });
  });
});

test("a named part wins over a recognised one", () => {
  expect(recogniseBody(rigOf(["root > hips > belly"], [""]), { hips: "belly" }).hips).toBe("belly");
});
