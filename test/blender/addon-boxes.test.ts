import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { boxesOfState } from "../../src/format/combat-data.js";
import { installAddon, runAsUser, userFolders } from "../support/as-user.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, writeFiles } from "../support/cli.js";

const folder = temporaryFolder();
const project = join(folder, "game");

const SETTINGS = `
hurtboxes:
  hand: { bone: hand, radius: 0.2 }
attacks:
  Kick:
    windows: [{ startup: 2, clipFrames: 4 }, { active: 1, clipFrames: 2 }, { recovery: 5 }]
    hitboxes:
      toe: { bone: arm, offset: [0, 1, 0], radius: 0.5, group: legs, data: { damage: 4, sound: thüd } }
    hurtboxes:
      hand: { bone: root, during: active }
`;

const SET_UP = `
ATTACK = [("startup", 1), ("active", 4), ("recovery", 6)]
rig, body = new_character()
rig.scale = (2, 2, 2)
slide(rig, "Kick")
# The names of these two are words of the name of a hitbox on the hand.
slide(rig, "Hand", markers=ATTACK)
slide(rig, "Hit", markers=ATTACK)
slide(rig, "Jab", markers=ATTACK)
save("characters/hero/hero.blend")

rig, body = new_character()
slide(rig, "Wave")
save_library("characters/plain/plain.blend")
for how in ("link", "override"):
    use_library("characters/plain/plain.blend", how)
    save(f"characters/plain/{how}.blend")
`;

const SESSION = `
from animator import *
from clipwright import box_overlay, rig as rigs
context = bpy.context
def click(text):
    return refusal(Sidebar().buttons[text].click)
def hint():
    return next(text for text in Sidebar().texts if text.startswith("A new hitbox"))
def listed(frame):
    context.scene.frame_set(frame)
    texts = Sidebar().texts
    return texts[texts.index(hint()) + 1 :]
def drawn(role):
    points = box_overlay.lines(context, subject.find_subject(context), role)
    return [round(end(axis), 3) + 0 for axis in zip(*points) for end in (min, max)]
def empties():
    return sorted(item.name for item in bpy.data.objects if item.type == "EMPTY")

load("characters/hero/hero.blend")
bpy.ops.clipwright.start()
wait_for_build()
rig = bpy.data.objects["Rig"]
seen["no bone"] = click("Hitbox")

rigs.play_action(rig, bpy.data.actions["Kick"])
seen["listed"] = {frame: listed(frame) for frame in (4, 5, 6, 7)}
context.scene.frame_set(6)
seen["drawn"] = [drawn("hitboxes"), drawn("hurtboxes")]
context.scene.frame_set(11)
seen["drawn later"] = [drawn("hitboxes"), drawn("hurtboxes")]

rigs.play_action(rig, bpy.data.actions["Jab"])
rigs.select_bone(context, rig, "hand")
context.scene.frame_set(40)
seen["hints"] = [hint()]
click("Hitbox")
click("Hitbox")
click("Hurtbox")
box = bpy.data.objects["HIT_hand"]
box["damage"] = 7
seen["made"] = [empties(), box.empty_display_type, box.parent_bone, box.hide_render, context.mode]
seen["undoable"] = "UNDO" in bpy.ops.clipwright.add_box.bl_options

rig.animation_data.action = None
rigs.select_bone(context, rig, "root")
seen["hints"].append(hint())
click("Hitbox")
rigs.play_action(rig, bpy.data.actions["Hit"])
bpy.ops.wm.save_mainfile()
wait_for_build()
seen["findings"] = [item["message"] for item in subject.find_subject(context).character.findings]
rigs.play_action(rig, bpy.data.actions["Jab"])
seen["built"] = listed(4)

seen["linked"] = []
for how in ("link", "override"):
    load(f"characters/plain/{how}.blend")
    wait_for_build()
    seen["linked"].append([click("Hurtbox"), empties()])
plain = subject.find_subject(context).character
seen["plain"] = [plain.status, plain.boxes, [clip.get("boxes") for clip in plain.clips.values()]]
bpy.ops.clipwright.stop()
`;

