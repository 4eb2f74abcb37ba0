import type { Material } from "three";
import { describe, expect, test } from "vitest";
import { inBlender } from "../support/blender.js";
import { run } from "../support/cli.js";
import { near, sceneProject } from "../support/scenes.js";

const { root, scene } = sceneProject();

const BEND = `
    add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 3: (0.7071068, 0, 0, -0.7071068)}})`;

describe("what goes into the model", () => {
  const dressed = scene(
    "dressed",
    `${BEND}
    hat = add_boxes("Hat", [(0, 0, 0)])
    parent_to_bone(hat, rig, "hand")
    hat.scale = (1, 3, 1)
    parent_to_bone(add_object("Socket"), rig, "arm")
    tied = add_boxes("Tied", [(0, 0, 0)])
    follow = tied.constraints.new("COPY_TRANSFORMS")
    follow.target, follow.subtarget = rig, "hand"
    add_rig("metarig")
    rig.pose.bones["arm"].custom_shape = widget = add_boxes("WGT-arm", [(0, 0, 0)])
    widget.parent = rig
    add_boxes("Floor", [(0, 0, 0)], 10)
    add_object("Sun", bpy.data.lights.new("Sun", "SUN")).parent = rig
    add_object("Camera", bpy.data.cameras.new("Camera")).parent = rig`,
  );
  test("meshes and sockets on bones follow; metarig, widgets, lights, cameras and floor stay out", async () => {
    const { meshes, json, bounds, at } = await dressed.open();
    expect(meshes).toEqual(["Body", "Hat", "Tied"]);
    expect(json.nodes).toHaveLength(3 + 3 + 1);
    expect(bounds("Bend", 3, "Hat")).toEqual(near(1.7, 0.9, -0.1, 2.3, 1.1, 0.1));
    expect(bounds("Bend", 3, "Tied")).toEqual(near(0.9, 0.9, -0.1, 1.1, 1.1, 0.1));
    expect(at("Bend", 3, "Socket")).toEqual(near(1, 1, 0));
  });

  const props = scene(
    "props",
    `${BEND}
    def tie(item, target, bone=""):
        follow = item.constraints.new("COPY_TRANSFORMS")
        follow.target, follow.subtarget = target, bone
        return item
    grip = tie(add_object("Grip"), rig, "hand")
    add_boxes("Sword", [(0, 1, 0)]).parent = grip
    tie(add_boxes("Ring", [(0, 0, 0)]), grip)
    add_boxes("Cape", [(0, 0, 0)]).modifiers.new("Follow", "SURFACE_DEFORM").target = body`,
  );
  test("props held through an empty follow; caged meshes are left out by name", async () => {
    const { meshes, bounds } = await props.open("object-left-out");
    expect(meshes).toEqual(["Body", "Ring", "Sword"]);
    expect(bounds("Bend", 3, "Sword")).toEqual(near(1.9, 0.9, -0.1, 2.1, 1.1, 0.1));
    expect(bounds("Bend", 3, "Ring")).toEqual(near(0.9, 0.9, -0.1, 1.1, 1.1, 0.1));
    const named = props.findings("object-left-out").map(({ message }) => /"(.*)"/.exec(message)?.[1]);
    expect(named.sort()).toEqual(["Cape"]);
  });

  const mirror = `
    new_file()
    rig = add_rig(bones=[THREE_BONES[0], ("arm.L", "root", (1, 0, 0), (1, 0, 1)), ("arm.R", "root", (-1, 0, 0), (-1, 0, 1))])
    body = add_boxes("Body", [(1, 0, 0)])
    body.vertex_groups.new(name="arm.L").add(range(8), 1, "REPLACE")
    body.vertex_groups.new(name="arm.R")
    body.modifiers.new("Mirror", "MIRROR")
    body.modifiers.new("Subsurf", "SUBSURF").subdivision_type = "SIMPLE"
    body.modifiers.new("Armature", "ARMATURE").object = body.parent = rig
    add_driver(add_shape_key(body, "Up", (0, 0, 1)), "value", "1", rig)
    body.data.shape_keys.animation_data.drivers[0].driver.variables[0].targets[0].data_path = "location[0]"
    slide(rig, "Wave", -2, path="arm.R:location")`;
  const [mirrored, unmodified] = [
    scene("mirrored", mirror),
    scene("unmodified", mirror, "export: { modifiers: false }"),
  ];
  test("Mirror and Subsurf are applied, with mirrored weights, and shape keys survive", async () => {
    const { bounds, meshesOf } = await mirrored.open();
    expect(meshesOf("Body")[0].geometry.index?.count).toBe(2 * 6 * 4 * 6);
    expect(bounds("Wave", 11)).toEqual(near(-3.1, 0.9, -0.1, 1.1, 1.1, 0.1));
  });
  test("export.modifiers: false leaves them out", async () => {
    expect((await unmodified.open()).bounds("Wave", 11)).toEqual(near(0.9, 0.9, -0.1, 1.1, 1.1, 0.1));
  });

  const welded = scene(
    "welded",
    `${BEND}
    add_shape_key(body, "Up", (0, 0, 1))
    add_shape_key(body, "Pinch", (0, 0, 0)).data[0].co = body.data.vertices[1].co
    body.modifiers.new("Weld", "WELD")
    body.modifiers.remove(body.modifiers["Armature"])
    body.modifiers.new("Armature", "ARMATURE").object = rig`,
  );
  test("a shape key that a modifier spoils is named, and the others stay", async () => {
    const { meshesOf } = await welded.open("morph-lost");
    expect(meshesOf("Body")[0].morphTargetDictionary).toEqual({ Up: 0 });
    expect(welded.findings("morph-lost")[0].message).toContain('"Pinch"');
  });

  const mixed = scene(
    "mixed",
    `${BEND}
    body.data.materials.append(bpy.data.materials.new("OnMesh"))
    body.data.materials.append(bpy.data.materials.new("Second"))
    body.data.polygons[0].material_index = 1
    body.material_slots[0].link, body.material_slots[0].material = "OBJECT", bpy.data.materials.new("OnObject")
    add_shape_key(body, "Up", (0, 0, 1)).value = 0.5
    twin = add_object("Twin", body.data)
    twin.location.x = 1
    parent_to_bone(twin, rig, "root")
    badge = add_object("Badge", bpy.data.curves.new("Badge", "FONT"))
    badge.data.body = "A"
    parent_to_bone(badge, rig, "hand")
    pin = add_boxes("Pin", [(0, 0, 0)])
    pin.parent, pin.parent_type, pin.parent_vertices = body, "VERTEX", (23, 0, 0)`,
  );
  test("an object's own materials, a mesh used twice, text, and a vertex parent", async () => {
    const { meshes, meshesOf, bounds } = await mixed.open();
    expect(meshes).toEqual(["Badge", "Body", "Pin", "Twin"]);
    expect(meshesOf("Body").map(({ material }) => (material as Material).name)).toEqual(["OnObject", "Second"]);
    expect(bounds("Bend", 3)).toEqual(near(-0.1, 0.9, -0.1, 2.1, 1.1, 0.1));
    expect(bounds("Bend", 3, "Pin")).toEqual(near(2, 0.8, -0.2, 2.2, 1, 0));
  });

  const flipped = scene(
    "flipped",
    `${BEND}
    body.scale = (-2, 1, 1)`,
  );
  test("a mesh with a negative scale keeps its faces outward", async () => {
    const { meshesOf, bounds, vertices } = await flipped.open();
    expect(bounds("Bend", 1)).toEqual(near(-0.2, 0.4, -0.1, 0.2, 2.6, 0.1));
    const [points, corners] = [vertices("Body"), [...(meshesOf("Body")[0].geometry.index?.array ?? [])]];
    let volume = 0;
    for (let at = 0; at < corners.length; at += 3) {
      const [a, b, c] = corners.slice(at, at + 3).map((corner) => points[corner].clone());
      volume += a.dot(b.cross(c)) / 6;
    }
    expect(volume).toBeCloseTo(3 * 0.4 * 0.2 * 0.2, 5);
  });

  const clashing = scene(
    "clashing",
    `
    rig, body = new_character(bones=[(name, None, (x, 0, 0), (x, 0, 1)) for x, name in enumerate(["Body", "hand.L", "handL"])])
    slide(rig, "recycle", path="handL:location")`,
  );
  test("names that an engine would change or loop get warnings, and the data goes by index", async () => {
    const { data, json, at } = await clashing.open("engine-name", "engine-name");
    expect(data.joints.map(({ node }) => json.nodes[node].name)).toEqual(["Rig", "Body", "hand.L", "handL"]);
    expect(at("recycle", 11, "handL")).toEqual(near(3, 0, 0));
    const text = clashing.findings("engine-name").map(({ message }) => message);
    for (const part of ['"hand.L" and "handL"', '2 named "Body"', 'loop "recycle"'])
      expect(text.join()).toContain(part);
  });

  const sword = scene(
    "Sword",
    `
    rig, body = new_character()
    slide(rig, "Walk")
    body.name = "Sword"
    for name in ("Grip.L", "Grip_L"):
        twin = body.copy()
        twin.name = name
        bpy.context.scene.collection.objects.link(twin)`,
  );
  test("so do a mesh with the character's id, and meshes that differ by a dot for an underscore", async () => {
    await sword.open("engine-name");
    const [{ message }] = sword.findings("engine-name");
    expect(message).toContain(`"Sword" and the character's id "Sword"; "Grip.L" and "Grip_L"`);
  });
});

