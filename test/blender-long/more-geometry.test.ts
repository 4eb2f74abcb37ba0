import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { askForSkin, meshNamesIn, skinErrorInThree } from "../support/against-skin.js";
import { sizeOf } from "../support/looks.js";
import { near, sceneProject } from "../support/scenes.js";

const { root, scene, verify } = sceneProject();
const EXACT = "export: { skin: exact }";

/** The worst vertex of a clip, by three.js against Blender's own meshes. */
async function worstMm(id: string, glb: Uint8Array, action = "Walk"): Promise<number> {
  const truth = await askForSkin(join(root, `characters/${id}/${id}.blend`), meshNamesIn(glb));
  return (await skinErrorInThree(glb, truth, { actions: [action] })).worstMm;
}

const BEND = 'add_action(rig, "Walk", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 11: (1, 1, 0, 0)}})';

describe("more than one armature", () => {
  const BOW = `${BEND}
bow = add_rig("Bow", [("hand", None, (0, 0, 0), (0, 0, 1)), ("tip", "hand", (0, 0, 1), (0, 0, 2))])
add_skin(bow, "String")
parent_to_bone(add_boxes("Arrow", [(0, 0, 0)]), bow, "tip")
add_action(bow, "Walk_Bow", {"tip:location": {1: (0, 0, 0), 11: (1, 0, 0)}})`;
  const hung = scene(
    "hung",
    `${BOW}\nparent_to_bone(bow, rig, "hand")\nbow.scale = (0.5,) * 3\nslide(bow, "Draw", path="tip:location")\nassign(bow, bpy.data.actions["Walk_Bow"])`,
  );
  test("a weapon's bones join the skeleton, and its own actions are clips", async () => {
    const bundle = await hung.open();
    expect(bundle.joints).toEqual(["root", "arm", "hand", "Bow_hand", "tip"]);
    expect(bundle.data.joints[3].parent).toBe(2);
    expect([Object.keys(bundle.frames), bundle.meshes]).toEqual([
      ["Draw", "Walk"],
      ["Arrow", "Body", "String"],
    ]);
    expect(await worstMm("hung", bundle.glb)).toBeLessThan(0.5);
    expect(await verify("hung")).toEqual([]);
  });

  const FOLLOW =
    'copy = bow.pose.bones["hand"].constraints.new("COPY_TRANSFORMS"); copy.target, copy.subtarget = rig, "hand"';
  const following = scene("following", `${BOW}\n${FOLLOW}`);
  test("so do those of an armature whose top bone follows the rig", async () => {
    const bundle = await following.open();
    expect(bundle.at("Walk", 11, "tip")).toEqual(near(1, 1, 2));
    expect(await verify("following")).toEqual([]);
  });

  const excluded = scene(
    "excluded",
    `${BOW}\nparent_to_bone(bow, rig, "hand")`,
    "export: { objects: { exclude: [Bow] } }",
  );
  test("an armature can be excluded", async () => {
    expect((await excluded.open()).meshes).toEqual(["Body"]);
  });

  const FACE = `${BEND}
face = add_rig("Face", [("jaw", None, (0, 0, 2.5), (0, -1, 2.5))])
body.vertex_groups.new(name="jaw").add(range(16, 20), 0.5, "REPLACE")
body.modifiers["Armature"].object = face
body.modifiers.new("Rig", "ARMATURE").object = rig
add_action(face, "Walk_Face", {"jaw:rotation_quaternion": {1: (1, 0, 0, 0), 11: (1, 0, 0.5, 0)}})`;
  const face = scene("face", FACE);
  test("a face that is deformed before the body hangs from the bone that then moves it", async () => {
    const bundle = await face.open();
    expect(bundle.data.joints.at(-1)).toMatchObject({ name: "jaw", parent: 2 });
    expect(await worstMm("face", bundle.glb)).toBeLessThan(0.5);
  });
});

