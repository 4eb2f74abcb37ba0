import { describe, expect, test } from "vitest";
import { near, sceneProject } from "../support/scenes.js";

const { scene } = sceneProject();

describe("NLA tracks", () => {
  const nla = `
    step, lift = slide(rig, "step"), slide(rig, "lift", 4, path="root:location")
    step.pose_markers.new("event:foot").frame = 3
    add_track(rig, "Twice", step, 21, repeat=2)
    add_track(rig, "Slow", step, scale=2)
    add_track(rig, "Shift", lift)`;
  const tracks = scene("tracks", nla);
  test("are the clips where every action is on one, played as Blender plays them", async () => {
    const { frames, at, data } = await tracks.open();
    expect(frames).toEqual({ Shift: 11, Slow: 21, Twice: 21 });
    expect(at("Twice", 16)).toEqual(near(0.5, 2, 0));
    expect([at("Slow", 6)[0], at("Shift", 11)[0]]).toEqual(near(0.25, 4));
    expect(data.clips.Twice.events.map(({ frame }) => frame)).toEqual([3, 13]);
  });
  const stacked = scene("stacked", nla, "layout: actions\nclips: { Both: { tracks: [Slow, Shift] } }");
  test("stack by setting", async () => {
    expect((await stacked.open()).at("Both", 11)).toEqual(near(4.5, 2, 0));
  });

  const grown = `
    add_track(rig, "Wave", slide(rig, "Wave", 2, (1, 21)), action_frame_end=11)`;
  const [outgrown, trimmed] = [scene("outgrown", grown), scene("trimmed", grown, "layout: tracks")];
  test("an action that has outgrown its strip stays whole, with a warning, unless tracks were asked for", async () => {
    expect((await outgrown.open("short-strip")).frames).toEqual({ Wave: 21 });
    expect(outgrown.findings("short-strip")[0].fix).toContain("layout");
    expect((await trimmed.open()).frames).toEqual({ Wave: 11 });
  });

  const faint = scene(
    "faint",
    `
    strip = add_track(rig, "Half", slide(rig, "wave"), use_animated_influence=True)
    strip.influence = 0.5
    strip.keyframe_insert("influence", frame=1)`,
  );
  test("a strip's own influence counts", async () => {
    expect((await faint.open()).at("Half", 11)).toEqual(near(0.5, 2, 0));
  });
});

describe("stretches of one timeline", () => {
  const long = `
    slide(rig, "All", 40, (1, 41), markers=[("event:hit", 23)])`;
  const marked = scene(
    "marked",
    `${long}
    add_markers(Walk_START=1, Walk_END=11, Run_START=21, Run_END=41, Lost_START=15)`,
  );
  test("are cut at pairs of markers", async () => {
    const { frames, at, data } = await marked.open("unpaired-marker");
    expect(frames).toEqual({ Run: 21, Walk: 11 });
    expect(at("Run", 1)).toEqual(near(20, 2, 0));
    expect([data.clips.Walk.events, data.clips.Run.events]).toEqual([[], [{ name: "hit", frame: 3 }]]);
  });
  const ranged = scene("ranged", long, "clips: { Walk: { range: [1, 11] }, Run: { action: All, range: [21, 41] } }");
  test("or at ranges in settings", async () => {
    const { frames, at } = await ranged.open();
    expect(frames).toEqual({ Run: 21, Walk: 11 });
    expect([at("Walk", 11)[0], at("Run", 1)[0]]).toEqual(near(10, 20));
  });
  const silent = scene(
    "silent",
    `${long}
    add_markers(Walk_START=1, Walk_END=11)
    assign(rig, None)`,
  );
  test("markers over a timeline on which nothing plays make no clips of the rest pose", async () => {
    expect((await silent.open("empty-timeline")).frames).toEqual({ All: 41 });
  });
});

