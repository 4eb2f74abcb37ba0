import type { Object3D } from "three";
import { expect, test } from "vitest";
import { engineNameFindings } from "../../src/gltf/engine-names.js";
import { NAME_CASES, NO_NODES, nodesFile, warnsOf } from "../support/engine-names.js";
import { loadInThree } from "../support/three-player.js";

test.each(NAME_CASES)("three.js is named just when its loader numbers a node: %j", async (names) => {
  const { gltf } = await loadInThree(await nodesFile(names));
  const nodes: Object3D[] = await gltf.parser.getDependencies("node");
  expect(warnsOf(names, "three.js")).toBe(nodes.some(({ name }) => /\d$/.test(name)));
});

test.each([
  [["hero"], `three.js, where their names are the same: "hero" and the character's id "hero".`],
  [["Sword.L", "Sword_L"], 'Godot, where their names are the same: "Sword.L" and "Sword_L".'],
  [["Cape", "Cape"], 'three.js and Godot, where their names are the same: 2 named "Cape".'],
])("the warning for the meshes %j names the engine and the clash", (skinned, ending) => {
  expect(engineNameFindings({ ...NO_NODES, skinned }, []).map(({ message }) => message)).toEqual([
    `Some bones or objects will be renamed by ${ending}`,
  ]);
});
