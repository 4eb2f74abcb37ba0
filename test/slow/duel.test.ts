import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Controller } from "clipwright/controller";
import { openLibrary } from "clipwright/runtime";
import { loadCharacter, type ThreeCharacter } from "clipwright/three";
import { Vector3 } from "three";
import { createServer } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Duel } from "../../examples/duel/src/duel.js";
import { withoutTextures } from "../support/against-mixer.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, launchChromium } from "../support/browser.js";
import { run } from "../support/cli.js";
import { seeded } from "../support/random.js";

const EXAMPLE = join(REPO, "examples/duel");
const STEP = 1 / 60;
const root = temporaryFolder();
const out = join(root, "out");
let model: ThreeCharacter;

beforeAll(async () => {
  const flags = ["--config", join(EXAMPLE, "pipeline.config.ts"), "--out", out, "--cache-dir", join(root, "cache")];
  const built = await run(root, ["build", "--strict", ...flags]);
  expect(built.findings()).toEqual([]);
  expect(built.status).toBe(0);
  const library = await openLibrary((path) => readFile(join(out, path)));
  model = await loadCharacter(library, "knight", { configureLoader: withoutTextures });
});
afterAll(() => removeFolder(root));

/** A controller, with three.js to say where its parts are. */
function knight(place = {}, parameters = {}) {
  const controller = new Controller(model.character);
  const view = model.createInstance();
  const set = (name, value) => controller.set(controller.parameter(name), value);
  Object.assign(controller.place, place);
  for (const [name, value] of Object.entries(parameters)) set(name, value);
  const where = (find) => {
    view.showActor(controller);
    return find().getWorldPosition(new Vector3());
  };
  return {
    controller,
    body: controller.body,
    set,
    play(steps) {
      for (let step = 0; step < steps; step++) controller.update(STEP);
    },
    bone: (name) => where(() => view.object.getObjectByName(name)),
    socket: (name) => where(() => view.socket(name)),
  };
}

test("an instance stands at its controller's place, and root motion carries both", () => {
  const walker = knight({ x: 2, y: 3, yaw: Math.PI / 2 }, { forward: 1.2 });
  walker.play(120);
  const start = walker.bone("hips");
  walker.play(40);
  // One cycle of the walk is 40 frames of 2 cm.
  expect(
    walker
      .bone("hips")
      .sub(start)
      .distanceTo(new Vector3(0.8, 0, 0)),
  ).toBeLessThan(0.001);
  expect(start.y).toBeCloseTo(3.66, 1);
});

test("an instance shows a change to a bone that no clip moves", () => {
  const { controller, socket } = knight();
  const node = model.character.socketNode("tip");
  expect(model.character.layout.moving.translation).not.toContain(node);
  const before = socket("tip");
  controller.pose[node * 10] += 0.25;
  expect(socket("tip").distanceTo(before)).toBeCloseTo(0.25, 4);
});

test.each([0, 45, 90, 180, -120])("on a slope, planted feet move under 1 mm in a hit from %d°", (degrees) => {
  const slopeAt = ({ x, z }) => 0.3 * x + 0.2 * z;
  const struck = knight({ x: 1, y: 0.7, z: 2, yaw: 0.7 });
  struck.body.ground = (point, normal) => {
    point.y = slopeAt(point);
    Object.assign(normal, new Vector3(-0.3, 1, -0.2).normalize());
  };
  struck.play(30);
  const bones = ["footL", "footR", "hips", "head"];
  const before = bones.map(struck.bone);
  // At rest an ankle is 11 cm above the sole.
  for (const ankle of before.slice(0, 2)) expect(Math.abs(ankle.y - slopeAt(ankle) - 0.11)).toBeLessThan(0.015);

  struck.body.hit(degrees, "dramatic");
  const moved = bones.map(() => 0);
  for (let step = 0; step < 45; step++) {
    struck.play(1);
    for (const [k, bone] of bones.entries()) moved[k] = Math.max(moved[k], struck.bone(bone).distanceTo(before[k]));
  }
  const [left, right, hips, head] = moved;
  expect(Math.max(left, right)).toBeLessThan(0.001);
  expect(hips).toBeGreaterThan(0.005);
  expect(head).toBeGreaterThan(0.08);
});

/** For each step of the attack's active window: the connection's status, and the gap between the sockets. */
function attack(trigger, connection, [own, theirs], foe, { meets = true } = {}) {
  const attacker = knight();
  foe.play(30);
  attacker.set(trigger, true);
  const seen = [];
  for (let step = 0; step < 40; step++) {
    attacker.play(1);
    foe.play(1);
    if (meets) attacker.body.meet(foe.body);
    if (attacker.controller.layer("arms").window?.name !== "active") continue;
    const { status } = attacker.body.connection(connection);
    seen.push({ status, metres: attacker.socket(own).distanceTo(foe.socket(theirs)) });
  }
  expect(seen.length).toBeGreaterThanOrEqual(3);
  return seen;
}

