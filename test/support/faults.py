"""Edits to the brawler's actions, of a known size. Distances are metres on Blender's axes at rest."""

import math

import bpy
from kit import assign, curves
from mathutils import Vector


def rig():
    return next(item for item in bpy.data.objects if item.type == "ARMATURE")


def frames_of(clip):
    keyed = [key.co.x for curve in curves(bpy.data.actions[clip]) for key in curve.keyframe_points]
    return range(round(min(keyed)), round(max(keyed)) + 1)


def between(keys):
    """Straight lines through {frame: amount}, level beyond the ends."""

    def amount(frame):
        before = max((at for at in keys if at <= frame), default=min(keys))
        after = min((at for at in keys if at >= frame), default=max(keys))
        share = (frame - before) / (after - before) if after > before else 0
        return keys[before] + (keys[after] - keys[before]) * share

    return amount


def rekey(clip, bone, prop, change):
    """Keys every frame with `change(value, frame)`."""
    action, holder = bpy.data.actions[clip], rig().pose.bones[bone]
    path = holder.path_from_id(prop)
    own = {curve.array_index: curve for curve in curves(action) if curve.data_path == path}
    values = {at: Vector([own[axis].evaluate(at) if own else 0 for axis in range(3)]) for at in frames_of(clip)}
    assign(rig(), action)
    for frame, value in values.items():
        setattr(holder, prop, change(value, frame))
        holder.keyframe_insert(prop, frame=frame)
    setattr(holder, prop, (0, 0, 0))


def along(axis, amount):
    amount = between(amount) if isinstance(amount, dict) else amount
    return lambda frame: Vector([amount(frame) if name == axis else 0 for name in "xyz"])


def move(clip, bone, axis, metres):
    """`metres` is {frame: distance}, or a function of the frame. The pivot carries the whole body."""
    to_bone = rig().data.bones[bone].matrix_local.to_3x3().inverted()
    rekey(clip, bone, "location", lambda value, frame: value + to_bone @ along(axis, metres)(frame))


def turn(clip, bone, axis, degrees):
    rekey(clip, bone, "rotation_euler", lambda value, frame: value + along(axis, degrees)(frame) * math.pi / 180)


def posed(clip, frame):
    assign(rig(), bpy.data.actions[clip])
    bpy.context.scene.frame_set(frame)
    return rig().pose.bones


def where(clip, bone, frame):
    return posed(clip, frame)[bone].head.copy()


def extent(clip, axis):
    """The least and the greatest coordinate of the skeleton on frame 1."""
    ends = [getattr(end, axis) for bone in posed(clip, 1) if bone.bone.use_deform for end in (bone.head, bone.tail)]
    return min(ends), max(ends)


def place(clip, bone, axis, frame, metres, ease):
    """Moves the body so that the bone is at `metres` on the frame, easing in and out over `ease` frames."""
    by = metres - getattr(where(clip, bone, frame), axis)
    move(clip, "pivot", axis, {frame - ease: 0, frame: by, frame + ease: 0})


def hold(clip, other, frame=1):
    """Makes the clip one held pose of another, so that only what is planted moves it."""
    pose = {(curve.data_path, curve.array_index): curve.evaluate(frame) for curve in curves(bpy.data.actions[other])}
    for curve in curves(bpy.data.actions[clip]):
        for key in curve.keyframe_points:
            key.co.y = key.handle_left.y = key.handle_right.y = pose.get((curve.data_path, curve.array_index), 0)


def square(clip):
    """Makes the clip the held rest pose, which faces exactly -Y and stands on the origin."""
    for curve in curves(bpy.data.actions[clip]):
        rest = 1 if curve.data_path.endswith("quaternion") and curve.array_index == 0 else 0
        for key in curve.keyframe_points:
            key.co.y = key.handle_left.y = key.handle_right.y = rest


def reach_out(clip, bone, width):
    """Moves a bone along X until the first pose is that wide."""
    left, _ = extent(clip, "x")
    moved = posed(clip, 1)[bone]
    by = Vector((left + width - max(moved.head.x, moved.tail.x), 0, 0))
    offset = moved.matrix.to_3x3().inverted() @ by
    rekey(clip, bone, "location", lambda value, _: value + offset)


def retime(clip, frame_for):
    for curve in curves(bpy.data.actions[clip]):
        for key in curve.keyframe_points:
            for point in (key.co, key.handle_left, key.handle_right):
                point.x = frame_for(point.x)


def set_length(clip, frames):
    """Scales the keys about frame 1."""
    last = frames_of(clip)[-1]
    retime(clip, lambda frame: 1 + (frame - 1) * (frames - 1) / (last - 1))


def end_on(clip, frame):
    action = bpy.data.actions[clip]
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, frame


def add_key(clip, bone, frame):
    assign(rig(), bpy.data.actions[clip])
    rig().pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)


def keep_only(clips, frames_later):
    """Also moves the keys, so that Blender's frame numbers are not the game's."""
    assign(rig(), None)
    for action in list(bpy.data.actions):
        if action.name not in clips:
            bpy.data.actions.remove(action)
            continue
        retime(action.name, lambda frame: frame + frames_later)
        for marker in action.pose_markers:
            marker.frame += frames_later
        if action.use_frame_range:
            action.frame_end += frames_later
            action.frame_start += frames_later


def rename_bones(names):
    """Blender mends the paths of the active action only."""
    assign(rig(), None)
    for old, new in names.items():
        rig().data.bones[old].name = new
        for curve in (curve for action in bpy.data.actions for curve in curves(action)):
            curve.data_path = curve.data_path.replace(f'["{old}"]', f'["{new}"]')


def mirror(clip, other):
    """Makes the clip start on the other's first pose with left and right swapped, facing backward."""
    pose = {(curve.data_path, curve.array_index): curve.evaluate(1) for curve in curves(bpy.data.actions[other])}
    for curve in curves(bpy.data.actions[clip]):
        path, axis = curve.data_path, curve.array_index
        if '"root"' in path:
            continue
        twin = path.replace('.L"', '.R"') if '.L"' in path else path.replace('.R"', '.L"')
        flipped = {"location": (0,), "rotation_euler": (1, 2), "rotation_quaternion": (2, 3)}[path.rpartition(".")[2]]
        key = curve.keyframe_points[0]
        key.co.y = key.handle_left.y = key.handle_right.y = pose[twin, axis] * (-1 if axis in flipped else 1)
