import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import { cleanOutput } from "../support/edits.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const builder = new WarmBuilder();

beforeAll(() =>
  inBlender(
    root,
    `
    def hook(rig, body, version):
        modifier = body.modifiers.new("Hook", "HOOK")
        modifier.object = add_object("Handle")
        modifier.vertex_indices_set([version])
        modifier.object.location = (1, 0, 0)

    def stashed(rig, body, version):
        other = add_object("Mirror plane")
        add_action(other, "Slide", {"location": {1: (version, 0, 0), 2: (version, 0, 0)}})
        other.animation_data.nla_tracks.new().strips.new("Slide", 1, other.animation_data.action)
        assign(other, None)
        other.location = (0, 0, 0)
        body.modifiers.new("Mirror", "MIRROR").mirror_object = other

    def strip_curve(rig, body, version):
        track = rig.animation_data.nla_tracks.new()
        track.name = "Run"
        strip = track.strips.new("Walk", 1, rig.animation_data.action)
        assign(rig, None)
        strip.repeat = 2
        strip.use_animated_influence = True
        strip.keyframe_insert("influence", frame=1)
        strip.influence = 0.25
        strip.keyframe_insert("influence", frame=3)
        for key, value in zip(strip.fcurves[0].keyframe_points, (1, 0.75)):
            key.interpolation, key.handle_left_type, key.handle_right_type = "LINEAR", "FREE", "FREE"
            key.co.y = value
        strip.fcurves[0].extrapolation = ("CONSTANT", "LINEAR")[version]

    import edits
    rig, body = new_character()
    add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 5: (1, 0, 0)}})
    for version in (0, 1):
        os.makedirs(f"tiles-{version}")
        for number, colour in ((1001, (1, 0, 0)), (1002, (0, version, 1))):
            edits.write_texture(colour)
            os.rename("skin.png", f"tiles-{version}/skin.{number}.png")
    image = bpy.data.images.load(os.path.abspath("tiles-0/skin.1001.png"))
    image.source = "TILED"
    if len(image.tiles) < 2:
        image.tiles.new(1002)
    image.filepath_raw = "//skin.<UDIM>.png"
    # Not in a material, because older exporters fail on tiles.
    body.modifiers.new("Displace", "DISPLACE").texture = bpy.data.textures.new("Bumps", "IMAGE")
    body.modifiers["Displace"].texture.image = image
    save("tiles-0/hero.blend", relative_remap=False)

    for name, change in (("hook", hook), ("stashed", stashed), ("strip", strip_curve)):
        for version in (0, 1):
            rig, body = new_character()
            add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 5: (1, 0, 0)}})
            change(rig, body, version)
            save(f"{name}-{version}/hero.blend", relative_remap=False)
        if name == "strip":
            for version in (0, 1):
                with open(f"strip-{version}/character.yaml", "w") as file:
                    file.write("layout: tracks")`,
  ),
);
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test.each([
  ["hook", "which vertices a Hook modifier holds"],
  ["stashed", "an NLA strip on an object that a modifier reads"],
  ["strip", "how a strip's influence goes on past its keys"],
])("%s: a change to %s equals a clean build", async (name) => {
  const project = join(root, name);
  const outputs = [];
  for (const version of [0, 1]) {
    cpSync(join(root, `${name}-${version}`), join(project, "characters/hero"), { recursive: true });
    await builder.build(project);
    outputs.push(snapshot(join(project, "out")));
  }
  const clean = await cleanOutput(builder, project);
  expect(clean, "the edit must show in the output").not.toEqual(outputs[0]);
  expect(outputs[1]).toEqual(clean);
});

test("a repainted UDIM tile exports the model again", async () => {
  const project = join(root, "tiles");
  cpSync(join(root, "tiles-0"), join(project, "characters/hero"), { recursive: true });
  expect((await builder.build(project)).events).not.toContainEqual(expect.objectContaining({ code: "link-missing" }));
  cpSync(join(root, "tiles-1"), join(project, "characters/hero"), { recursive: true });
  expect((await builder.build(project)).changed).toMatchObject({ clips: [], model: true });
});
