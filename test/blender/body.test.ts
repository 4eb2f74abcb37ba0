import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { watched } from "../support/figure.js";
import { sceneProject } from "../support/scenes.js";

const { root, scene } = sceneProject();

// Limbs are straight at rest, rolled, and halved by twist bones. The clip stretches single bones.
const stretchy = scene(
  "stretchy",
  `
  bones = [("root", None, (0, 0, 0), (0, 0.3, 0))]
  def chain(parent, names, points):
      for name, head, tail in zip(names, points, points[1:]):
          bones.append((name, parent, head, tail))
          parent = name
  chain("root", ["hips", "spine", "chest", "neck", "head"], [(0, 0, z) for z in (1, 1.15, 1.3, 1.5, 1.6, 1.8)])
  for side, x in (("L", 1), ("R", -1)):
      limb = lambda a, b, end: [f"{a}.{side}", f"{a}.{side}.001", f"{b}.{side}", f"{b}.{side}.001", f"{end}.{side}"]
      leg = [(0.1 * x, 0, z) for z in (0.96, 0.74, 0.52, 0.3, 0.08)] + [(0.1 * x, -0.15, 0)]
      chain("hips", limb("thigh", "shin", "foot"), leg)
      chain("chest", limb("upper_arm", "forearm", "hand"), [(x * (0.2 + 0.15 * k), 0, 1.45) for k in range(6)])
  chain("head", ["eye"], [(0, -0.1, 1.7), (0, -0.12, 1.7)])
  rig, body = new_character(bones=bones, controls=["eye"])
  bpy.context.view_layer.objects.active = rig
  bpy.ops.object.mode_set(mode="EDIT")
  for k, bone in enumerate(rig.data.edit_bones):
      bone.roll, bone.inherit_scale = 0.9 * k, "NONE"
  bpy.ops.object.mode_set(mode="OBJECT")
  held = lambda value: {1: value, 30: value}
  add_action(rig, "Stand", {
      "thigh.L:scale": held((0.9, 1.04, 0.7)),
      "thigh.R:scale": held((0.9, 1, 0.9)),
      "shin.L:rotation_quaternion": held((0.999, 0.04, 0, 0)),
      "upper_arm.R:scale": held((0.8, 1.3, 0.6)),
      "forearm.R:rotation_quaternion": held((0.8, 0.6, 0, 0)),
  }, markers=[("startup", 1), ("active", 15), ("recovery", 25)])
  add_action(rig, "Hit", {"hips:location": held((0.1, 0.05, 0.1)), "hips:rotation_quaternion": held((0.98, 0.2, 0, 0))})
  `,
  `
clips: { Hit: { additive: rest } }
sockets: { fist: hand.R, elbow: forearm.R }
limbs: { arm: { from: upper_arm.R, to: hand.R } }
controller:
  layers: { base: { states: { Stand: Stand } } }
  hits: { front: Hit, back: Hit, left: Hit, right: Hit }
  feet: {}
  lookAt: { eyes: [eye] }
  connections: { punch: { clip: Stand, limb: arm, socket: fist, to: elbow, withinMetres: 1 } }
`,
);

test("on a stretchy rig with twist bones, feet hold, the eye looks and sockets meet", async () => {
  expect(stretchy.findings().filter(({ severity }) => severity === "error")).toEqual([]);
  const character = await (await openLibrary((path) => readFile(join(root, "out", path)))).load("stretchy");
  expect(character.data.joints.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["thigh.L_scale", "upper_arm.R_scale", "eye"]),
  );
  const [hero, foe] = [watched(character, { x: 2, yaw: -1 }), watched(character, { x: 2, y: -0.2, yaw: -1.3 })];
  hero.body.ground = (point) => {
    point.y = 0.5 * (point.x - 2);
  };
  const target = hero.way(1, 1, 2).add(hero.controller.place);
  hero.body.lookAt(target);
  for (const one of [hero, foe]) one.frames(18);
  expect(hero.pointing("eye", 0, 0, 1).angleTo(target.sub(hero.at("eye")))).toBeLessThan(1e-3);
  expect(hero.at("foot.R").y).toBeCloseTo(0.08 + 0.5 * (hero.at("foot.R").x - 2), 4);
  const [hips, left, right] = ["hips", "foot.L", "foot.R"].map(hero.at);

  hero.body.hit(30);
  for (let frame = 0; frame < 5; frame++) {
    hero.frames(1);
    expect(Math.max(hero.at("foot.L").distanceTo(left), hero.at("foot.R").distanceTo(right))).toBeLessThan(1e-4);
  }
  expect(hero.at("hips").distanceTo(hips)).toBeGreaterThan(0.1);

  const boxer = watched(character, { x: 2, yaw: -1 });
  for (let frame = 0; frame < 14; frame++) {
    boxer.frames(1);
    boxer.body.meet(foe.body);
  }
  expect(boxer.body.connection("punch").status).toBe("connected");
  expect(boxer.at("hand.R").distanceTo(foe.at("forearm.R"))).toBeLessThan(1e-4);
});
