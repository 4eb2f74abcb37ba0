import { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import type { Ground } from "../../src/controller/index.js";
import { hits, MM, slope } from "../support/body.js";
import { figure } from "../support/figure.js";

describe("feet", () => {
  async function slide(yaml: string, ground?: Ground) {
    const hero = await figure(yaml);
    hero.body.ground = ground;
    hero.frames(1);
    const feet = ["foot.L", "foot.R"].map((name) => ({ name, at: hero.at(name), turn: hero.turn(name) }));
    let [metres, radians] = [0, 0];
    for (let frame = 0; frame < 120; frame++) {
      if (frame % 15 === 0) hero.body.hit(frame * 7, "dramatic");
      hero.frames(1);
      metres = Math.max(metres, ...feet.map(({ name, at }) => hero.at(name).distanceTo(at)));
      radians = Math.max(radians, ...feet.map(({ name, turn }) => hero.turn(name).angleTo(turn)));
    }
    return { metres, radians };
  }

  test.each([
    ["level", undefined],
    ["uneven", slope],
  ])("move under 1 mm during hits on %s ground", async (_, ground) => {
    const { metres, radians } = await slide(`${hits()}feet: {}`, ground);
    expect(metres).toBeLessThan(0.05 * MM);
    expect(radians).toBeLessThan(1e-4);
  });

  test("slide without the setting", async () => {
    expect((await slide(hits())).metres).toBeGreaterThan(0.1);
  });

  test("stand on a slope, with their soles flat on it", async () => {
    const hero = await figure("feet: {}");
    hero.body.ground = slope;
    hero.frames(1);
    const normal = new Vector3(-0.4, 1, 0.2).normalize();
    for (const foot of ["foot.L", "foot.R"]) {
      expect(
        hero
          .at(foot)
          .sub(new Vector3(3, 0.5, -2))
          .dot(normal),
      ).toBeCloseTo(0.08, 4);
      expect(hero.pointing(foot, 0, 1, 0).angleTo(normal)).toBeLessThan(1e-4);
    }
  });

  test("ease down a step with the hips, no farther than is set, and not while footIk is 0", async () => {
    const hero = await figure("feet: { maxStepMetres: 0.3 }", {});
    let depth = 0;
    hero.body.ground = (point) => {
      point.y = point.x > 0 ? -depth : 0;
    };
    hero.frames(1);
    depth = 2;
    hero.frames(3);
    expect(hero.at("foot.L").y).toBeCloseTo(0.08 - 0.1, 4);
    hero.frames(30);
    expect(["foot.L", "foot.R", "hips"].map((bone) => hero.at(bone).y)).toEqual(
      [-0.22, 0.08, 0.7].map((y) => expect.closeTo(y, 4)),
    );
    expect(hero.at("shin.R").z).toBeGreaterThan(0.2);
    hero.play("Airborne");
    hero.frames(1);
    expect(hero.at("foot.L").y).toBeCloseTo(0.08, 5);
  });
});
