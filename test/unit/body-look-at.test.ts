import type { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { trace } from "../support/body.js";
import { type Figure, figure } from "../support/figure.js";

describe("look-at", () => {
  const DEGREE = Math.PI / 180;
  const miss = (hero: Figure, bone: string, target: Vector3) =>
    hero.pointing(bone, 0, 0, 1).angleTo(target.clone().sub(hero.at(bone))) / DEGREE;
  const turned = (hero: Figure, bone: string) => hero.pointing(bone, 0, 0, 1).angleTo(hero.way(0, 0, 1)) / DEGREE;

  test("points the head, or each eye, at the target", async () => {
    for (const [settings, bones] of [
      ["{}", ["head"]],
      ["{ eyes: [eye.L, eye.R] }", ["eye.L", "eye.R"]],
    ] as const) {
      const hero = await figure(`lookAt: ${settings}`);
      const target = hero.at("head").add(hero.way(0.6, 0.4, 0.7));
      hero.body.lookAt(target);
      hero.frames(18);
      for (const bone of bones) expect(miss(hero, bone, target)).toBeLessThan(0.01);
    }
  });

  test.each([
    [1, 60, [15, 37.5, 60]],
    [0.5, 60, [7.5, 18.75, 30]],
    [1, 150, [20, 50, 80]],
  ])("at a weight of %f and %d° aside, turns chest, head and eyes by %j", async (weight, aside, expected) => {
    const hero = await figure("lookAt: { body: 0.25, head: 0.5, eyes: [eye.L] }");
    hero.body.lookAt(hero.way(Math.sin(aside * DEGREE), 0, Math.cos(aside * DEGREE)).multiplyScalar(1e6), weight);
    hero.frames(18);
    expect(["chest", "head", "eye.L"].map((bone) => turned(hero, bone))).toEqual(
      expected.map((degrees) => expect.closeTo(degrees, 2)),
    );
  });

  test("eases to a target, to another and back", async () => {
    const hero = await figure("lookAt: {}");
    const look = (x: number) => () => hero.body.lookAt(hero.at("head").add(hero.way(x, 0, 1)));
    const path = trace(hero, "eye.L", 80, { 2: look(2), 25: look(-2), 55: () => hero.body.lookAt(undefined) }, 1 / 60);
    expect(path[24].distanceTo(path[54])).toBeGreaterThan(0.13);
    expect(Math.max(...path.slice(1).map((point, k) => point.distanceTo(path[k])))).toBeLessThan(0.02);
    expect(path[79]).toEqual(path[0]);
  });
});
