import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "./blender.js";
import { readPublished, writeFiles } from "./cli.js";
import { WarmBuilder } from "./warm-builder.js";

// The root and the hips point up with no roll, so their own axes are glTF's. No other bone's roll matches its twin's.
const SCENE = `
  from math import pi, radians, sin
  from mathutils import Quaternion, Vector
  bones = [("root", None, (0, 0, 0), (0, 0, 0.2)), ("hips", "root", (0, 0, 1), (0, 0, 1.1)),
           ("chest", "hips", (0, 0, 1.1), (0, 0, 1.5)), ("head", "chest", (0, 0, 1.5), (0, 0, 1.8))]
  for side, x in (("L", 1), ("R", -1)):
      bones += [(f"upper_arm.{side}", "chest", (0.2 * x, 0, 1.4), (0.5 * x, 0, 1.4)),
                (f"forearm.{side}", f"upper_arm.{side}", (0.5 * x, 0, 1.4), (0.8 * x, -0.4, 1.4)),
                (f"hand.{side}", f"forearm.{side}", (0.8 * x, -0.4, 1.4), (0.9 * x, -0.4, 1.4)),
                (f"thigh.{side}", "hips", (0.1 * x, 0, 1), (0.1 * x, 0, 0.1)),
                (f"foot.{side}", f"thigh.{side}", (0.1 * x, 0, 0.1), (0.1 * x, -0.15, 0))]
  bones.append(("grip", "hand.R", (-0.9, -0.4, 1.4), (-0.9, -0.5, 1.4)))
  rig, body = new_character(bones=bones, controls=("root", "grip"))
  bpy.ops.object.mode_set(mode="EDIT")
  for index, bone in enumerate(rig.data.edit_bones):
      bone.roll = 0 if bone.name in ("root", "hips") else 0.7 * index
      bone.inherit_scale = "NONE"
  bpy.ops.object.mode_set(mode="OBJECT")
  parent_to_bone(add_object("BladeTip"), rig, "hand.R")
  for name, x in (("blinkLeft", 0.02), ("blinkRight", -0.02)):
      add_shape_key(body, name, (x, 0, 0))

  def own(bone, vector):
      return rig.data.bones[bone].matrix_local.to_3x3().inverted() @ Vector(vector)
  def turns(bone, axis, degrees):
      keys = {frame: Quaternion(own(bone, axis), radians(angle)) for frame, angle in degrees.items()}
      return {f"{bone}:rotation_quaternion": keys}

  add_action(rig, "Raise", turns("upper_arm.L", (0, -1, 0), {1: 0, 11: 90}),
             markers=[("event:swing left", 3), ("event:hit.L", 5), ("event:leftover", 7)])
  add_action(rig, "Lean", {**turns("chest", (1, 0, 0.3), {1: 0, 11: 40}), **turns("thigh.L", (1, 0, 0), {1: 0, 11: 30})})
  add_action(rig, "Hit", {
      **turns("chest", (1, 2, 3), {1: 10, 6: 50, 12: -20}), **turns("forearm.L", (0, 1, 1), {1: 30, 12: 100}),
      **turns("grip", (1, 1, 1), {1: 0, 12: 45}), "hips:location": {1: (0.1, 0, 0), 12: (0.2, -0.1, 0.3)},
      "upper_arm.L:scale": {1: (1, 1.1, 1), 12: (0.9, 1.4, 0.9)}})
  add_action(body.data.shape_keys, "Wink", {'key_blocks["blinkLeft"].value': {1: 0.25, 11: 1}})
  assign(body.data.shape_keys, None)

  def walk(name, last, carrier=None, degrees=0):
      """40 frames at 2 cm a frame. The left foot is planted on 6 to 25, and the right on 26 to 5."""
      frames = range(1, last + 1)
      def foot(bone, since):
          swing = max(0, since - 19) / 21
          return own(bone, (0, 0.02 * min(since, 19) - 0.19 - 0.38 * swing, 0.1 * sin(pi * swing)))
      keys = {f"{bone}:location": {f: foot(bone, (f - lands) % 40) for f in frames}
              for bone, lands in (("foot.L", 6), ("foot.R", 26))}
      if carrier:
          keys[f"{carrier}:location"] = {f: (0, 0, 0.02 * (f - 1)) for f in frames}
      if degrees:
          keys.update(turns(carrier, (0, 0, 1), {f: degrees * (f - 1) / 40 for f in frames}))
          keys[f"{carrier}:location"] = {f: (0.3 + 0.01 * (f - 1), 0.005 * (f - 1), 0.02 * (f - 1)) for f in frames}
      add_action(rig, name, keys)
  walk("Spot", 41)
  walk("Closed", 41, "root")
  walk("Open", 40, "root")
  walk("Hips", 41, "hips")
  walk("Spin", 41, "root", 270)
  save("characters/hero/hero.blend")

  new_character(bones=[("root", None, (0, 0, 0), (0, 0, 1)), ("arm.L", "root", (0.2, 0, 1), (1, 0, 1)),
                       ("arm.R", "root", (-0.2, 0, 1), (-1.05, 0, 1))])
  slide(bpy.data.objects["Rig"], "Push", path="arm.L:location")
  save("lopsided.blend")`;

export const SETTINGS = `
clips:
  RaiseRight: { from: Raise, mirror: true }
  WinkRight: { from: Wink, mirror: true }
  HitBack: { from: HitMirrored, mirror: true }
  HitMirrored: { from: Hit, mirror: true }
  HitOnRest: { from: Hit, additive: rest }
  HitOnFirst: { from: Hit, additive: first }
  HitOnLean: { from: Hit, additive: { clip: Lean, frame: 7 } }
  WinkOnFirst: { from: Wink, additive: first }
  Spot: { loop: true, footsteps: true }
  SpotMirrored: { from: Spot, mirror: true }
  Closed: { loop: true, footsteps: true }
  Open: { loop: true, footsteps: true, events: [{ name: footstep, frame: 9, argument: left }] }
  Hips: { loop: true }
  ClosedInPlace: { from: Closed, rootMotion: extract }
  OpenInPlace: { from: Open, rootMotion: extract }
  HipsInPlace: { from: Hips, rootMotion: { from: hips, z: extract } }
  SpinInPlace: { from: Spin, rootMotion: { x: extract, y: extract, z: extract, yaw: extract } }
  SpinMixed: { from: Spin, rootMotion: { x: strip, z: extract } }
  Stripped: { from: Closed, rootMotion: strip }
masks:
  upper: upperBody
  lower: lowerBody
  flinch: hitReaction
  arm: { bones: { upper_arm.L: 1, hand.L: 0.5 } }
sockets: { blade: BladeTip, 'say "grip"\\': grip }
limbs:
  leftArm: { from: upper_arm.L, to: hand.L }
`;
export const EVENTS = `{ footstep: ["left", "right"], swing: ["left", "right"], "hit.L": true, "hit.R": true, leftover: true }`;

/** A project whose character `hero` has every kind of baked clip, beside `lopsided.blend`. It is not yet built. */
export function bakingProject() {
  const root = temporaryFolder();
  const builder = new WarmBuilder();
  const configure = (settings = SETTINGS, events = EVENTS): void =>
    writeFiles(root, {
      "characters/hero/character.yaml": settings,
      "pipeline.config.ts": `export default { types: "game/characters.ts", events: ${events} };`,
    });

  beforeAll(async () => {
    await inBlender(root, SCENE);
    configure();
  });
  afterAll(async () => {
    await builder.close();
    removeFolder(root);
  });
  return { root, builder, configure, published: (out = "standard") => readPublished(join(root, out), "hero") };
}