describe("a rig file and clip files", () => {
  for (const how of ["override", "link", "append"]) {
    const split = scene(
      `by-${how}`,
      `
      slide(rig, "Lean", 7, path="root:location")
      save_library(here + "by-${how}.blend")
      for name, metres in (("Walk", 1), ("Run", 2)):
          rig = use_library(here + "by-${how}.blend", "${how}")
          slide(add_rig("Scratch") if rig.library else rig, "RigAction", metres)
          if rig.library:
              bpy.data.objects.remove(bpy.data.objects["Scratch"])
          save(here + f"clips/{name}.blend")
      load(here + "by-${how}.blend")`,
    );
    test(`by ${how}: one character, and unnamed actions take their files' names`, async () => {
      const { frames, at, meshes } = await split.open();
      expect([frames, meshes]).toEqual([{ Lean: 11, Run: 11, Walk: 11 }, ["Body"]]);
      expect([at("Lean", 11)[0], at("Walk", 11)[0], at("Run", 11)[0]]).toEqual(near(7, 1, 2));
    });
  }

  const shaped = scene(
    "shaped",
    `
    add_driver(add_shape_key(body, "Up", (0, 0, 1)), "value", "x", rig)
    body.modifiers.new("Triangulate", "TRIANGULATE")
    save_library(here + "_rig.blend")
    new_file()
    slide(add_rig(), "Bare")
    save(here + "bare.blend")
    slide(use_library(here + "_rig.blend"), "Wave")`,
  );
  test("driven shape keys work through an override, and a clip file without the mesh gets a warning", async () => {
    expect((await shaped.open("rig-differs")).bounds("Wave", 11)).toEqual(near(-0.1, 1.4, -0.1, 1.1, 3.6, 0.1));
    expect(shaped.findings("rig-differs")[0].file).toBe("characters/shaped/bare.blend");
  });

  const moved = scene(
    "moved",
    `
    add_texture(body, here + "maps/skin.png")
    bpy.data.images["skin.png"].filepath = "C:\\\\art\\\\maps\\\\Skin.png"
    bpy.data.materials["Skin"].use_fake_user = True
    save(here + "lib/_materials.blend", relative_remap=False)
    rig, body = new_character()
    with bpy.data.libraries.load(os.path.abspath(here + "lib/_materials.blend"), link=True) as (_, wanted):
        wanted.materials = ["Skin"]
    body.data.materials.append(wanted.materials[0])
    save_library(here + "lib/_rig.blend")
    slide(use_library(here + "lib/_rig.blend"), "Wave")
    save(here + "moved.blend")
    load(here + "lib/_rig.blend")
    bpy.data.libraries[0].filepath = "C:/git/_materials.blend"
    save(here + "lib/_rig.blend", relative_remap=False)
    load(here + "moved.blend")
    bpy.data.libraries["_rig.blend"].filepath = "C:/git/_rig.blend"`,
  );
  test("nested libraries and a texture with paths from another machine are found by name", async () => {
    const { json, at } = await moved.open("link-moved", "link-moved", "link-moved");
    expect(json.images).toHaveLength(1);
    expect(at("Wave", 11)).toEqual(near(1, 2, 0));
  });

  const unshaded = scene(
    "unshaded",
    `
    group = bpy.data.node_groups.new("Toon", "ShaderNodeTree")
    if hasattr(group, "interface"):
        group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    else:
        group.outputs.new("NodeSocketShader", "Shader")
    group.use_fake_user = True
    save("shaders.blend")
    rig, body = new_character()
    slide(rig, "Wave")
    add_texture(body, here + "skin.png")
    with bpy.data.libraries.load(os.path.abspath("shaders.blend"), link=True) as (_, wanted):
        wanted.node_groups = ["Toon"]
    tree = body.data.materials[0].node_tree
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = wanted.node_groups[0]
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
    os.remove("shaders.blend")`,
  );
  test("a missing library of shaders is only a warning", async () => {
    expect((await unshaded.open("link-missing")).meshes).toEqual(["Body"]);
  });

  const lost = scene(
    "lost",
    `
    save_library("gone.blend")
    slide(use_library("gone.blend"), "Wave")
    os.remove("gone.blend")`,
  );
  test("a missing rig is an error that names the library", () => {
    expect(lost.refusal()).toMatchObject({ code: "missing-rig", message: expect.stringContaining("gone.blend") });
  });

  const rivals = `
    slide(rig, "Wave")
    add_skin(rig, "Armour")
    save(here + "knight.blend")
    new_character()
    save(here + "squire.blend")
    new_file()`;
  const [unsure, told] = [scene("unsure", rivals), scene("told", rivals, "model: knight.blend")];
  test("of two files with meshes, the model is the one with no actions, or the one in settings", async () => {
    expect((await unsure.open()).meshes).toEqual(["Body"]);
    expect((await told.open()).meshes).toEqual(["Armour", "Body"]);
  });
  const riddle = scene("riddle", rivals.replace("new_character()", 'slide(new_character()[0], "Nod")'));
  test("two that are equally likely are an error", () => {
    expect(riddle.refusal()).toMatchObject({
      code: "ambiguous-model",
      message: expect.stringMatching(/knight.blend or .*squire.blend/),
    });
  });
});

