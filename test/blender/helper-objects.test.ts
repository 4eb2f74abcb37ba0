import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import { cleanOutput } from "../support/edits.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const builder = new WarmBuilder();

const SCENES = `import shutil
from edits import add_boxes, bone, enter, on_hand, put, write_library

def start():
    rig, body = new_character()
    slide(rig, "Walk")
    helper = add_object("Helper")
    on_hand(add_boxes("Prop", [(0, 0, 0)])).modifiers.new("Mirror", "MIRROR").mirror_object = helper
    return rig, body, helper

rig, body, helper = start()
rig.data.bones["hand"].bbone_segments = 6
put(helper.constraints.new("COPY_LOCATION"), target=rig, subtarget="hand", head_tail=0.5, use_bbone_shape=True)
save("bendy/characters/hero/hero.blend")
rig.data.bones["hand"].bbone_curveinx = 0.7
save("bendy/edited.blend")

rig, body, helper = start()
bpy.data.objects.remove(bpy.data.objects["Prop"])
shell = on_hand(add_boxes("Shell", [(0, 0, 0)], size=1))
shell.hide_render = True
body.modifiers.new("Shrinkwrap", "SHRINKWRAP").target = shell
save("relative/characters/hero/hero.blend")
rig.data.bones["hand"].use_relative_parent = True
save("relative/edited.blend")

rig, body, helper = start()
write_library(1)
with bpy.data.libraries.load(os.path.abspath("_parts.blend"), link=True) as (_, wanted):
    wanted.meshes = ["Library hat"]
on_hand(add_object("Hat", wanted.meshes[0]))
bpy.data.libraries[0].filepath = "//gone/_parts.blend"
for path in ("edit-mode/characters/hero/hero.blend", "edit-mode/edited.blend"):
    body.data.vertices[0].co.x += 0.3
    enter("EDIT", body)
    save(path, relative_remap=False)
    enter("OBJECT", body)
save("object-mode/characters/hero/hero.blend", relative_remap=False)
enter("EDIT", rig)
save("rig-edit-mode/characters/hero/hero.blend", relative_remap=False)
for name in ("edit-mode", "object-mode", "rig-edit-mode"):
    shutil.copy("_parts.blend", f"{name}/characters/hero")

rig, body, helper = start()
sketch = bpy.data.images.new("Sketch", 1, 1)
put(sketch, source="FILE", filepath="//gone.png")
put(helper, empty_display_type="IMAGE", data=sketch)
camera = add_object("Camera", bpy.data.cameras.new("Camera"))
camera.data.background_images.new().image = sketch
bone("hand").constraints.new("DAMPED_TRACK").target = camera
bone("root").constraints.new("DAMPED_TRACK").target = helper
save("references/characters/hero/hero.blend")

rig, body, helper = start()
bpy.data.objects["Prop"].modifiers.new("Rough", "DISPLACE").texture = bpy.data.textures.new("Static", "NOISE")
save("noise/characters/hero/hero.blend")`;

beforeAll(() => inBlender(root, SCENES));
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test.each([
  ["bendy", "a bendy bone's curve, which a Mirror modifier's object follows"],
  ["relative", "Relative Parenting on the bone that holds a Shrinkwrap's target"],
  ["edit-mode", "a mesh that is saved in Edit Mode, in a file whose library has moved"],
])("%s: an edit equals a clean build (%s)", async (name) => {
  const project = join(root, name);
  await builder.build(project);
  const before = snapshot(join(project, "out"));
  copyFileSync(join(project, "edited.blend"), join(project, "characters/hero/hero.blend"));
  await builder.build(project);
  const clean = await cleanOutput(builder, project);
  expect(clean).not.toEqual(before);
  expect(snapshot(join(project, "out"))).toEqual(clean);
});

test("a file whose library has moved builds alike from Edit Mode and from Object Mode", async () => {
  copyFileSync(join(root, "edit-mode/edited.blend"), join(root, "edit-mode/characters/hero/hero.blend"));
  const outputs = [];
  for (const name of ["object-mode", "edit-mode", "rig-edit-mode"])
    outputs.push(await cleanOutput(builder, join(root, name)));
  expect(outputs.slice(1)).toEqual([outputs[0], outputs[0]]);
});

/** The prop's mirror stays behind as the prop moves, which a plain skin cannot show. */
async function findingsBesideSkin(name: string) {
  const { events } = await builder.build(join(root, name));
  return events.filter((event) => event.event === "diagnostic" && event.code !== "skin-differs");
}

test("a texture of random noise is named as the reason that builds differ", async () => {
  const message = expect.stringMatching(/"Rough" on "Prop".*Noise/);
  expect(await findingsBesideSkin("noise")).toMatchObject([{ code: "not-repeatable", message }]);
});

test("a missing reference image on a camera or an empty is no finding", async () => {
  expect(await findingsBesideSkin("references")).toEqual([]);
});
