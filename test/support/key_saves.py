"""Plays an artist who edits one file and saves again and again, for `test/slow/key-saves.test.ts`."""

import random

import bpy
from kit import (
    THREE_BONES,
    add_action,
    add_driver,
    add_shape_key,
    add_track,
    assign,
    curves,
    load,
    new_character,
    save,
    save_library,
    slide,
    use_library,
)

BONES = [*THREE_BONES, ("tail", "root", (0, 0, 1), (0, 1, 1)), ("ear", "hand", (0, 0, 3), (0, 1, 3))]
CLIPS = ("Walk", "Run", "Jump")


def make_scene(linked):
    rig, body = new_character(bones=BONES)
    bones = rig.pose.bones
    bones["arm"]["follow"] = 0.0
    follow = bones["hand"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget = rig, "root"
    add_driver(follow, "influence", "x", rig)
    rig.animation_data.drivers[0].driver.variables[0].targets[0].data_path = 'pose.bones["arm"]["follow"]'
    add_shape_key(body, "Bulge", (0, 0.1, 0))
    add_driver(body.data.shape_keys.key_blocks["Bulge"], "value", "x", rig)
    if linked:
        save_library("_rig.blend")
        rig = use_library("_rig.blend")

    twitch = rig.pose.bones["ear"].constraints.new("ACTION")
    twitch.action = slide(rig, "Twitch", path="ear:location")
    if hasattr(twitch, "action_slot"):
        twitch.action_slot = twitch.action.slots[0]
    twitch.target, twitch.subtarget, twitch.target_space = rig, "arm", "LOCAL"
    twitch.frame_start, twitch.frame_end, twitch.max = 1, 11, 1
    # This is the first action that keys the object, so the rest state takes the object's place from it.
    slide(rig, "Advance", path="location")
    for name in CLIPS:
        keys = {
            "arm:location": {1: (0, 0, 0), 6: (0.5, 0.2, 0), 12: (1, 0, 0)},
            "root:rotation_quaternion": {1: (1, 0, 0, 0), 12: (0.9, 0.3, 0, 0)},
            'arm:["follow"]': {1: 0.0, 12: 1.0},
        }
        action = add_action(rig, name, keys | ({"location": {1: (0, 0, 0), 12: (0, 2, 0)}} if name == "Walk" else {}))
        add_track(rig, name, action)
    assign(rig, bpy.data.actions["Walk"])
    curves(bpy.data.actions["Run"])[0].modifiers.new("CYCLES")


class Artist:
    """Each method that starts with `quick_` must not cause the file to be opened again. Each `slow_` one must."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    @property
    def rig(self):
        return bpy.data.objects["Rig", None]

    def curve(self):
        return self.random.choice(curves(bpy.data.actions[self.random.choice(CLIPS)])[:3])

    def quick_move_key(self):
        curve = self.curve()
        self.random.choice(curve.keyframe_points).co.y += self.random.uniform(0.1, 0.5)
        curve.update()

    def quick_add_keys(self):
        curve = self.curve()
        for _ in range(2):
            curve.keyframe_points.insert(self.random.uniform(2, 20), self.random.random())

    def quick_delete_key(self):
        every = (curve for name in CLIPS for curve in curves(bpy.data.actions[name]))
        keys = self.random.choice([curve for curve in every if len(curve.keyframe_points) > 2]).keyframe_points
        keys.remove(keys[1])

    def quick_retime(self):
        for curve in curves(bpy.data.actions[self.random.choice(CLIPS)]):
            for key in curve.keyframe_points:
                key.co.x *= 1.25
            curve.update()

    def quick_drag_handle(self):
        key = self.curve().keyframe_points[0]
        key.interpolation, key.handle_right_type = "BEZIER", "FREE"
        key.handle_right = (key.co.x + 2, self.random.uniform(1, 2))

    def quick_ease(self):
        first, second = self.curve().keyframe_points[:2]
        first.interpolation, first.easing = self.random.choice(["BACK", "ELASTIC"]), "EASE_IN_OUT"
        first.back, first.amplitude, first.period = (self.random.uniform(1, 3) for _ in range(3))
        second.interpolation = "CONSTANT"
        second.co.y += 0.3

    def quick_scrub(self):
        bpy.context.scene.frame_set(self.random.randint(2, 11), subframe=self.random.random())

    def quick_pose_keyed_bone(self):
        self.rig.pose.bones["arm"].location = (self.random.random(), -0.0, -0.0)

    def quick_select(self):
        bone = self.random.choice(self.rig.pose.bones)
        holder = bone if hasattr(bone, "select") else bone.bone
        holder.select = not holder.select
        curve = self.curve()
        curve.select = curve.keyframe_points[0].select_control_point = not curve.select

    def slow_pose_unkeyed_bone(self):
        self.rig.pose.bones["tail"].location.x += 0.25

    def slow_edit_constraint_action(self):
        curves(bpy.data.actions["Twitch"])[0].keyframe_points[1].co.y += 0.5

    def slow_edit_resting_place(self):
        curves(bpy.data.actions["Advance"])[0].keyframe_points[0].co.y += 0.5

    def slow_mute_curve(self):
        curve = curves(bpy.data.actions["Walk"])[4]
        curve.mute = not curve.mute

    def slow_change_extrapolation(self):
        curve = self.curve()
        curve.extrapolation = "LINEAR" if curve.extrapolation == "CONSTANT" else "CONSTANT"

    def slow_key_new_channel(self):
        self.rig.pose.bones["hand"].keyframe_insert("scale", frame=3)

    def slow_change_rate(self):
        bpy.context.scene.render.fps += 1


def work(seed, linked, compress):
    """Saves `_0.blend`, then one more file after each edit. Returns the edits' names."""
    make_scene(linked)
    save("_0.blend")
    bpy.ops.file.make_paths_relative()
    save("_0.blend", compress=compress)
    load("_0.blend")
    artist = Artist(seed)
    edits = sorted(name for name in dir(Artist) if name.startswith(("quick_", "slow_")))
    edits += [name for name in edits if name.startswith("quick_")]
    artist.random.shuffle(edits)
    # After a reload, every block has another address.
    edits = ["reload", *edits[:12], "reload", *edits[12:]]
    for index, name in enumerate(edits, 1):
        if name == "reload":
            load(bpy.data.filepath)
            artist.quick_scrub()
        else:
            getattr(artist, name)()
        bpy.context.view_layer.update()
        save(f"_{index}.blend", compress=compress)
    return edits
