"""A character with a little of everything, and the edits that an artist makes to it.

Edits can be made in any order, each once. `edits.ts` says what each should rebuild.
"""

import os
import shutil

import bpy
from kit import (
    THREE_BONES,
    add_action,
    add_boxes,
    add_object,
    assign,
    curves,
    load,
    new_character,
    new_file,
    save,
)

BONES = [
    *THREE_BONES,
    ("tail", "root", (0, 0, 1), (0, 1, 1)),
    ("fin", "root", (0, 0, 1), (0, -1, 1)),
    ("ear", "root", (0, 0, 1), (-1, 0, 1)),
    ("thigh", "root", (1, 0, 1), (1, -0.1, 0.5)),
    ("shin", "thigh", (1, -0.1, 0.5), (1, 0, 0)),
    ("goal", None, (1, 0, 0), (1, 1, 0)),
]


def paint(name, colour):
    image = bpy.data.images.new(name, 4, 4)
    image.pixels = [*colour, 1] * 16
    return image


def write_texture(colour):
    image = paint("Scratch", colour)
    image.filepath_raw, image.file_format = os.path.abspath("skin.png"), "PNG"
    image.save()
    bpy.data.images.remove(image)


def write_library(size):
    mesh = bpy.data.meshes.new("Library hat")
    mesh.from_pydata([(0, 0, 0), (size, 0, 0), (0, size, 0)], [], [(0, 1, 2)])
    bpy.data.libraries.write(os.path.abspath("_parts.blend"), {mesh}, fake_user=True)
    bpy.data.meshes.remove(mesh)


def add_material(item, name, image=None):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    item.data.materials.append(material)
    if image:
        texture = material.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        material.node_tree.links.new(texture.outputs["Color"], shader(name).inputs["Base Color"])
    return material


def on_hand(item):
    item.parent, item.parent_type, item.parent_bone = rig(), "BONE", "hand"
    return item


def make_rig():
    armature, _ = new_character(bones=BONES, controls=["goal"])
    target = add_object("Target")
    target.location = (1, 2, 1)
    bone("tail").constraints.new("DAMPED_TRACK").target = target
    ik = bone("shin").constraints.new("IK")
    ik.target, ik.subtarget, ik.chain_count = armature, "goal", 2
    bone("goal").location = (0.1, 0.2, 0.3)
    armature["curl"], armature["lift"] = 0.0, 0.25
    armature.id_properties_ui("curl").update(min=0, max=1, default=0)
    driver = bone("fin").driver_add("location", 0).driver
    bpy.context.scene["wind"] = 0.0
    for name, holder in (("curl", armature), ("lift", armature), ("wind", bpy.context.scene)):
        variable = driver.variables.new()
        variable.name = name
        put(
            variable.targets[0], id_type="OBJECT" if holder == armature else "SCENE", id=holder, data_path=f'["{name}"]'
        )
    driver.expression = "curl + lift + wind"

    target.parent = add_object("Anchor")
    floor = add_object("Floor", bpy.data.meshes.new("Floor"))
    floor.data.from_pydata([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], [], [(0, 1, 2)])
    bone("ear").constraints.new("SHRINKWRAP").target = floor
    rail = add_object("Rail", bpy.data.curves.new("Rail", "CURVE"))
    rail.data.dimensions = "3D"
    rail.data.splines.new("POLY").points.add(1)
    rail.data.splines[0].points.foreach_set("co", [0, 0, 0, 1, 1, 0, 0, 1])
    put(bone("tail").constraints.new("FOLLOW_PATH"), target=rail, use_fixed_location=True, offset_factor=0.5)