describe("instances and hair", () => {
  const held = scene(
    "held",
    `
    from nodes import Material
    slide(rig, "Walk")
    props, inner = bpy.data.collections.new("Props"), bpy.data.collections.new("Inner")
    for name, x, collection in (("Blade", 1, props), ("Gem", 2, inner)):
        item = add_boxes(name, [(x, 0, 0)])
        Material(item, name)
        bpy.context.scene.collection.objects.unlink(item)
        collection.objects.link(item)
    nested = bpy.data.objects.new("Nested", None)
    nested.instance_type, nested.instance_collection, nested.scale = "COLLECTION", inner, (-1, 1, 1)
    props.objects.link(nested)
    holder = add_object("Held")
    holder.instance_type, holder.instance_collection = "COLLECTION", props
    parent_to_bone(holder, rig, "hand")`,
  );
  test("a collection's instance is a mesh, with its materials, and a mirrored part still faces outward", async () => {
    const bundle = await held.open();
    expect(bundle.bounds("Walk", 11, "Held")).toEqual(near(-1.1, 2.9, -0.1, 2.1, 3.1, 0.1));
    expect(bundle.json.materials.map(({ name }: { name: string }) => name).sort()).toEqual(["Blade", "Gem"]);
    for (const { geometry } of bundle.meshesOf("Held")) {
      const { position, normal } = geometry.attributes;
      const middle = Math.round(position.getX(0));
      for (let at = 0; at < position.count; at++)
        expect((position.getX(at) - middle) * normal.getX(at)).toBeGreaterThanOrEqual(-1e-6);
    }
    expect(await verify("held")).toEqual([]);
  });

  test.each(
    ["hide_render", "hide_viewport"].map((path) => {
      const python = `
    slide(rig, "Walk")
    props = bpy.data.collections.new("Props")
    for name, x in (("Blade", 0), ("Gem", 1)):
        item = add_boxes(name, [(x, 0, 0)])
        bpy.context.scene.collection.objects.unlink(item)
        props.objects.link(item)
    add_action(item, "Walk_Gem", {"${path}": {6: False, 1: True}})
    holder = add_object("Held")
    holder.instance_type, holder.instance_collection = "COLLECTION", props
    parent_to_bone(holder, rig, "hand")`;
      return [path, scene(path, python)] as const;
    }),
  )("an object of an instance whose %s is keyed is in the model, and is named", async (_, made) => {
    expect(sizeOf(await made.open("channel-lost"), "Walk", 1, "Held")).toBeCloseTo(1.2, 3);
    expect(made.findings("channel-lost")[0].message).toContain('always shows "Gem"');
  });

  const SPIKES = `${BEND}
tree = bpy.data.node_groups.new("Spikes", "GeometryNodeTree")
for side in ("INPUT", "OUTPUT"):
    if hasattr(tree, "interface"): tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else: getattr(tree, side.lower() + "s").new("NodeSocketGeometry", "Geometry")
start, end, cube, scatter, join = map(tree.nodes.new, ("NodeGroupInput", "NodeGroupOutput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "GeometryNodeJoinGeometry"))
cube.inputs["Size"].default_value = (0.1, 0.02, 0.02)
for a, b in ((start, scatter.inputs["Points"]), (cube, scatter.inputs["Instance"]), (start, join.inputs[0]), (scatter, join.inputs[0]), (join, end.inputs[0])):
    tree.links.new(a.outputs[0], b)
body.modifiers.new("Spikes", "NODES").node_group = tree
add_shape_key(body, "Up", (0, 0, 0.1))`;
  const [plainSpikes, exactSpikes] = [scene("plain_spikes", SPIKES), scene("exact_spikes", SPIKES, EXACT)];
  test("the instances of Geometry Nodes are skinned as the surface under them is", async () => {
    const plain = await plainSpikes.open("skin-differs");
    expect(plain.meshesOf("Body").reduce((sum, { geometry }) => sum + (geometry.index?.count ?? 0), 0)).toBe(
      (3 + 24) * 36,
    );
    // The hand's box lies along Z by then, and each spike has turned with it.
    expect(plain.bounds("Walk", 11).slice(3)).toEqual(near(0.15, 1.11, 1.61));
    await exactSpikes.open();
    expect(await verify("exact_spikes")).toEqual([]);
  });

  const particles = scene(
    "particles",
    `
    slide(rig, "Walk")
    settings = body.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length, settings.emit_from, settings.use_emit_random = "HAIR", 18, 0.3, "FACE", False
    settings.userjit, settings.use_even_distribution = 1, False`,
  );
  test("particle hair becomes tubes that follow the skin", async () => {
    const bundle = await particles.open();
    expect(bundle.bounds("Walk", 11).map((value) => Math.round(value * 10) / 10 + 0)).toEqual([
      -0.4, 0.1, -0.4, 1.4, 2.9, 0.4,
    ]);
    expect(await verify("particles")).toEqual([]);
  });

  const groom = scene(
    "groom",
    `
    slide(rig, "Walk")
    curve = bpy.data.curves.new("Hair", "CURVE"); curve.dimensions = "3D"
    spline = curve.splines.new("POLY"); spline.points.add(2)
    for point, z in zip(spline.points, (2.6, 2.8, 3)): point.co, point.radius = (0, 0, z, 1), 0.01
    bpy.context.view_layer.objects.active = hair = add_object("Hair", curve)
    hair.select_set(True)
    bpy.ops.object.convert(target="CURVES")
    hair = bpy.context.object
    parent_to_bone(hair, rig, "hand")`,
  );
  test("a Curves object becomes tubes", async () => {
    expect(sizeOf(await groom.open(), "Walk", 1, "Hair")).toBeCloseTo(0.4, 3);
  });

  const crowd = scene(
    "crowd",
    `
    slide(rig, "Walk")
    settings = body.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count = "HAIR", 40000`,
  );
  test("too much hair is left out by name", async () => {
    const bundle = await crowd.open("object-left-out");
    expect(crowd.findings("object-left-out")[0].message).toContain("more than 500,000 vertices");
    expect(bundle.vertices("Body")).toHaveLength(72);
  });
});

