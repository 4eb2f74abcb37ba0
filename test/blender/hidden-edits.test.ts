import { cpSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import { cleanOutput } from "../support/edits.js";
import { openBundle } from "../support/scenes.js";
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
                    file.write("layout: tracks")

    # Each cache file holds one frame: the mesh, moved along X.
    import struct
    rig, body = new_character()
    slide(rig, "Walk")
    cache = body.modifiers.new("Cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = "PC2", "//shape.pc2"
    save("cached/characters/hero/hero.blend", relative_remap=False)
    for name, metres in (("shape.pc2", 1), ("next.pc2", 3)):
        points = [value for vertex in body.data.vertices for value in (vertex.co.x + metres, vertex.co.y, vertex.co.z)]
        with open(f"cached/characters/hero/{name}", "wb") as file:
            file.write(struct.pack(f"<12siiffi{len(points)}f", b"POINTCACHE2", 1, len(points) // 3, 0, 1, 1, *points))

    import glob, shutil
    os.mkdir("outside")
    os.chdir("outside")
    fonts = sorted(glob.glob(os.path.join(bpy.utils.system_resource("DATAFILES", path="fonts"), "[DI]*.woff2")))
    shutil.copy(fonts[0], "badge.woff2")
    shutil.copy(fonts[-1], "next.woff2")
    for name, grey in (("hills.png", 0.2), ("next.png", 0.9)):
        image = bpy.data.images.new(name, 2, 2)
        image.pixels = [grey, grey, grey, 1] * 4
        image.filepath_raw, image.file_format = os.path.abspath(name), "PNG"
        image.save()

    rig, _ = new_character()
    badge = add_object("Badge", bpy.data.curves.new("Badge", "FONT"))
    badge.data.body, badge.data.font = "ig", bpy.data.fonts.load(os.path.abspath("badge.woff2"))
    badge.parent, badge.parent_type, badge.parent_bone = rig, "BONE", "hand"
    ground = add_boxes("Ground", [(0, 3, 0)], size=2)
    texture = ground.modifiers.new("Hills", "DISPLACE").texture = bpy.data.textures.new("Hills", "IMAGE")
    texture.image = bpy.data.images.load(os.path.abspath("hills.png"))
    rig.pose.bones["hand"].constraints.new("SHRINKWRAP").target = ground
    add_action(rig, "Wave", {"arm:location": {1: (0, 0, 0), 3: (0.1, 0, 0)}})
    save("characters/hero.blend")`,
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

test("a font, and an image that displaces what a bone follows, count though the .blend file is the same", async () => {
  const folder = join(root, "outside");
  await builder.build(folder);
  renameSync(join(folder, "next.woff2"), join(folder, "badge.woff2"));
  expect((await builder.build(folder)).changed).toMatchObject({ model: true, clips: [], bundle: true });
  renameSync(join(folder, "next.png"), join(folder, "hills.png"));
  expect((await builder.build(folder)).changed).toMatchObject({ clips: ["Wave"], bundle: true });
});

test("a Mesh Cache's file is a source: a change to it rebuilds the model, and it is found if it moves", async () => {
  const project = join(root, "cached");
  const here = (name: string): string => join(project, "characters/hero", name);
  const built = async () => {
    const { events } = await builder.build(project);
    const [least, , , most] = (await openBundle(join(project, "out"), "hero")).bounds("Walk", 1);
    const links = events.filter((event) => event.event === "diagnostic" && event.code.startsWith("link-"));
    return { middleX: (least + most) / 2, links };
  };
  expect(await built()).toEqual({ middleX: expect.closeTo(1, 3), links: [] });

  renameSync(here("next.pc2"), here("shape.pc2"));
  expect((await built()).middleX).toBeCloseTo(3, 3);

  mkdirSync(here("caches"));
  renameSync(here("shape.pc2"), here("caches/shape.pc2"));
  expect(await built()).toMatchObject({
    middleX: expect.closeTo(3, 3),
    links: [{ code: "link-moved", message: expect.stringContaining("cache file") }],
  });
});
