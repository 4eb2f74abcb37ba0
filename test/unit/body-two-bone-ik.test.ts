import type { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { TwoBoneIk } from "../../src/controller/index.js";
import { MM } from "../support/body.js";
import { figure } from "../support/figure.js";

describe("two-bone IK", () => {
  async function arm() {
    const hero = await figure("{}");
    const { character, controller } = hero;
    const ik = new TwoBoneIk(character, "leftArm");
    const shoulder = hero.at("arm.L");
    const solve = (target: Vector3, pole?: Vector3) => ik.solve(controller.pose, controller.place, target, pole);
    return { hero, shoulder, solve, from: (x: number, y: number, z: number) => hero.way(x, y, z).add(shoulder) };
  }

  test("meets its target with the elbow toward the pole, and the hand's rotation kept", async () => {
    const { hero, solve, from } = await arm();
    const before = hero.turn("hand.L");
    solve(from(0, 0, 0.48), from(1, 0, 0));
    expect(hero.at("hand.L").distanceTo(from(0, 0, 0.48))).toBeLessThan(0.01 * MM);
    expect(hero.at("forearm.L").distanceTo(from(0.18, 0, 0.24))).toBeLessThan(0.01 * MM);
    expect(hero.turn("hand.L").angleTo(before)).toBeLessThan(1e-5);
  });

  test("goes between straight, folded, opposite and unreachable, and bends the same way after", async () => {
    const { hero, solve, from } = await arm();
    const steps = [
      [from(0, -9, 0), from(0, -0.6, 0)],
      [from(0, -0.48, 0), from(0, -0.48, 0), from(0, -0.24, -0.18)],
      [from(0, 0.6, 0), from(0, 0.6, 0)],
      [from(0, -0.6, 0), from(0, -0.6, 0)],
      [from(0, 0, 0), from(0, 0, 0)],
      [from(0.3, 0.1, 0), from(0.3, 0.1, 0)],
    ];
    for (const [target, hand, elbow] of steps) {
      solve(target);
      expect(hero.at("hand.L").distanceTo(hand)).toBeLessThan(0.05 * MM);
      if (elbow) expect(hero.at("forearm.L").distanceTo(elbow)).toBeLessThan(MM);
    }
  });

  test("is exact under a chest that is scaled unevenly", async () => {
    const { hero, solve } = await arm();
    hero.controller.pose.set([1.1, 0.95, 1], 3 * 10 + 7);
    const target = hero.at("hand.L").add(hero.way(0.1, 0.2, 0));
    solve(target);
    expect(hero.at("hand.L").distanceTo(target)).toBeLessThan(0.1 * MM);
  });
});

test("a limb that is unknown, or has no joint to bend, is refused", async () => {
  const { character } = await figure("{}");
  expect(() => new TwoBoneIk(character, "tail")).toThrow('no limb "tail". It has: leftArm, rightArm, stub.');
  expect(() => new TwoBoneIk(character, "stub")).toThrow("has no elbow or knee");
});
