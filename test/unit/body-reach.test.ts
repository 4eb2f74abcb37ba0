import { describe, expect, test } from "vitest";
import { FINE, MM, reach, trace } from "../support/body.js";
import { figure, worstJolt } from "../support/figure.js";

describe("a reach", () => {
  test.each([
    ["range: { sphere: 0.1 }", [0.03, 0.04, -0.05], [0.03, 0.04, -0.05], true],
    ["range: { sphere: 0.1 }", [0, 0.8, 0.6], [0, 0.08, 0.06], false],
    ["range: { disc: 0.1 }", [0.03, 0.04, 2], [0.03, 0.04, 0], true],
    ["range: { disc: 0.1 }", [-0.6, 0.8, 2], [-0.06, 0.08, 0], false],
    ["range: { box: [0.05, 0.1, 0.02] }", [0.04, 0.09, 0.01], [0.04, 0.09, 0.01], true],
    ["range: { box: [0.05, 0.1, 0.02] }", [-1, 0.07, 1], [-0.05, 0.07, 0.02], false],
    ["range: { sphere: 0.1 }, beyond: authored", [0, 0.09, 0], [0, 0.09, 0], true],
    ["range: { sphere: 0.1 }, beyond: authored", [0, 0.11, 0], [0, 0, 0], false],
  ] as const)("with %s and a target %j away moves by %j", async (settings, [x, y, z], by, inRange) => {
    for (const [socket, bone] of [
      ["", "hand.L"],
      ["socket: shield,", "shield"],
    ]) {
      const hero = await figure(reach(socket + settings));
      const before = hero.at(bone);
      hero.body.reach("block").aim(hero.way(x, y, z).add(before));
      hero.frames(9);
      expect(
        hero
          .at(bone)
          .sub(before)
          .distanceTo(hero.way(by[0], by[1], by[2])),
      ).toBeLessThan(0.05 * MM);
      expect(hero.body.reach("block").inRange).toBe(inRange);
    }
  });

  test("eases in, and out when its target leaves the range", async () => {
    const hero = await figure(reach("range: { sphere: 0.2 }, beyond: authored"));
    const start = hero.at("hand.L");
    const aim = (y: number) => () => hero.body.reach("block").aim(hero.way(0, y, 0).add(start));
    const path = trace(hero, "hand.L", 400, { 5: aim(0.19), 200: aim(0.21) });
    expect(path[199].y - start.y).toBeCloseTo(0.19, 4);
    expect(worstJolt(path, FINE)).toBeLessThan(0.1);
    expect(path[399]).toEqual(start);
  });
});