describe("shapes that change in other ways", () => {
  const absolute = scene(
    "absolute",
    `
    slide(rig, "Walk")
    for name, offset in (("A", (1, 0, 0)), ("B", (0, 1, 0)), ("C", (0, 0, 1)), ("D", (1, 1, 0))): add_shape_key(body, name, offset)
    keys = body.data.shape_keys
    keys.use_relative = False
    for block, kind in zip(keys.key_blocks, ("LINEAR", "CARDINAL", "CATMULL_ROM", "BSPLINE", "BSPLINE")): block.interpolation = "KEY_" + kind
    add_action(keys, "Walk_Keys", {"eval_time": {1: 0, 11: 43}})`,
  );
  test("absolute shape keys are morphs under their own names, with every interpolation", async () => {
    const bundle = await absolute.open();
    expect(bundle.json.meshes[0].extras.targetNames).toEqual(["A", "B", "C", "D"]);
    expect(await worstMm("absolute", bundle.glb)).toBeLessThan(0.5);
  });

  const whip = scene(
    "whip",
    `
    slide(rig, "Walk")
    curve = bpy.data.curves.new("Whip", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution, curve.bevel_factor_mapping_end = "3D", 0.02, 0, "SPLINE"
    spline = curve.splines.new("POLY"); spline.points.add(1); spline.points[1].co = (2, 0, 0, 1)
    parent_to_bone(add_object("Whip", curve), rig, "hand")
    add_action(curve, "Walk_Whip", {"bevel_factor_end": {1: 0.1, 11: 1}})`,
  );
  test("a curve that grows gets morphs, even with a plain skin", async () => {
    const bundle = await whip.open();
    expect([1, 6, 11].map((frame) => sizeOf(bundle, "Walk", frame, "Whip"))).toEqual(near(0.2, 1.1, 2));
    expect([bundle.joints, bundle.data.skin]).toEqual([["root", "arm", "hand"], undefined]);
  });
});

describe("a modifier's switch for renders", () => {
  const ARRAY = 'slide(rig, "Walk")\narray = add_card(rig).modifiers.new("Twice", "ARRAY")';
  const withArray = (id: string, python: string) => scene(id, `from nodes import add_card\n${ARRAY}\n${python}`);
  test.each([
    [
      "keyed",
      withArray(
        "keyed_switch",
        `add_action(array.id_data, "Walk_Card", {'modifiers["Twice"].show_render': {1: False, 6: True}})`,
      ),
    ],
    ["driven", withArray("driven_switch", 'add_driver(array, "show_render", "x > 0.5", rig)')],
  ])("is named if it is %s", async (_, made) => {
    await made.open("channel-lost");
    expect(made.findings("channel-lost")[0].message).toContain('cannot switch modifier "Twice" on "Card"');
  });

  const notRendered = withArray("not_rendered", "array.show_render = False");
  const onlyRendered = withArray("only_rendered", "array.show_viewport = False");
  test("does not count if it is only set", async () => {
    const bundles = [await notRendered.open(), await onlyRendered.open()];
    expect(bundles.map((bundle) => sizeOf(bundle, "Walk", 1, "Card"))).toEqual(near(2, 1));
  });
});

