import { describe, expect, test } from "vitest";
import { MM } from "../support/body.js";
import { figure } from "../support/figure.js";

describe("a connection", () => {
  const strike = (more: string, clip = "Slash") =>
    `connections: { strike: { clip: ${clip}, limb: rightArm, socket: blade, ${more} } }\n`;

  /** The foe stands `metres` ahead of the hero, and faces it unless `turn` says otherwise. */
  async function duel(own: string, theirs: string, metres: number, turn = Math.PI, clip = "Slash") {
    const hero = await figure(own);
    const { x, y, z } = hero.way(0.04, 0.03, metres).add(hero.controller.place);
    const [foe, plain] = [await figure(theirs, { x, y, z, yaw: 2.2 + turn }), await figure("{}")];
    for (const one of [hero, foe, plain]) one.play(one === foe && theirs === "{}" ? "Idle" : clip);
    // Entry k is of clip frame k + 2.
    return Array.from({ length: 58 }, () => {
      for (const one of [hero, foe, plain]) one.frames(1);
      hero.body.meet(foe.body);
      const { status, target } = hero.body.connection("strike");
      const sought = status !== "noSocket" && target && foe.at(target === "belly" ? "spine" : target);
      const blade = hero.at("blade");
      return { status, target, gap: sought ? blade.distanceTo(sought) : 9, moved: blade.sub(plain.at("blade")) };
    });
  }
  type Frames = Awaited<ReturnType<typeof duel>>;
  const inWindow = (frames: Frames) => frames.slice(26, 49);

  function expectToMeet(frames: Frames): void {
    expect(new Set(inWindow(frames).map(({ status }) => status))).toEqual(new Set(["connected"]));
    expect(Math.max(...inWindow(frames).map(({ gap }) => gap))).toBeLessThan(0.2 * MM);
    const farthest = Math.max(...frames.map(({ moved }) => moved.length()));
    const steps = frames.slice(1).map(({ moved }, k) => moved.distanceTo(frames[k].moved));
    expect(farthest).toBeGreaterThan(0.05);
    expect(Math.max(...steps)).toBeLessThan(0.3 * farthest);
    expect([frames[15], frames[57]].map(({ status, moved }) => [status, moved.length()])).toEqual([
      ["idle", 0],
      ["idle", 0],
    ]);
  }

  test("meets within 1 mm all through its window, and eases in and out", async () => {
    expectToMeet(await duel(strike("to: chest"), "{}", 0.85));
  });

  test("is on time though a fast swing is out of range as it starts to ease in", async () => {
    expectToMeet(await duel(strike("to: chest, withinMetres: 0.2", "Swipe"), "{}", 0.85, Math.PI, "Swipe"));
  });

  test("is exact blade on blade, farther apart than one could go alone", async () => {
    const clash = strike("to: blade, withinMetres: 0.15");
    expectToMeet(await duel(clash, clash, 1.42));
    expect(inWindow(await duel(clash, "{}", 1.42))[0].status).toBe("tooFar");
  });

  test("meets a blade that is itself on its way to a chest", async () => {
    const frames = await duel(strike("to: blade, withinMetres: 0.9"), strike("to: chest, withinMetres: 0.9"), 0.9);
    expect(Math.max(...inWindow(frames).map(({ gap }) => gap))).toBeLessThan(0.2 * MM);
  });

  test("meets several sockets in turn", async () => {
    const frames = await duel(strike("to: [chest, neck, belly], withinMetres: 0.5"), "{}", 0.8);
    expect([28, 36, 44].map((frame) => frames[frame - 2]).map(({ target, gap }) => [target, gap < MM])).toEqual([
      ["chest", true],
      ["neck", true],
      ["belly", true],
    ]);
    expect(Math.max(...frames.slice(1).map(({ moved }, k) => moved.distanceTo(frames[k].moved)))).toBeLessThan(0.14);
  });

  test("lets a backstab in from behind", async () => {
    expectToMeet(await duel(strike("to: chest, side: back"), "{}", 0.85, 0.5));
  });

  test.each([
    ["refused", "to: chest, side: back", 0.85],
    ["tooFar", "to: chest", 1.3],
    ["tooFar", "to: chest, withinMetres: 5", 2],
    ["noSocket", "to: tail", 0.85],
  ])("is %s with %s at %f m, and the plain clip plays", async (status, settings, metres) => {
    const frames = await duel(strike(settings), "{}", metres);
    expect(new Set(inWindow(frames).map((frame) => frame.status))).toEqual(new Set([status]));
    expect(Math.max(...frames.map(({ moved }) => moved.length()))).toBe(0);
  });
});
