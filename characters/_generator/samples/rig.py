"""The armature: an FK spine and arms, and IK legs."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Vector

from .pose import Triple

SIDES = (("L", 1), ("R", -1))
POLE_DISTANCE = 0.6  # metres in front of the knee


@dataclass(frozen=True)
class Gear:
    """A sword in the right hand and a shield in the left, at rest and in Blender's axes."""

    grip: Triple  # the middle of the left fist
    blade: Triple  # the way that it points
    shield: Triple  # the way that it faces
    sockets: dict[str, tuple[str, Triple]]  # a bone's name, to its parent and its position


@dataclass(frozen=True)
class Build:
    """Joint positions in metres, in Blender's axes. Limbs are the left ones."""

    spine: tuple[float, ...]  # heights of hips, spine, chest, neck, head and crown
    centre: float  # height that somersaults turn about
    shoulder: Triple
    wrist: Triple
    hip: Triple
    ankle: Triple
    toe: Triple
    pose_scale: float = 1  # for the offsets in a Pose, which are written for the brawler's legs
    grab: Triple | None = None
    leaf: Triple | None = None  # tip of a bone that grows from the crown
    gear: Gear | None = None
    travels: bool = False  # whether clips move the root


def on_side(point: Any, sign: int) -> Any:
    return Vector((point[0] * sign, point[1], point[2]))


def make_rig(name: str, build: Build) -> Any:
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    rig.data.display_type = "STICK"
    rig.show_in_front = True

    bpy.ops.object.mode_set(mode="EDIT")
    _add_trunk(rig, build)
    for side, sign in SIDES:
        _add_arm(rig, build, side, sign)
        _add_leg(rig, build, side, sign)
    if build.gear:
        _add_gear(rig, build.gear)
    bpy.ops.object.mode_set(mode="OBJECT")

    # Euler angles let two keys describe a whole turn.
    for bone in ("root", "pivot"):
        rig.pose.bones[bone].rotation_mode = "XYZ"
    for side, _ in SIDES:
        _constrain_leg(rig, side)
    return rig


def _add_bone(rig: Any, name: str, head: Any, tail: Any, parent: str | None, deform: bool = True) -> Any:
    bone = rig.data.edit_bones.new(name)
    bone.head, bone.tail, bone.use_deform = head, tail, deform
    if parent:
        bone.parent = rig.data.edit_bones[parent]
    return bone


def _add_control(rig: Any, name: str, head: Any, parent: str | None) -> None:
    # Pointing along +Y gives a bone the world's axes, so its curves read as they would on an object.
    _add_bone(rig, name, head, Vector(head) + Vector((0, 0.12, 0)), parent, deform=False)


def _add_trunk(rig: Any, build: Build) -> None:
    _add_control(rig, "root", (0, 0, 0), None)
    # Carries the hips and the leg controls together, so the feet need no keys of their own in a somersault.
    _add_control(rig, "pivot", (0, 0, build.centre), "root")
    parent = "pivot"
    for index, name in enumerate(("hips", "spine", "chest", "neck", "head")):
        _add_bone(rig, name, (0, 0, build.spine[index]), (0, 0, build.spine[index + 1]), parent)
        parent = name
    if build.grab:
        _add_control(rig, "grab", build.grab, "root")
    if build.leaf:
        _add_bone(rig, "leaf", (0, 0, build.spine[-1]), build.leaf, "head")


def _add_arm(rig: Any, build: Build, side: str, sign: int) -> None:
    shoulder, wrist = on_side(build.shoulder, sign), on_side(build.wrist, sign)
    elbow = shoulder.lerp(wrist, 0.5)
    _add_bone(rig, f"shoulder.{side}", (shoulder.x * 0.25, 0, shoulder.z), shoulder, "chest")
    _add_bone(rig, f"upper_arm.{side}", shoulder, elbow, f"shoulder.{side}")
    _add_bone(rig, f"forearm.{side}", elbow, wrist, f"upper_arm.{side}")
    _add_bone(rig, f"hand.{side}", wrist, wrist + (wrist - shoulder) * 0.3, f"forearm.{side}")


def _add_leg(rig: Any, build: Build, side: str, sign: int) -> None:
    hip, ankle, toe = (on_side(point, sign) for point in (build.hip, build.ankle, build.toe))
    # The solver needs a bend at rest to know which way a knee goes.
    knee = hip.lerp(ankle, 0.5) + Vector((0, -0.06 * (hip - ankle).length, 0))
    for name, head, tail, parent in (("thigh", hip, knee, "hips"), ("shin", knee, ankle, f"thigh.{side}")):
        bone = _add_bone(rig, f"{name}.{side}", head, tail, parent)
        bone.align_roll((0, 1, 0))  # X is the hinge
    rig.data.edit_bones[f"shin.{side}"].use_connect = True
    _add_bone(rig, f"foot.{side}", ankle, toe, f"shin.{side}")
    _add_bone(rig, f"foot_ik.{side}", ankle, toe, "pivot", deform=False)
    _add_control(rig, f"knee_pole.{side}", knee + Vector((0, -POLE_DISTANCE, 0)), "pivot")


def _add_gear(rig: Any, gear: Gear) -> None:
    for name, direction, (side, sign) in zip(("shield", "sword"), (gear.shield, gear.blade), SIDES, strict=True):
        grip = on_side(gear.grip, sign)
        _add_bone(rig, name, grip, grip + Vector(direction) * 0.15, f"hand.{side}")
    for name, (parent, position) in gear.sockets.items():
        _add_control(rig, name, position, parent)


def _constrain_leg(rig: Any, side: str) -> None:
    shin = rig.pose.bones[f"shin.{side}"]
    shin.lock_ik_y = shin.lock_ik_z = True
    ik = shin.constraints.new("IK")
    ik.target, ik.subtarget = rig, f"foot_ik.{side}"
    ik.pole_target, ik.pole_subtarget = rig, f"knee_pole.{side}"
    ik.pole_angle = -math.pi / 2
    ik.chain_count = 2
    ik.use_stretch = False
    follow = rig.pose.bones[f"foot.{side}"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget = rig, f"foot_ik.{side}"