def make_actions():
    armature = rig()
    flick = add_action(armature, "Flick", {"ear:scale": {1: (1, 1, 1), 5: (2, 2, 2)}})
    constraint = bone("ear").constraints.new("ACTION")
    constraint.action, constraint.frame_start, constraint.frame_end = flick, 1, 5
    constraint.use_eval_time, constraint.eval_time = True, 0.5
    if hasattr(constraint, "action_slot"):
        constraint.action_slot = flick.slots[0]
    wave = add_action(armature, "Wave", {'["curl"]': {1: 0.0, 6: 1.0}, "hand:location": {1: (0, 0, 0), 6: (0, 0, 1)}})
    add_action(armature, "Spare", {"arm:location": {1: (0, 0, 0), 6: (0, 1, 0)}})
    add_action(armature, "Extra", {"arm:location": {1: (0, 0, 0), 6: (0, 2, 0)}})
    steps = {"arm:location": {1: (0, 0, 0), 4: (1, 0, 0), 8: (0.5, 0.5, 0)}}
    add_action(armature, "Walk", steps, "BEZIER", [("event:step", 3)])
    track = armature.animation_data.nla_tracks.new()
    track.name = "Layer"
    track.strips.new("Wave", 1, wave)


def make_model():
    add_material(body(), "Skin", bpy.data.images.load(os.path.abspath("skin.png")))
    bpy.data.images["skin.png"].filepath = "//skin.png"
    body().shape_key_add(name="Basis")
    smile = body().shape_key_add(name="Smile")
    smile.data[0].co.x, smile.value = 0.3, 0

    badge = on_hand(add_boxes("Badge", [(0.1, 0, 0)]))
    badge.modifiers.new("Mirror", "MIRROR")
    packed = paint("Packed", (0, 0, 1))
    packed.pack()
    add_material(badge, "Badge", packed)
    badge.data.materials.append(bpy.data.materials["Skin"])

    gem = on_hand(add_boxes("Gem", [(0, 1, 0)]))
    gem.data.color_attributes.new("Colour", "BYTE_COLOR", "CORNER")
    gem.data.color_attributes.active_color_index = gem.data.color_attributes.render_color_index = 0
    material = add_material(gem, "Gem")
    material["sound"] = "glass"
    colours = material.node_tree.nodes.new("ShaderNodeVertexColor")
    colours.layer_name = "Colour"
    material.node_tree.links.new(colours.outputs["Color"], shader("Gem").inputs["Base Color"])
    set_normals((0, 0, 1))

    ring = on_hand(add_object("Ring", bpy.data.curves.new("Ring", "CURVE")))
    spline = ring.data.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", [0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1])
    spline.use_cyclic_u = True
    ring.data.dimensions, ring.data.extrude = "3D", 0.1

    bumps = bpy.data.textures.new("Bumps", "IMAGE")
    bumps.image = bpy.data.images["skin.png"]
    on_hand(add_boxes("Horn", [(0, 2, 0)])).modifiers.new("Displace", "DISPLACE").texture = bumps

    with bpy.data.libraries.load(os.path.abspath("_parts.blend"), link=True) as (_, wanted):
        wanted.meshes = ["Library hat"]
    on_hand(add_object("Hat", wanted.meshes[0]))
    bpy.data.libraries[0].filepath = "//_parts.blend"


def set_normals(normal):
    mesh = bpy.data.meshes["Gem"]
    mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
    if hasattr(mesh, "use_auto_smooth"):
        mesh.use_auto_smooth = True
    mesh.normals_split_custom_set([normal] * len(mesh.loops))


def rig():
    return bpy.data.objects["Rig"]


def body():
    return bpy.data.objects["Body"]


def bone(name):
    return rig().pose.bones[name]