describe("animation files that characters share", () => {
  const TALL = `bones=[(name, parent, (0, 0, head[2] * 2), (0, 0, tail[2] * 2)) for name, parent, head, tail in THREE_BONES]`;
  const same = scene(
    "same",
    `
    slide(rig, "Wave")
    slide(rig, "Pop", interpolation="CONSTANT")
    save("shared/moves.blend")
    new_character()`,
    "sources: [../../shared/*.blend]",
  );
  test("give their clips to a character with that skeleton", async () => {
    expect((await same.open()).at("Wave", 11)).toEqual(near(1, 2, 0));
  });
  const typed = scene(
    "typed",
    `
    slide(rig, "Bow")
    save("_anims (old)/Bow.blend")
    new_character()`,
    'sources: ["../../_Anims (old)/b*.blend"]',
  );
  test("are found in a folder with parentheses in its name, whatever the case", async () => {
    expect((await typed.open()).at("Bow", 11)).toEqual(near(1, 2, 0));
  });
  const tall = `
    rig, body = new_character(${TALL})
    slide(rig, "Lean", 7, path="root:location")
    bpy.context.scene.frame_set(11)`;
  const misfit = scene("misfit", tall, "sources: [../../shared/moves.blend]");
  const refit = scene("refit", tall, "sources: [{ file: ../../shared/moves.blend, useModelRig: true }]");
  test("other proportions get a warning, and useModelRig plays the actions on the model's own rig", async () => {
    await misfit.open("rig-differs");
    // The pose that the model's file was saved in must not show through.
    const { at } = await refit.open();
    expect(at("Wave", 11)).toEqual(near(1, 4, 0));
    expect(at("Pop", 10.9)).toEqual(near(0, 4, 0));
  });
});

describe("a throw with attacker and victim in one scene", () => {
  const attacker = scene(
    "attacker",
    `
    grab = [("grab", "root", (0, -1, 1), (0, -1, 2))]
    rig, body = new_character(bones=THREE_BONES + grab, controls=["grab"])
    save(here + "attacker.blend")
    victim = add_rig("Victim", THREE_BONES + grab, ["grab"])
    add_skin(victim, "VictimBody")
    victim.location = (0, -1, 1)
    slide(rig, "Throw", 2, path="grab:location")
    slide(victim, "Thrown", 3, path="root:location")
    save(here + "throw.blend")
    add_track(rig, "NlaTrack", bpy.data.actions["Throw"])
    save("shared/throws/stashed.blend")
    load(here + "attacker.blend")`,
    "export: { bones: { keep: [grab] } }",
  );
  test("gives the attacker its own clip, with the grab bone", async () => {
    const { frames, at } = await attacker.open();
    expect(frames).toEqual({ Throw: 11 });
    expect(at("Throw", 11, "grab")).toEqual(near(2, 1, 1));
  });
  const source = (file: string): string => `sources: [{ file: ${file}, armature: Victim, relativeTo: { bone: grab } }]`;
  const victim = scene("victim", "", source("../attacker/throw.blend"));
  test("gives the victim its reaction, relative to that bone", async () => {
    const { frames, at } = await victim.open();
    expect(frames).toEqual({ Thrown: 11 });
    expect([...at("Thrown", 1), ...at("Thrown", 11)]).toEqual(near(0, 2, 0, 1, 2, 0));
  });
  const unnamed = scene("unnamed", "", "sources: [{ file: ../attacker/throw.blend, relativeTo: { bone: grab } }]");
  test("does not guess which of two like armatures is the victim", () => {
    expect(unnamed.refusal()).toMatchObject({ code: "ambiguous-armature", fix: expect.stringContaining("armature") });
  });
  const alone = scene("alone", "", source("../../shared/throws/stashed.blend"));
  test("warns where no action of the attacker's goes with the reaction", async () => {
    await alone.open("unpaired-throw");
    expect(alone.findings("unpaired-throw")[0].message).toContain('"Thrown"');
  });
});
