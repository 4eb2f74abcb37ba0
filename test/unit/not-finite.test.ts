import { expect, test } from "vitest";
import { Combo, type Controller } from "../../src/controller/index.js";
import { Player } from "../../src/runtime/index.js";
import { hits, reach, slope } from "../support/body.js";
import { figure } from "../support/figure.js";
import { storedHero } from "../support/stored-scenes.js";

const NAN = Number.NaN;
const NOWHERE = { x: 0, y: NAN, z: 0 };
const BODY = `${hits()}feet: {}\nlookAt: {}\n${reach("range: { disc: 0.2 }")}parameters: { bow: trigger, cut: trigger, speed: float }`;

/** Writes a value, updates by no time, and puts the old value back. */
function briefly<Holder>(controller: Controller, holder: Holder, key: keyof Holder, value: unknown): void {
  const before = holder[key];
  try {
    holder[key] = value as never;
    controller.update(0);
  } finally {
    holder[key] = before;
  }
}

const REFUSED: Record<string, (controller: Controller) => void> = {
  seconds: (controller) => controller.update(NAN),
  "time scale": (controller) => controller.update(1, NAN),
  parameter: (controller) => controller.set(controller.parameter("speed"), NAN),
  fade: ({ layers }) => layers[0].play("Bow", NAN),
  factor: (controller) => briefly(controller, controller.layers[0], "factor", NAN),
  place: (controller) => briefly(controller, controller.place, "x", NAN),
  yaw: (controller) => briefly(controller, controller.place, "yaw", NAN),
  ground: (controller) => briefly(controller, controller.body, "ground", (at: object) => Object.assign(at, NOWHERE)),
  hit: ({ body }) => body.hit(0, NAN),
  "hit's end": ({ body }) => body.endHit(NAN),
  look: ({ body }) => body.lookAt(NOWHERE),
  "look's weight": ({ body }) => body.lookAt({ x: 0, y: 0, z: 0 }, NAN),
  reach: ({ body }) => body.reach("block").aim(NOWHERE),
};

/** The pose some frames after an interruption. */
async function poseAfter(interrupt: (controller: Controller) => void): Promise<unknown[]> {
  const { controller, body, play, frames } = await figure(BODY);
  body.ground = slope;
  body.lookAt({ x: 0, y: 2, z: 0 });
  body.reach("block").aim({ x: 0, y: 2, z: 0 });
  body.hit(30);
  play("Sway");
  frames(3);
  interrupt(controller);
  frames(5);
  return [...controller.pose];
}

const usual = (await poseAfter(() => {})).map((value) => expect.closeTo(value as number, 5));

test.each(Object.entries(REFUSED))("a controller refuses NaN as its %s, and goes on as before", async (_, give) => {
  expect(await poseAfter((controller) => expect(() => give(controller)).toThrow(RangeError))).toEqual(usual);
});

test.each([NAN, Number.POSITIVE_INFINITY])("a controller poses again after poseEvery was once %d", async (value) => {
  expect(await poseAfter((controller) => briefly(controller, controller, "poseEvery", value))).toEqual(usual);
});

test("a player keeps its facing, and a clip gives its first frame", async () => {
  const hero = await storedHero();
  const player = new Player(hero);
  player.facing = -1;
  player.facing = NAN;
  expect(player.facing).toBe(-1);
  const [first, pose] = [hero.createPose(), hero.createPose()];
  hero.sampleClip("Walk", 1, first);
  hero.sampleClip("Walk", NAN, pose);
  expect(() => hero.blend(pose, first, NAN)).toThrow(RangeError);
  expect(pose).toEqual(first);
});

test("a combo keeps its press", () => {
  const combo = new Combo({ length: 2, bufferSeconds: 1, resetSeconds: 1 });
  combo.press();
  expect(() => combo.advance(NAN, false)).toThrow(RangeError);
  expect(combo.take(false)).toBe(0);
});