def shader(material):
    return next(node for node in bpy.data.materials[material].node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def curve(action="Walk", index=0):
    return curves(bpy.data.actions[action])[index]


def strip():
    return rig().animation_data.nla_tracks[0].strips[0]


def mirror():
    return bpy.data.objects["Badge"].modifiers["Mirror"]


def put(struct, **values):
    for name, value in values.items():
        setattr(struct, name, value)


def enter(mode, item):
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.objects.active = item
    bpy.ops.object.mode_set(mode=mode)


def edit_bone(name, **values):
    enter("EDIT", rig())
    put(rig().data.edit_bones[name], **values)
    enter("OBJECT", rig())


def mute_group():
    action = bpy.data.actions["Wave"]
    holder = action.layers[0].strips[0].channelbags[0] if getattr(action, "layers", None) else action
    group = holder.groups.new("Muted")
    curve("Wave", -1).group = group
    group.mute = True


def repaint_packed():
    image = bpy.data.images["Packed"]
    image.pixels = [1, 1, 0, 1] * 16
    image.pack()


def select_everything():
    for item in bpy.data.objects:
        item.select_set(True)
    body().data.vertices.foreach_set("select", [index % 2 == 0 for index in range(len(body().data.vertices))])
    body().vertex_groups.active_index = 1
    body().active_shape_key_index = 1
    put(curve().keyframe_points[1], select_control_point=False, select_left_handle=False)
    put(shader("Skin"), select=False, location=(5, 5))
    enter("POSE", rig())
    bpy.ops.pose.select_all(action="INVERT")
    rig().data.bones.active = rig().data.bones["hand"]


def activate(name):
    assign(rig(), bpy.data.actions[name])
    bpy.context.scene.frame_set(4)


EDITS = {
    "key": lambda: put(curve().keyframe_points[1], co=(4, 1.5)),
    "handle": lambda: put(curve().keyframe_points[0], handle_right_type="FREE", handle_right=(3, 2)),
    "interpolation": lambda: put(curve().keyframe_points[1], interpolation="CONSTANT"),
    "easing": lambda: put(curve("Walk", 1).keyframe_points[1], interpolation="BACK", back=4),
    "curve modifier": lambda: put(curve().modifiers.new("NOISE"), strength=2),
    "muted curve": lambda: put(curve("Walk", 1), mute=True),
    "muted group": mute_group,
    "key in a strip": lambda: put(curve("Wave").keyframe_points[1], co=(6, 0.75)),
    "marker": lambda: put(bpy.data.actions["Walk"].pose_markers[0], frame=5),
    "range": lambda: put(bpy.data.actions["Walk"], use_frame_range=True, frame_start=2, frame_end=7),
    "cyclic": lambda: put(bpy.data.actions["Walk"], use_frame_range=True, frame_start=1, frame_end=8, use_cyclic=True),
    "rename": lambda: put(bpy.data.actions["Spare"], name="Renamed"),
    "deletion": lambda: bpy.data.actions.remove(bpy.data.actions["Extra"]),
    "new action": lambda: add_action(rig(), "Nod", {"hand:location": {1: (0, 0, 0), 3: (1, 1, 0)}}),
    "strip repeat": lambda: put(strip(), repeat=2),
    "strip reversed": lambda: put(strip(), use_reverse=True),
    "strip blend": lambda: put(strip(), use_auto_blend=False, blend_in=3),
    "frame rate": lambda: put(bpy.context.scene.render, fps=30),
    "unit scale": lambda: put(bpy.context.scene.unit_settings, scale_length=0.5),
    "constraint": lambda: put(bone("tail").constraints[0], influence=0.5),
    "constraint's action": lambda: put(curve("Flick").keyframe_points[1], co=(5, 3)),
    "helper object": lambda: put(bpy.data.objects["Target"], location=(2, 1, 0)),
    "IK chain": lambda: put(bone("shin").constraints[0], chain_count=1),
    "IK lock": lambda: put(bone("thigh"), lock_ik_z=True),
    "IK solver": lambda: put(rig().pose, ik_solver="ITASC"),
    "helper's parent": lambda: put(bpy.data.objects["Anchor"], scale=(1, -1, 2)),
    "helper's mesh": lambda: put(bpy.data.meshes["Floor"].vertices[0], co=(-9, -9, 3)),
    "helper's path": lambda: put(bpy.data.curves["Rail"].splines[0].points[1], co=(0, 3, 1, 1)),
    "scene property": lambda: bpy.context.scene.__setitem__("wind", 0.5),
    "driver's curve": lambda: put(rig().animation_data.drivers[0].modifiers.new("LIMITS"), use_max_y=True, max_y=0.5),
    "driver": lambda: put(rig().animation_data.drivers[0].driver, expression="curl * curl + lift + wind"),
    "custom property": lambda: rig().__setitem__("lift", 0.5),
    "custom property's default": lambda: rig().id_properties_ui("curl").update(default=0.25),
    "custom property's limit": lambda: rig().id_properties_ui("curl").update(max=0.5),
    "unkeyed pose": lambda: put(bone("root"), location=(0, 0, 0.2)),
    "inherit scale": lambda: (put(bone("arm"), scale=(2, 2, 2)), edit_bone("hand", inherit_scale="NONE")),
    "connected bone": lambda: edit_bone("hand", use_connect=True),
    "rest pose": lambda: edit_bone("tail", roll=1),
    "object transform": lambda: put(rig(), rotation_euler=(0, 0, 1)),
    "attachment": lambda: put(bpy.data.objects["Gem"], location=(0, 0, 1)),
    "vertex": lambda: put(bpy.data.meshes["Badge"].vertices[7], co=(0.5, 0.5, 0.5)),
    "weight": lambda: body().vertex_groups["arm"].add([0], 0.5, "REPLACE"),
    "vertex group's name": lambda: put(body().vertex_groups["ear"], name="goal"),
    "face's material": lambda: put(bpy.data.meshes["Badge"].polygons[0], material_index=1),
    "texture's wrapping": lambda: put(bpy.data.materials["Skin"].node_tree.nodes["Image Texture"], extension="EXTEND"),
    "UV": lambda: put(body().data.uv_layers[0].data[0], uv=(0.3, 0.6)),
    "smooth shading": lambda: body().data.polygons.foreach_set("use_smooth", [True] * len(body().data.polygons)),
    "custom normals": lambda: set_normals((0, 1, 0)),
    "vertex colour": lambda: put(bpy.data.meshes["Gem"].color_attributes[0].data[0], color=(1, 0, 0, 1)),
    "shape key": lambda: put(body().data.shape_keys.key_blocks["Smile"].data[1], co=(0.4, 0, 0)),
    "shape key's value": lambda: put(body().data.shape_keys.key_blocks["Smile"], value=0.5),
    "modifier": lambda: put(mirror(), use_axis=(True, False, True)),
    "modifier's flipped UVs": lambda: put(mirror(), use_mirror_u=True),
    "flat curve": lambda: put(bpy.data.curves["Ring"], dimensions="2D"),
    "material": lambda: put(bpy.data.materials["Skin"], use_backface_culling=True),
    "material's extras": lambda: bpy.data.materials["Gem"].__setitem__("sound", "wood"),
    "node value": lambda: put(shader("Skin").inputs["Roughness"], default_value=0.9),
    "packed image": repaint_packed,
    "texture file": lambda: write_texture((0, 1, 1)),
    "library": lambda: write_library(2),
    "playhead": lambda: bpy.context.scene.frame_set(5),
    "selection": select_everything,
    "active action": lambda: activate("Wave"),
    "Edit Mode on the mesh": lambda: enter("EDIT", body()),
    "Edit Mode on the rig": lambda: enter("EDIT", rig()),
    "Rest Position": lambda: put(rig().data, pose_position="REST"),
    "hidden rig": lambda: rig().hide_set(True),
}


def save_version(folder):
    save("hero.blend", relative_remap=False)
    shutil.copytree(".", folder, ignore=shutil.ignore_patterns("*.blend1"))


def write_versions(sequences):
    """Saves `base`, and for each sequence the character after each of its edits, as `<sequence>-<step>`."""
    root = os.getcwd()
    os.mkdir("work")
    os.chdir("work")
    new_file()
    write_texture((1, 0, 0))
    write_library(1)
    make_rig()
    make_actions()
    make_model()
    save_version(os.path.join(root, "base"))
    for index, names in enumerate(sequences):
        shutil.copytree(os.path.join(root, "base"), ".", dirs_exist_ok=True)
        load("hero.blend")
        for step, name in enumerate(names):
            rig().hide_set(False)
            enter("OBJECT", rig())
            EDITS[name]()
            save_version(os.path.join(root, f"{index}-{step}"))
