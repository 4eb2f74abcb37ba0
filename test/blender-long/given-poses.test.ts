/** A character is given its own clip's poses. Blender's playing of the clip itself says what the meshes must be. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { BLENDER, inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { furthestApart, type Opened, withCharacters } from "../support/given-motion.js";

const root = temporaryFolder();
const FRAMES = [1, 3, 4.5, 7, 9];
const CLOSE = 1e-4;

beforeAll(async () => {
  await inBlender(
    root,
    `
    def hero():
        bones = [*THREE_BONES[:1], ("arm", "root", (0, 0, 1), (0, 0.1, 2)), ("hand", "arm", (0, 0.1, 2), (0, 0, 3)),
                 ("goal", "root", (0, 0, 3), (0, 1, 3))]
        rig, body = new_character(bones=bones, controls=["goal"])
        bpy.ops.object.mode_set(mode="EDIT")
        for name in ("arm", "hand"):
            rig.data.edit_bones[name].use_connect, rig.data.edit_bones[name].bbone_segments = True, 4
        bpy.ops.object.mode_set(mode="OBJECT")
        ik = rig.pose.bones["hand"].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = rig, "goal", 2
        variable = add_shape_key(body, "Bulge", (0.3, 0, 0)).driver_add("value").driver.variables.new()
        variable.type, body.data.shape_keys.animation_data.drivers[0].driver.type = "ROTATION_DIFF", "SUM"
        for target, bone in zip(variable.targets, ("root", "arm")):
            target.id, target.bone_target = rig, bone
        sword = add_boxes("Sword", [(0, 0, 0)]).constraints.new("CHILD_OF")
        sword.target, sword.subtarget = rig, "hand"
        rig.rotation_euler, rig.scale = (0, 0, 1), (0.5, 0.5, 0.5)
        return rig

    def reach(rig):
        return add_action(rig, "Reach", {"goal:location": {1: (0, 0, 0), 9: (0.5, 0.6, -0.5)},
                                         "root:location": {1: (0, 0, 0), 9: (1, 0, 0)}})

    rig = hero()
    bomb = add_boxes("Bomb", [(0, 0, 0)])
    parent_to_bone(bomb, rig, "hand")
    add_action(rig, "Throw", {"root:location": {1: (0, 0, 0), 9: (0, 0, 0)}})
    add_action(bomb, "Throw_Bomb", {"hide_render": {1: True, 4: False, 9: True}})
    bpy.context.scene.frame_set(5)
    face = add_rig("Face", [("jaw", None, (0, 0, 0), (0, 1, 0))])
    add_skin(face, "Mask")
    parent_to_bone(face, rig, "hand")
    add_action(face, "Reach_Face", {"jaw:location": {1: (0, 0, 0), 9: (0, 0, 1)}})
    flag = add_boxes("Flag", [(0, 0, 3.5)], 1)
    flag.parent, flag.modifiers.new("Armature", "ARMATURE").object = rig, rig
    flag.vertex_groups.new(name="hand").add(range(8), 1, "REPLACE")
    flag.vertex_groups.new(name="pin").add([1, 3], 1, "REPLACE")
    flag.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "pin"
    reach(rig)
    save("characters/hero/hero.blend")

    reach(hero())
    save_library("library.blend")
    use_library("library.blend", "link")
    save("characters/linked/linked.blend")`,
  );
  writeFiles(root, { "characters/hero/character.yaml": "export: { simulate: true }" });
});
afterAll(() => removeFolder(root));

const on = (id: string, use: (opened: Opened) => Promise<void>) =>
  withCharacters({ cwd: root, blender: BLENDER, jobs: 1, paths: [`characters/${id}`] }, use);

test("bendy bones, a driven shape key, a constrained object and a second armature follow the poses", () =>
  on("hero", async (hero) => {
    const [own, given] = [hero.clip("Reach"), hero.source.play(hero.given("Reach"))];
    const [meshes, morphs] = [["Body", "Sword", "Mask"], own.channels.value.morphs];
    const [wanted, played] = [await hero.sample(own, FRAMES, morphs), await hero.sample(given, FRAMES, morphs)];
    expect(Math.max(...wanted.weights)).toBeGreaterThan(0.3);
    expect(furthestApart(played.weights, wanted.weights)).toBeLessThan(1e-3);
    expect(furthestApart(played.worlds, wanted.worlds)).toBeLessThan(CLOSE);
    // The file was saved with the bomb showing.
    expect([...played.properties]).toEqual([0, 0, 0, 0, 0]);
    const vertices = [await hero.vertices(given, FRAMES, meshes), await hero.vertices(own, FRAMES, meshes)];
    expect(furthestApart(vertices[0], vertices[1])).toBeLessThan(CLOSE);
  }));

test("cloth swings as fast as in the model's own clip, though the motion has another frame rate", () =>
  on("hero", async (hero) => {
    const own = hero.clip("Reach");
    const wanted = await hero.vertices(own, FRAMES, ["Flag"], true);
    expect(furthestApart(wanted, await hero.vertices(own, FRAMES, ["Flag"]))).toBeGreaterThan(0.05);
    const given = hero.source.play(hero.given("Reach", { pace: 0.5 }));
    const halved = FRAMES.map((frame) => frame / 2);
    expect(furthestApart(await hero.vertices(given, halved, ["Flag"], true), wanted)).toBeLessThan(0.005);
  }));

test("a linked rig follows the poses, even one that pulls a connected bone away and shears it", () =>
  on("linked", async (linked) => {
    const { source } = linked;
    const hand = source.rig.nodes.findIndex(({ name }) => name === "hand");
    const own = await linked.vertices(linked.clip("Reach"), FRAMES, ["Body"]);
    const given = source.play(linked.given("Reach"));
    expect(furthestApart(await linked.vertices(given, FRAMES, ["Body"]), own)).toBeLessThan(CLOSE);

    // In the game's axes, each point of the hand goes along X by 1, and by half of its height.
    const edit = (worlds: Float64Array): void => {
      for (let at = hand * 12; at < hand * 12 + 12; at += 3) worlds[at] += worlds[at + 1] / 2;
      worlds[hand * 12 + 9] += 1;
    };
    const sword = await linked.vertices(linked.clip("Reach"), FRAMES, ["Sword"]);
    const wanted = sword.map((value, at) => (at % 3 === 0 ? value + sword[at + 2] / 2 + 1 : value));
    const pulled = source.play(linked.given("Reach", { edit }));
    expect(furthestApart(await linked.vertices(pulled, FRAMES, ["Sword"]), wanted)).toBeLessThan(CLOSE);
  }));
