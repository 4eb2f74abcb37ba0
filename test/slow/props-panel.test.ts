import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { installAddon, runAsUser, userFolders } from "../support/as-user.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, writeFiles } from "../support/cli.js";

const folder = temporaryFolder();
const project = join(folder, "game");
afterAll(() => removeFolder(folder));

const SET_UP = `
new_file()
for name in ("Left", "Right"):
    item = add_boxes(name, [(1, 0, 0)])
    for clip in ("Slam", "Open"):
        slide(item, f"{clip}_{name}", path="location", markers=[("active", 4), ("recovery", 6)] if clip + name == "SlamLeft" else ())
save("characters/gate/gate.blend")
`;

const SESSION = `
from animator import *
from clipwright import box_overlay
context = bpy.context
load("characters/gate/gate.blend")
bpy.ops.clipwright.start()
wait_for_build()
seen["none active"] = refusal(Sidebar().buttons["Hitbox"].click)
bpy.ops.clipwright.go_to(clip="Slam", frame=4, bone="Right")
seen["playing"] = [item.animation_data.action.name for item in bpy.data.objects]
seen["shown"] = [context.view_layer.objects.active.name, Sidebar().after("State")]
seen["drawn"] = len(box_overlay.lines(context, subject.find_subject(context), "hurtboxes")) > 0
Sidebar().buttons["Hitbox"].click()
bpy.ops.wm.save_mainfile()
wait_for_build()
bpy.ops.clipwright.stop()
`;

test("the panel plays a prop's clip on all of its objects, and adds a box to the active one", async () => {
  for (const path of Object.values(userFolders(folder))) mkdirSync(path);
  writeFiles(project, { "characters/gate/character.yaml": "hurtboxes: { leaf: { bone: Left, radius: 2 } }" });
  await runAsUser(folder, project, SET_UP);
  await installAddon(folder, project);
  expect(await runAsUser(folder, project, SESSION)).toMatchObject({
    "none active": expect.stringContaining("No object of the prop is active"),
    playing: ["Slam_Left", "Slam_Right"],
    shown: ["Right", "Slam"],
    drawn: true,
  });
  const { clips, boxes } = readPublished(join(project, "out"), "gate").data;
  expect(Object.keys(clips)).toEqual(["Open", "Slam"]);
  expect(boxes).toMatchObject({ Slam: { hitboxes: [{ name: "Right", first: 4, last: 5, radius: 0.1 }] } });
});