describe("simulations", () => {
  /** A sheet that sticks out level from the hand, 3 m up, and is pinned along its near edge. */
  const CAPE = `from nodes import add_card
slide(rig, "Idle", 0)
add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 11: (0, 0, 0.5)}})
cape = add_card(rig, "Cape", 4)
cape.parent = None
cape.data.transform(__import__("mathutils").Matrix.Translation((0, 0, 3)))
cape.vertex_groups.new(name="hand").add(range(25), 1, "REPLACE")
cape.vertex_groups.new(name="pin").add(range(5), 1, "REPLACE")
cape.parent = rig
cape.modifiers.new("Armature", "ARMATURE").object = rig`;
  const CLOTH = `${CAPE}
cloth = cape.modifiers.new("Cloth", "CLOTH")
cloth.settings.vertex_group_mass, cloth.settings.air_damping = "pin", 5`;
  const SIMULATE = "export: { simulate: true }";

  const unasked = scene("unasked", `${CLOTH}\nbody.modifiers.new("Sparks", "PARTICLE_SYSTEM")`);
  test("each is named unless it is asked for", async () => {
    const bundle = await unasked.open("not-simulated", "not-simulated");
    expect(unasked.findings("not-simulated").map(({ fix }) => fix?.includes("export.simulate"))).toEqual([true, false]);
    expect(bundle.bounds("Idle", 1, "Cape")).toEqual(near(0, 3, -1, 1, 3, 0));
  });

  const cloth = scene("cloth", CLOTH, `${SIMULATE}\nclips: { Walk: { loop: false } }`);
  const alone = scene("alone", `${CLOTH}\nbpy.data.actions.remove(bpy.data.actions["Idle"])`, SIMULATE);
  test("cloth has settled on a clip's first frame, trails the motion, and does not depend on other clips", async () => {
    const [bundle, other] = [await cloth.open(), await alone.open()];
    const [hanging, trailing] = [bundle.bounds("Idle", 1, "Cape"), bundle.bounds("Walk", 6, "Cape")];
    expect(hanging[1]).toBeCloseTo(2, 1);
    expect(bundle.bounds("Idle", 11, "Cape")).toEqual(hanging.map((value) => expect.closeTo(value, 1)));
    // The pinned edge has moved 25 cm forward, and the hem has hardly followed.
    expect([trailing[5] > 0.249, trailing[2] < 0.1]).toEqual([true, true]);
    expect(other.bounds("Walk", 6, "Cape")).toEqual(trailing.map((value) => expect.closeTo(value, 2.7)));
    expect(await verify("cloth")).toEqual([]);
  });

  const looped = scene(
    "looped",
    `${CLOTH}\nadd_action(rig, "Sway", {"arm:location": {1: (0, 0, 0), 6: (0.5, 0, 0), 11: (0, 0, 0)}})`,
    `${SIMULATE}\nclips: { Sway: { loop: closed } }`,
  );
  test("a loop's cloth ends as it starts", async () => {
    const bundle = await looped.open();
    expect(bundle.bounds("Sway", 11, "Cape")).toEqual(near(...bundle.bounds("Sway", 1, "Cape")));
  });

  const soft = scene(
    "soft",
    `${CAPE}\nsoft = cape.modifiers.new("Soft", "SOFT_BODY").settings\nsoft.vertex_group_goal, soft.goal_default, soft.friction = "pin", 1, 5`,
    SIMULATE,
  );
  test("a soft body sags", async () => {
    expect((await soft.open()).bounds("Idle", 1, "Cape")[1]).toBeLessThan(2.5);
  });

  const baked = scene(
    "baked",
    `${CLOTH}
save(here + "baked.blend")
cloth.point_cache.use_disk_cache, cloth.point_cache.frame_end = True, 5
with bpy.context.temp_override(point_cache=cloth.point_cache): bpy.ops.ptcache.bake(bake=True)`,
    SIMULATE,
  );
  test("the artist's own bake is neither used nor removed", async () => {
    expect((await baked.open()).bounds("Idle", 1, "Cape")[1]).toBeCloseTo(2, 1);
    expect(readdirSync(join(root, "characters/baked/blendcache_baked")).length).toBeGreaterThanOrEqual(5);
  });
});

describe("cameras and lights", () => {
  const AIMED = `slide(rig, "Walk")
parent_to_bone(add_object("Eye", bpy.data.cameras.new("Eye")), rig, "hand")
parent_to_bone(add_object("Lamp", bpy.data.lights.new("Lamp", "SPOT")), rig, "hand")
parent_to_bone(add_object("Blob", bpy.data.metaballs.new("Blob")), rig, "hand")
add_action(bpy.data.cameras["Eye"], "Walk_Zoom", {"lens": {1: 50, 11: 80}})`;
  const aimed = scene("aimed", AIMED, "export: { objects: { include: [Eye] } }");
  test("are nodes if they are included, and are named otherwise", async () => {
    const bundle = await aimed.open("channel-lost", "object-left-out");
    expect(
      aimed
        .findings("object-left-out")
        .map(({ message }) => message)
        .sort(),
    ).toEqual(['"Blob" is a metaball, and is not drawn in a game.', '"Lamp" is a light, and is left out.']);
    expect(aimed.findings("channel-lost")[0].message).toContain("Eye: lens");
    bundle.show("Walk", 11);
    // In Blender it has the bone's axes, so it looks along the game's −Z.
    expect(bundle.point("Eye", 0, 0, -1)).toEqual(near(1, 3, -1));
  });
});