describe("export settings", () => {
  const textured = `${BEND}
    add_texture(body, here + "skin.png")
    add_shape_key(body, "Up", (0, 0, 1)).value = 0.5`;
  const full = scene("full", textured, "export: { tangents: true, scale: 2, exporter: { export_copyright: Studio } }");
  test("tangents, scale and exporter options; textures and a shape key's value are kept", async () => {
    const { json, bounds } = await full.open();
    expect(json.meshes[0].primitives[0].attributes).toHaveProperty("TANGENT");
    expect(json.images).toMatchObject([{ mimeType: "image/png" }]);
    expect(json.asset.copyright).toBe("Studio");
    expect(bounds("Bend", 1)).toEqual(near(-0.2, 1.8, -0.2, 0.2, 6.2, 0.2));
  });
  const jpeg = scene("jpeg", textured, "export: { textures: jpeg, morphs: false }");
  test("textures: jpeg, and morphs: false, which keeps the shape that Blender shows", async () => {
    const { json, bounds } = await jpeg.open();
    expect(json.images).toMatchObject([{ mimeType: "image/jpeg" }]);
    expect(json.meshes[0].primitives[0].targets).toBeUndefined();
    expect(bounds("Bend", 1)).toEqual(near(-0.1, 0.9, -0.1, 0.1, 3.1, 0.1));
  });
  const plain = scene("plain", textured, "export: { textures: none }");
  const bare = scene("bare", textured, "export: { materials: false }");
  test("textures: none, and materials: false", async () => {
    const [a, b] = [(await plain.open()).json, (await bare.open()).json];
    expect([a.images, a.materials.length, b.images, b.materials]).toEqual([undefined, 1, undefined, undefined]);
  });
  const misspelt = scene("misspelt", BEND, "export: { exporter: { export_colour: true } }");
  test("an exporter option that does not exist is refused by name", () => {
    expect(misspelt.refusal().message).toContain("export_colour");
  });

  const twins = `${BEND}
    add_skin(add_rig("Twin"), "TwinBody")
    add_skin(rig, "Proxy")
    add_boxes("Plinth", [(0, 0, -1)])`;
  const undecided = scene("undecided", twins);
  test("two armatures that could be the character: the choices and the setting", () => {
    expect(undecided.refusal()).toMatchObject({
      message: expect.stringContaining('"Rig" or "Twin"'),
      fix: expect.stringContaining("export.armature"),
    });
  });
  const chosen = scene("chosen", twins, "export: { armature: Rig, objects: { include: [Pl*], exclude: [Proxy] } }");
  test("armature and objects", async () => {
    const { meshes, bounds } = await chosen.open();
    expect(meshes).toEqual(["Body", "Plinth"]);
    expect(bounds("Bend", 3, "Plinth")).toEqual(near(-0.1, -1.1, -0.1, 0.1, -0.9, 0.1));
  });

  const boned = scene(
    "boned",
    `
    extra = [(name, "hand", (0, 0, 3), (0, 0, 4)) for name in ("finger", "aim", "control")]
    rig, body = new_character(bones=THREE_BONES + extra, controls=("aim", "control"))${BEND}`,
    "export: { bones: { keep: [ai*], drop: [finger], parents: { hand: root } } }",
  );
  test("bones kept, dropped and given another parent", async () => {
    const { joints, node, bounds } = await boned.open();
    expect(joints).toEqual(["root", "arm", "hand", "aim"]);
    expect(node("hand")?.parent?.name).toBe("root");
    expect(bounds("Bend", 3)).toEqual(near(-0.1, 0.4, -0.1, 2.6, 1.1, 0.1));
  });
});

