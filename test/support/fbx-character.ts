import { inBlender } from "./blender.js";
import { writeFiles } from "./cli.js";

const SETTINGS = `
clips:
  Walk: { loop: true, rootMotion: extract }
  Nod: { additive: rest }
`;

/**
 * Saves `characters/hero/hero.blend`, at 29.97 fps, with all that an FBX file has to carry. `edited.blend` is the same
 * but for the clip Spin, and `fewer.blend` has lost Spin.
 */
export async function writeFbxCharacter(root: string): Promise<void> {
  writeFiles(root, { "characters/hero/character.yaml": SETTINGS });
  await inBlender(
    root,
    `
    import math
    def character(turn):
        rig, body = new_character(fps=30)
        bpy.context.scene.render.fps_base = 1.001
        add_texture(body, "./skin.png")
        bpy.data.images[0].pack()
        add_shape_key(body, "Smile", (0, 0, 0.25))
        tree = body.data.materials[0].node_tree
        image, shader = tree.nodes["Image Texture"].outputs["Color"], tree.nodes["Principled BSDF"].inputs
        bumps = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(image, bumps.inputs["Color"])
        tree.links.new(bumps.outputs["Normal"], shader["Normal"])
        tree.links.new(image, shader.get("Emission Color") or shader["Emission"])
        shader["Emission Strength"].default_value = 1
        sword = add_boxes("Sword", [(0, 0.5, 0)])
        parent_to_bone(sword, rig, "hand")
        paint = sword.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
        paint.data.foreach_set("color", [1, 0, 0, 1] * 8)
        sword.data.color_attributes.active_color_index = sword.data.color_attributes.render_color_index = 0
        for bone in rig.pose.bones:
            bone.rotation_mode = "XYZ"
        add_action(rig, "Walk", {"root:location": {1: (0, 0, 0), 9: (0, 0, 2)}, "hand:location": {1: (0, 0, 0), 5: (1, 0, 0), 9: (0, 0, 0)}})
        for name in ("Nod", "Whole nod"):
            add_action(rig, name, {"hand:rotation_euler": {1: (0, 0, 0), 4: (1, 0, 0)}})
        add_action(rig, "Pose", {"arm:location": {1: (0.5, 0, 0)}})
        add_action(rig, "Vanish", {"arm:scale": {1: (1, 1, 1), 3: (0, 0, 0), 5: (1, 1, 1)}}, "CONSTANT")
        if turn:
            add_action(rig, "Spin", {"arm:rotation_euler": {1: (0, 0, 0), 9: (0, turn * math.pi, 0)}, "arm:location": {1: (0, 0, 0), 9: (turn, 0, 0)}})
        add_driver(body.data.shape_keys, 'key_blocks["Smile"].value', "x / 2", rig)
    for turn, path in ((2, "characters/hero/hero.blend"), (1, "edited.blend"), (0, "fewer.blend")):
        character(turn)
        save(path)`,
  );
}

/** Blender's longest name, which its `_scale` joint then passes. */
export const LONG_BONE = "b".repeat(63);

/**
 * Saves `odd/odd.blend`, with two top bones, a socket and a painted ball that is thrown, `bare.blend` with no mesh, and
 * `namesakes.blend`, whose meshes are named as bones are.
 */
export async function writeOddFbxCharacters(root: string): Promise<void> {
  writeFiles(root, { "odd/character.yaml": "sockets: { tip: Tip }\nclips: { Throw: { tracks: [Throw] } }" });
  await inBlender(
    root,
    `
    long = "${LONG_BONE}"
    rig, body = new_character(fps=25, bones=[
        *THREE_BONES,
        (long, None, (1, 0, 0), (1, 0, 1)),
        ("end", long, (1, 0, 1), (2, 0, 2)),
    ])
    rig.data.bones["end"].inherit_scale = "NONE"
    parent_to_bone(add_object("Tip"), rig, "hand")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=4, radius=0.3)
    ball = bpy.context.object
    ball.name = "Ball"
    parent_to_bone(ball, rig, "arm")
    add_texture(ball, "./ball.png")
    ball.data.materials.append(bpy.data.materials.new("Plain"))
    for face in ball.data.polygons:
        face.use_smooth, face.material_index = face.index > 5, face.index % 2
    add_action(rig, "Stretch", {f"{long}:scale": {1: (1, 1, 1), 5: (1, 2, 1)}, "end:location": {1: (0, 0, 0), 5: (1, 0, 0)}})
    add_track(rig, "Throw", slide(rig, "Reach"))
    add_track(ball, "Throw", slide(ball, "Fly", path="location"))
    save("odd/odd.blend")
    new_file()
    slide(add_rig(), "Walk")
    save("bare.blend")
    rig, body = new_character()
    body.name = "arm"
    parent_to_bone(add_boxes("hand", [(0, 0, 0)]), rig, "hand")
    slide(rig, "Walk")
    save("namesakes.blend")`,
  );
}
