import { expect, test } from "vitest";
import type { ControllerData } from "../../src/format/controller-data.js";
import { planesOf, rangeOf } from "../../src/preview/client/model/ranges.js";
import { baked } from "../support/controlled.js";

const { data, findings } = baked(`
parameters:
  { x: float, z: float, lift: float, rate: float, fall: float, weapon: int, lives: int, damage: float, spare: float }
damageTiers: { by: damage, light: 1, normal: 10, hard: 25, dramatic: 50 }
layers:
  base:
    weight: { by: lift, from: 3, to: -1 }
    any: [{ to: Jump, when: [fall < -4, weapon == 2, lives > 3] }]
    states:
      Move:
        blend: freeformCartesian
        by: [x, z]
        speedBy: rate
        motions:
          - { at: [-1, 0], clip: Idle }
          - { at: [2, 1], clip: Walk }
          - { at: [0, 4], blend: 1d, by: z, motions: [{ at: 4, clip: Run }, { at: 6, clip: Gallop }] }
      Jump: { clip: Jump, transitions: [{ to: Move }] }
`);
const controller = data.controller as ControllerData;

test("a slider reaches every motion, both ends of an amount, and both sides of a condition", () => {
  expect(findings).toEqual([]);
  const ranges = controller.parameters.map(({ name }, index) => [name, Object.values(rangeOf(controller, index))]);
  expect(Object.fromEntries(ranges)).toEqual({
    x: [-1, 2],
    z: [0, 6],
    lift: [-1, 3],
    rate: [0, 2],
    fall: [-6, 0],
    weapon: [0, 2],
    lives: [0, 4],
    damage: [0, 75],
    spare: [0, 1],
  });
});

test("only a blend by two parameters has a pad", () => {
  expect(planesOf(controller).map(({ by }) => by)).toEqual([[0, 1]]);
});