describe("skins that a game cannot match", () => {
  const many = `
    new_file()
    rig = add_rig(bones=[THREE_BONES[0]] + [(f"b{n}", "root", (n, 0, 0), (n, 0, 1)) for n in range(5)])
    body = add_boxes("Body", [(0, 0, 0)])
    for n in range(5):
        body.vertex_groups.new(name=f"b{n}").add(range(8), 0.225 if n else 0.1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = body.parent = rig
    slide(rig, "Wave", path="b0:location")`;
  const [four, eight] = [scene("four", many), scene("eight", many, "export: { weightsPerVertex: 8 }")];
  test("more weights than the limit: the distance and the cause, or all eight by setting", async () => {
    await four.open("skin-differs");
    expect(four.findings("skin-differs")[0].message).toMatch(/is 100 mm from.*limit of 4/);
    expect((await eight.open()).json.meshes[0].primitives[0].attributes).toHaveProperty("WEIGHTS_1");
  });

  const causes = {
    "bendy bones": `
    rig.data.bones["hand"].bbone_segments = 8
    rig.pose.bones["hand"].bbone_curveinx = 1`,
    "Preserve Volume": `
    body.vertex_groups["root"].add(range(16, 24), 1, "REPLACE")
    body.modifiers["Armature"].use_deform_preserve_volume = True`,
    'modifier "Cast"': `
    body.modifiers.new("Cast", "CAST")`,
    'the animation of modifier "Push"': `
    body.modifiers.remove(body.modifiers["Armature"])
    push = body.modifiers.new("Push", "DISPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    push.driver_add("strength").driver.expression = "(frame - 1) / 10"`,
    "moving as an object": `
    slide(body, "Bend_body", frames=(1, 3), path="location")`,
  };
  for (const [index, [cause, python]] of Object.entries(causes).entries()) {
    const doubtful = scene(`doubtful${index}`, BEND + python);
    test(`${cause}: a warning with the distance`, async () => {
      await doubtful.open("skin-differs");
      expect(doubtful.findings("skin-differs")[0].message).toMatch(new RegExp(`\\d m?m from Blender's.*${cause}`));
    });
  }

  const unweighted = scene(
    "unweighted",
    `
    body.vertex_groups["hand"].remove(range(16, 24))
    slide(rig, "Wave", path="root:location")`,
  );
  test("unweighted vertices stay behind, as in Blender, and are counted", async () => {
    expect((await unweighted.open("skin-differs")).bounds("Wave", 11)).toEqual(near(-0.1, 0.4, -0.1, 1.1, 2.6, 0.1));
    expect(unweighted.findings("skin-differs")[0].message).toContain("8 vertices have no weights");
  });
});