let seen: Awaited<ReturnType<typeof runAsUser>>;

beforeAll(async () => {
  for (const path of Object.values(userFolders(folder))) mkdirSync(path);
  writeFiles(project, { "characters/hero/character.yaml": SETTINGS });
  await runAsUser(folder, project, SET_UP);
  await installAddon(folder, project);
  seen = await runAsUser(folder, project, SESSION);
});
afterAll(() => removeFolder(folder));

function built(state: string) {
  return boxesOfState(readPublished(join(project, "out"), "hero").data.boxes, state) ?? { hitboxes: [], hurtboxes: [] };
}

test("a click adds a sphere on the active bone, with a name that neither Blender nor the settings have", () => {
  expect(seen.made).toEqual([["HIT_hand", "HIT_hand_2", "HURT_hand_2"], "SPHERE", "hand", true, "POSE"]);
  expect(seen.undoable).toBe(true);
});

test("a new hitbox is built into the attack that was being edited, and leaves its length alone", () => {
  expect(seen.hints[0]).toBe("A new hitbox hits in the active windows of Jab.");
  // The rig is 3 units high at a scale of 2, and its bones are too long for half of one to be the radius.
  expect(built("Jab").hitboxes).toMatchObject([
    { name: "hand", first: 4, last: 5, radius: 0.72, data: { damage: 7 } },
    { name: "hand_2", first: 4, last: 5 },
    { name: "root" },
  ]);
  expect(built("Hit").hurtboxes?.map(({ name }) => name)).toEqual(["hand", "hand_2"]);
  const { clips } = readPublished(join(project, "out"), "hero").data;
  expect(Object.keys(clips).sort()).toEqual(["Hand", "Hit", "Jab", "Kick"]);
  expect(clips.Jab.frames).toBe(11);
  expect(built("Jab").hitboxes?.map(({ data }) => data)).toEqual([{ damage: 7 }, undefined, undefined]);
  // The two hurtboxes are both on the hand.
  expect(seen.findings).toEqual([expect.stringContaining("from any hurtbox, on arm and root")]);
});

test("with no action to join, a new hitbox hits in every attack, and the panel says so", () => {
  expect(seen.hints[1]).toBe("A new hitbox hits in every attack, until a clip keys it.");
  for (const state of ["Hand", "Hit"]) expect(built(state).hitboxes?.map(({ name }) => name)).toEqual(["root"]);
});

test("a box is refused with no active bone, and on a linked rig", () => {
  expect(seen["no bone"]).toMatch(/No bone is active. Select a bone of "Rig" in Pose Mode/);
  const refused = [expect.stringMatching(/"Rig" is linked. Open the file that holds the model/), []];
  expect(seen.linked).toEqual([refused, refused]);
});

test("the panel lists the frame's boxes with their data, on the clip's frames of a retimed attack", () => {
  const live = ["Hurtboxes: 1", "hand", "Hitboxes: 1", 'toe: damage 4, sound "thüd", group legs'];
  for (const frame of [5, 6]) expect(seen.listed[frame].slice(0, 4)).toEqual(live);
  for (const frame of [4, 7]) expect(seen.listed[frame]).toContain("Hitboxes: 0");
  expect(seen.built.slice(2, 4)).toEqual(["Hitboxes: 3", "hand: damage 7\nhand_2, root"]);
});

test("the boxes of the settings are drawn on the pose, in metres on a scaled rig", () => {
  // These are the least and the most X, Y and Z. On frame 6 the arm has slid a metre, and the hurtbox is on the root.
  expect(seen.drawn).toEqual([
    [0.5, 1.5, -0.5, 0.5, 2.5, 3.5],
    [-0.2, 0.2, -0.2, 0.2, -0.2, 2.2],
  ]);
  expect(seen["drawn later"]).toEqual([[], [1.8, 2.2, -0.2, 0.2, 3.8, 6.2]]);
});

test("a character with no boxes has none in its outline", () => {
  expect(seen.plain).toEqual(["built", [], [null]]);
});
