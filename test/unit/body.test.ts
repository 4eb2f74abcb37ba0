import { Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { bodyDataSchema } from "../../src/config/body-data-schema.js";
import { type Body, Feet, HitReaction, LookAt, Reach } from "../../src/controller/index.js";
import type { Character, Place } from "../../src/runtime/index.js";
import { hits, reach, slope } from "../support/body.js";
import { bakeFigure, type Figure, figure } from "../support/figure.js";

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

describe("a part alone", () => {
  const TARGET = { x: 3.5, y: 2, z: -2.2 };
  type Apply = (pose: Float32Array, place: Place, seconds: number) => void;
  const ways: Record<string, [inController: (body: Body) => void, alone: (character: Character) => Apply]> = {
    hits: [
      (body) => body.hit(30, "hard"),
      (character) => {
        const reaction = new HitReaction(character);
        reaction.hit(30, "hard");
        return (pose, _place, seconds) => {
          reaction.advance(seconds);
          reaction.apply(pose, seconds);
        };
      },
    ],
    feet: [
      (body) => Object.assign(body, { ground: slope }),
      (character) => {
        const feet = new Feet(character);
        return (pose, place, seconds) => feet.plant(pose, place, slope, seconds);
      },
    ],
    lookAt: [(body) => body.lookAt(TARGET), (character) => aimed(new LookAt(character))],
    reaches: [(body) => body.reach("block").aim(TARGET), (character) => aimed(new Reach(character, "block"))],
  };

  function aimed(part: LookAt | Reach): Apply {
    part.aim(TARGET);
    return (pose, place, seconds) => part.apply(pose, place, seconds);
  }

  test.each([
    ["hits", hits()],
    ["feet", "feet: {}"],
    ["lookAt", "lookAt: {}"],
    ["reaches", reach("range: { disc: 0.2 }")],
  ])("with %s gives the pose that a controller does, and is refused without them", async (part, yaml) => {
    const [inController, alone] = ways[part];
    const { character, controller, body } = await figure(yaml);
    const before = controller.pose.slice();
    const pose = before.slice();
    inController(body);
    controller.update(0.1);
    alone(character)(pose, controller.place, 0.1);
    expect(pose).not.toEqual(before);
    expect(pose).toEqual(controller.pose);

    const plain = await figure("{}");
    expect(() => alone(plain.character)).toThrow(`controller has no ${part}`);
  });
});
