import { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { hitAngle } from "../../src/controller/index.js";
import { FINE, hits, MM, trace } from "../support/body.js";
import { figure, worstJolt } from "../support/figure.js";

describe("a hit", () => {
  test.each([
    [0, 1, [0, 0, -0.1]],
    [90, 1, [-0.1, 0, 0]],
    [-90, 2, [0.2, 0, 0]],
    [180, "light", [0, 0, 0.05]],
    [-180, 1, [0, 0, 0.1]],
    [-135, 1, [0.05, 0, 0.05]],
  ] as const)("from %d° at %s moves the hips by %j at its height, and then not at all", async (from, strength, by) => {
    const hero = await figure(hits("mask: hit"));
    const before = hero.at("hips");
    hero.body.hit(from, strength);
    hero.frames(2, 0.04);
    expect(
      hero
        .at("hips")
        .sub(before)
        .distanceTo(hero.way(by[0], by[1], by[2])),
    ).toBeLessThan(0.01 * MM);
    hero.frames(1, 0.225);
    expect(hero.at("hips").distanceTo(before)).toBeCloseTo(new Vector3(...by).length() / 2, 5);
    hero.frames(1, 0.226);
    expect([hero.body.hitWeight, hero.at("hips")]).toEqual([0, before]);
  });

  test.each([
    ["pelvis: 0.25", 0.025],
    ["mask: none", 0],
  ])("with %s moves the hips by %f", async (setting, metres) => {
    const hero = await figure(hits(setting));
    const before = hero.at("hips");
    hero.body.hit(0);
    hero.frames(1, 0.08);
    expect(hero.at("hips").distanceTo(before)).toBeCloseTo(metres, 5);
  });

  test("does not pop at a second one, or at an early end", async () => {
    const hero = await figure(hits());
    const { body } = hero;
    const events = { 5: () => body.hit(0), 45: () => body.hit(90), 200: () => body.hit(180), 400: () => body.endHit() };
    const path = trace(hero, "head", 600, events);
    expect(Math.max(...path.map((point) => point.distanceTo(path[0])))).toBeGreaterThan(0.3);
    // The rise alone gains 0.45 m/s in a step, and the head moves at up to 8 m/s.
    expect(worstJolt(path, FINE)).toBeLessThan(0.7);
    expect(path[599]).toEqual(path[0]);
  });

  test("has an angle that goes by the character's facing, and refuses bad numbers", async () => {
    expect(hitAngle({ x: 1, y: 0, z: 1, yaw: Math.PI / 2 }, { x: 1, y: 5, z: -1 })).toBeCloseTo(90);
    const { body } = await figure(hits());
    expect(() => body.hit(Number.NaN)).toThrow(RangeError);
    expect(() => body.hit(0, "huge" as "hard")).toThrow(RangeError);
    expect(() => body.lookAt(undefined)).toThrow(/has no lookAt/);
    expect(() => body.reach("block")).toThrow(/has no reach "block"/);
  });
});