describe("clipwright verify", () => {
  const paths = (...ids: string[]): string[] => ids.map((id) => `characters/${id}`);

  test("passes true bundles, and gives clip, frame, bone, distance and cause for the others", async () => {
    const result = await run(root, ["verify", ...paths("dressed", "mixed", "mirrored", "full", "eight", "four")]);
    expect(result.status).toBe(1);
    expect(result.of("verified")).toHaveLength(6);
    expect(result.findings()).toMatchObject([{ character: "four", severity: "error", code: "skin-differs" }]);
    expect(result.of("verified").find(({ character }) => character === "four")?.clips).toMatchObject([
      {
        clip: "Wave",
        frame: 11,
        bone: "b1",
        distanceMm: expect.closeTo(100, 1),
        causes: ["more weights than the limit of 4"],
      },
    ]);
  });

  test("fails a bundle whose source has changed since", async () => {
    const path = "characters/flipped/flipped.blend";
    await inBlender(
      root,
      `load("${path}")\nbpy.data.objects["Rig"].pose.bones["hand"].location.x = 0.25\nsave("${path}")`,
    );
    const result = await run(root, ["verify", ...paths("flipped")]);
    expect(result.status).toBe(1);
    expect(result.findings()).toMatchObject([
      { bone: "hand", message: expect.stringContaining("250 mm"), fix: expect.stringContaining("out of date") },
    ]);
  });

  test("refuses a character that was never published", async () => {
    const result = await run(root, ["verify", ...paths("undecided")]);
    expect([result.status, result.findings()[0].code]).toEqual([1, "out-of-date"]);
  });
});
