import { expect, test } from "vitest";
import { sceneProject } from "../support/scenes.js";

const { scene } = sceneProject();

/** As on a real rig, the chest carries most of the bones. Each clip is named after the bones that end 0.4 m away. */
const biped = (hips: string, foot: string) => `
bones = [("Master", None, (0, 0, 0), (0, 0, 0.1)), ("${hips}", "Master", (0, 0, 1), (0, 0, 1.2)), ("prop", "Master", (1, 0, 0), (1, 0, 0.1)),
         ("upper", "${hips}", (0, 0, 1.2), (0, 0, 1.6))]
bones += [(f"finger{k}", "upper", (k / 10, 0, 1.6), (k / 10, 0, 1.8)) for k in range(10)]
for side, x in (("L", 0.1), ("R", -0.1)):
    bones += [(f"limb.{side}", "${hips}", (x, 0, 1), (x, 0, 0.1)), (f"${foot}.{side}", f"limb.{side}", (x, 0, 0.1), (x, 0, 0))]
rig, body = new_character(bones=bones)
for name, bone in (("Chest", "upper"), ("Hips", "${hips}"), ("Master", "Master")):
    slide(rig, name, 0.4, (1, 31), bone + ":location")
add_action(rig, "Twist", {"upper:rotation_quaternion": {1: (1, 0, 0, 0), 31: (0.8, 0, 0.6, 0)}})
add_action(rig, "Both", {f"{bone}:location": {1: (0, 0, 0), 31: (0.4, 0, 0)} for bone in ("Master", "upper")})`;

const loops = (ends: string) =>
  `clips: { ${["Chest", "Hips", "Master", "Twist", "Both"].map((name) => `${name}: { loop: ${ends} }`)} }`;

const RIGS = {
  "feet and hips": scene("named", biped("hips", "foot"), loops("closed")),
  "hips alone": scene("hips", biped("hips", "end"), loops("closed")),
  "no known names": scene("unnamed", biped("middle", "end"), loops("true")),
  "open loops": scene("open", biped("hips", "foot"), loops("open")),
};

test.each(Object.entries(RIGS))("with %s, an upper body that moves off is a seam, and travel is not", (_, rig) => {
  const seams = rig.findings("loop-seam");
  expect(seams.map(({ clip }) => clip).sort()).toEqual(["Both", "Chest", "Twist"]);
  expect(seams.find(({ clip }) => clip === "Chest")?.measured).toBeCloseTo(400, 0);
});