test.each([
  ["clash", "attack", ["blade", "blade"], { z: 1.4, y: 0.05, yaw: Math.PI }, { blocking: true }],
  ["backstab", "stab", ["tip", "back"], { z: 1.4, y: -0.05, yaw: 0.2 }, {}],
])("in a %s the sockets meet within 1 mm, which the clips alone do not", (name, trigger, sockets, place, set) => {
  for (const { status, metres } of attack(trigger, name, sockets, knight(place, set))) {
    expect(status).toBe("connected");
    expect(metres).toBeLessThan(0.001);
  }
  for (const { metres } of attack(trigger, name, sockets, knight(place, set), { meets: false }))
    expect(metres).toBeGreaterThan(0.02);
});

test.each([
  ["refused", { z: 1.1, yaw: Math.PI }],
  ["tooFar", { z: 2.5 }],
])("a backstab that is %s plays the plain clip", (wanted, place) => {
  const [met, plain] = [true, false].map((meets) =>
    attack("stab", "backstab", ["tip", "back"], knight(place), { meets }),
  );
  expect(met).toEqual(plain.map(({ metres }) => ({ status: wanted, metres })));
});

test("the shield rises to a higher blow", () => {
  const blocker = knight({}, { skill: 0, blocking: true });
  blocker.play(60);
  const wanted = blocker.socket("shield").y + 0.15;
  blocker.body.reach("block").aim({ x: 0, y: wanted, z: 1.3 });
  blocker.play(30);
  expect(Math.abs(blocker.socket("shield").y - wanted)).toBeLessThan(0.001);
});

test.each([1, 2, 3])("a random duel replays bit for bit after a restore (seed %d)", (seed) => {
  const duel = new Duel(model.character);
  duel.plan = "fights";
  let blows = 0;
  duel.onBlow = () => blows++;
  const play = (ownSeed, steps) => {
    const random = seeded(ownSeed);
    let orders = { x: 0, z: 0 };
    return Array.from({ length: steps }, () => {
      const angle = random() * 2 * Math.PI;
      const pace = Math.round(random());
      if (random() < 0.04)
        orders = { x: pace * Math.sin(angle), z: pace * Math.cos(angle), runs: random() < 0.3, blocks: random() < 0.2 };
      duel.step({ ...orders, facesFoe: true, action: ["attack", "attack", "stab", "cast"][Math.floor(random() * 80)] });
      const numbers = duel.knights.flatMap(({ controller, place, health }) => [
        ...controller.pose,
        ...Object.values(place),
        health,
      ]);
      expect(numbers.every(Number.isFinite)).toBe(true);
      return Buffer.from(Float64Array.from(numbers).buffer).toString("base64");
    });
  };
  play(seed, 200);
  const restore = duel.save();
  blows = 0;
  const first = play(seed + 100, 900);
  expect(blows).toBeGreaterThan(3);
  restore();
  expect(play(seed + 100, 900).findIndex((step, index) => step !== first[index])).toBe(-1);
});

test.skipIf(!CHROMIUM)("in Chromium, the example draws both knights, lands a hit, and takes it back", async () => {
  const server = await createServer({
    root: EXAMPLE,
    publicDir: out,
    cacheDir: join(root, "vite"),
    logLevel: "error",
    server: { port: 0, hmr: false },
  });
  const browser = await launchChromium();
  try {
    await server.listen();
    const page = await browser.newPage({ viewport: { width: 640, height: 480 } });
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.goto(server.resolvedUrls.local[0]);
    await expect.poll(() => page.textContent("#rival output"), { timeout: 120_000 }).toContain("Idle");
    const play = async (frames) => {
      for (let frame = 0; frame < frames; frame++) await page.clock.fastForward(200);
    };
    const health = () => page.$$eval("meter", (meters) => meters.map(({ value }) => value));

    await play(2);
    // Nothing but a plume or a scarf is this red.
    const redPixels = await page.evaluate(
      async (png) => {
        const image = await createImageBitmap(new Blob([Uint8Array.from(png)]));
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        return [0, image.width / 2].map((left) => {
          const { data } = context.getImageData(left, 0, image.width / 2, image.height);
          return data.filter((red, at) => at % 4 === 0 && red > 100 && red > 2.5 * data[at + 1]).length;
        });
      },
      [...(await page.screenshot())],
    );
    expect(Math.min(...redPixels)).toBeGreaterThan(100);

    await page.keyboard.down("KeyD");
    await play(4);
    await page.keyboard.up("KeyD");
    await play(2);
    await page.keyboard.press("KeyZ");
    expect(await health()).toEqual([100, 100]);
    await page.keyboard.press("KeyJ");
    await play(2);
    expect(await health()).toEqual([100, 94]);
    expect(await page.textContent("#rival output")).toContain("Flinch (light)");
    await page.keyboard.press("KeyX");
    await play(1);
    expect(await health()).toEqual([100, 100]);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    await server.close();
  }
});
