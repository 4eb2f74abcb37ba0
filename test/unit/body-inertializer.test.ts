import { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { FINE, MM, trace } from "../support/body.js";
import { figure, worstJolt } from "../support/figure.js";

describe("inertialization", () => {
  async function swayThen(trigger: string, ...steps: number[]) {
    const hero = await figure("{}");
    hero.play("Sway");
    hero.frames(25);
    const fire = () => hero.controller.set(hero.controller.parameter(trigger), true);
    return { hero, fire, path: trace(hero, "hand.L", 700, Object.fromEntries(steps.map((step) => [step, fire]))) };
  }

  test("leaves no jump in position or velocity, where a cut leaves both, and ends on the new motion", async () => {
    const [smooth, cut] = [await swayThen("bow", 30), await swayThen("cut", 30)];
    const velocity = (path: Vector3[], step: number) => path[step + 1].clone().sub(path[step]).divideScalar(FINE);
    expect(cut.path[30].distanceTo(cut.path[29])).toBeGreaterThan(0.2);
    expect(velocity(cut.path, 30).distanceTo(velocity(cut.path, 28))).toBeGreaterThan(1);
    expect(velocity(smooth.path, 30).distanceTo(velocity(smooth.path, 28))).toBeLessThan(0.01);
    // The clips' own keys, 1/60 s apart, make up to 0.1 m/s.
    expect(worstJolt(smooth.path, FINE)).toBeLessThan(0.15);
    expect(smooth.path[440]).toEqual(cut.path[440]);
  });

  test("can be restarted at once, or half-way", async () => {
    expect(worstJolt((await swayThen("bow", 30, 31, 32, 200)).path, FINE)).toBeLessThan(0.15);
  });

  test("holds still through steps of no time, and is over after a long gap", async () => {
    const { hero, fire, path } = await swayThen("bow");
    fire();
    hero.frames(3, 0);
    expect(hero.controller.layers[0].state).toBe("Bow");
    expect(hero.at("hand.L").distanceTo(path[699])).toBeLessThan(0.01 * MM);
    hero.frames(1, FINE);
    expect(worstJolt([path[698], path[699], hero.at("hand.L")], FINE)).toBeLessThan(0.01);
    hero.frames(1, 5);
    expect(hero.at("hips").y).toBeCloseTo(0.5 + 0.8, 6);
  });

  test("does not run away when it is restarted on every frame", async () => {
    const { hero, fire } = await swayThen("bow");
    for (let frame = 0; frame < 600; frame++) {
      fire();
      hero.frames(1);
    }
    expect(hero.at("hips").distanceTo(new Vector3(3, 1.3, -2))).toBeLessThan(0.01);
  });
});
