import { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { bodyDataSchema } from "../../src/config/body-schema.js";
import { type Ground, hitAngle, type TwoBoneData, TwoBoneIk } from "../../src/controller/index.js";
import { bakeFigure, type Figure, figure, worstJolt } from "../support/figure.js";

const MM = 1e-3;
const FINE = 1 / 1000;
const hits = (more = "") => `hits: { front: Front, back: Back, left: Left, right: Right, ${more} }\n`;
const reach = (more: string) => `reaches: { block: { limb: leftArm, ${more} } }\n`;
const slope: Ground = (point, normal) => {
  point.y = 0.5 + 0.4 * (point.x - 3) - 0.2 * (point.z + 2);
  Object.assign(normal, new Vector3(-0.4, 1, 0.2).normalize());
};

/** A bone's path. `events` happen before the steps of those numbers. */
function trace(hero: Figure, bone: string, steps: number, events: Record<number, () => void>, seconds = FINE) {
  return Array.from({ length: steps }, (_, step) => {
    events[step]?.();
    hero.frames(1, seconds);
    return hero.at(bone);
  });
}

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

describe("two-bone IK", () => {
  async function arm() {
    const hero = await figure(reach("range: { sphere: 1 }"));
    const { character, controller } = hero;
    const ik = new TwoBoneIk(character, character.data.controller?.body.reaches?.[0].limb as TwoBoneData);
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

const EVERYTHING = `${hits("pelvis: 0.5")}feet: {}\nlookAt: { eyes: [eye.L] }\n${reach("range: { disc: 0.2 }")}
connections: { strike: { clip: Slash, limb: rightArm, socket: blade, to: chest, withinMetres: 0.6 } }`;

test("a snapshot from any frame replays bit for bit, in another controller", async () => {
  const [hero, copy] = [await figure(EVERYTHING), await figure(EVERYTHING)];
  const foe = await figure("{}", { ...hero.way(0, 0, 0.8).add(hero.controller.place) });
  const statuses = new Set<string>();
  function step(one: Figure, frame: number): Float32Array {
    const { body, controller } = one;
    body.ground = slope;
    if (frame === 0) one.play("Slash");
    if (frame === 2) body.lookAt(new Vector3(0, 2, 0));
    if (frame === 4) body.reach("block").aim(new Vector3(0, 2, 0));
    if (frame % 20 === 6) body.hit(frame * 9, 0.4);
    if (frame === 40) controller.set(controller.parameter("bow"), true);
    one.frames(1);
    body.meet(foe.body);
    statuses.add(body.connection("strike").status);
    return controller.pose.slice();
  }
  const run = Array.from({ length: 60 }, (_, frame) => ({ saved: hero.controller.save(), pose: step(hero, frame) }));
  expect(statuses).toContain("connected");
  for (const from of [41, 7, 23, 27, 42, 3]) {
    copy.controller.restore(run[from].saved);
    for (let frame = from; frame < 60; frame++) expect(step(copy, frame)).toEqual(run[frame].pose);
  }
});

describe("the build", () => {
  test("writes data that fits its schema, and passes over twist bones", () => {
    const { data } = bakeFigure(EVERYTHING);
    const body = bodyDataSchema.parse(JSON.parse(JSON.stringify(data.controller?.body)));
    const [{ upper, middle, end }] = body.feet?.legs ?? [];
    expect([upper, middle, end].map((node) => data.joints[node].name)).toEqual(["thigh.L", "shin.L", "foot.L"]);
  });

  const connection = (more: string) => `connections: { c: { limb: rightArm, socket: blade, to: chest, ${more} } }`;
  test.each([
    ["hits: { front: Front, back: Back, left: Left }", /hits has no right/],
    ["hits: { front: Idle, back: Back, left: Left, right: Right }", /"Idle", which is not additive/],
    [hits("mask: hti"), /mask "hti"/],
    ["feet: { left: leg }", /names the limb "leg"/],
    ["feet: {}", /feet.right is not below the hips/, { hips: "thigh.L", leftFoot: "foot.L" }],
    ["lookAt: {}", /head to be below the chest/, { head: "hips" }],
    ["lookAt: { eyes: [hand.L] }", /"hand.L", which the head does not carry/],
    ["reaches: { r: { limb: stub, range: { disc: 1 } } }", /no elbow or knee/],
    [reach("socket: sheild, range: { disc: 1 }"), /Did you mean "shield"/],
    [reach("socket: blade, range: { disc: 1 }"), /"blade", which is not below the limb's elbow/],
    [connection("clip: Idle"), /needs the window "active", and Idle has none/],
    [connection("clip: Slash, sideDegrees: 10"), /no effect without a side/],
    [`${connection("clip: Slash")}\nlayers: { base: { states: { Idle: Idle } } }`, /"Slash", which no state plays/],
  ])("refuses %s", (yaml, reason, body = undefined) => {
    const { errors } = bakeFigure(yaml, body);
    expect(errors.map(({ code, message, fix }) => `${code} ${message} ${fix}`)).toEqual([
      expect.stringMatching(reason),
    ]);
  });
});
