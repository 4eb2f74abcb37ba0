"""Turns a Pose into values for the rig's controls."""

import math
from typing import Any

from mathutils import Euler, Matrix, Quaternion, Vector

from .pose import Foot, Pose, Triple
from .rig import POLE_DISTANCE, SIDES, Build, on_side

# (bone, property) to the property's components.
Controls = dict[tuple[str, str], tuple[float, ...]]

TOE_OUT_DEGREES = 8
# Share of a leg's length. A knee snaps as it locks straight, so feet stay short of that.
LEG_REACH = 0.975
# An arm swings to its target from this direction, taking this elbow direction along. The one target
# that has no answer is then behind the back, where no pose puts a hand.
ARM_AIM = Vector((0.7, -0.7, -0.2)).normalized()
ARM_ELBOW = Vector((0.2, 0.46, -0.91)).normalized()


def solve(rig: Any, build: Build, pose: Pose) -> Controls:
    pelvis, torso = _rotation(pose.pelvis), _rotation(pose.torso)
    chest = pelvis @ torso
    # The spine and the neck each share their bend between two bones.
    half_torso = Quaternion().slerp(torso, 0.5)
    half_nod = Quaternion().slerp(chest.inverted() @ _rotation(pose.head), 0.5)
    hips = _offset(pose.hips) * build.pose_scale
    offsets = {"pivot": _offset(pose.move) * build.pose_scale, "hips": hips}
    rotations = {"hips": pelvis, "spine": half_torso, "chest": half_torso, "neck": half_nod, "head": half_nod}

    for (side, sign), hand, foot in zip(SIDES, (pose.hand_l, pose.hand_r), (pose.foot_l, pose.foot_r), strict=True):
        target = chest.inverted() @ on_side(_offset(hand), sign)
        for bone, turn in _left_arm(build, on_side(target, sign)).items():
            rotations[f"{bone}.{side}"] = Quaternion((turn.w, turn.x, turn.y * sign, turn.z * sign))

        waist = Vector((0, 0, build.spine[0]))
        hip = waist + hips + pelvis @ (on_side(build.hip, sign) - waist)
        for bone, position in _leg(build, hip, foot, sign).items():
            offsets[f"{bone}.{side}"] = position - rig.data.bones[f"{bone}.{side}"].head_local
        rotations[f"foot_ik.{side}"] = _rotation((foot[3], 0, TOE_OUT_DEGREES * sign))

    controls: Controls = {
        ("root", ".rotation_euler"): (0, 0, math.radians(pose.turn)),
        ("pivot", ".rotation_euler"): tuple(math.radians(angle) for angle in pose.spin),
    }
    if build.grab:
        offsets["grab"] = _offset(pose.grab)
    if build.travels:
        offsets["root"] = _offset(pose.travel)
    if build.gear:
        for side, rest, wanted in (("L", build.gear.shield, pose.shield), ("R", build.gear.blade, pose.blade)):
            arm = chest @ rotations[f"shoulder.{side}"] @ rotations[f"upper_arm.{side}"] @ rotations[f"forearm.{side}"]
            wrist = Vector(rest).rotation_difference(arm.inverted() @ _offset(wanted))
            rotations[f"hand.{side}"] = Quaternion().slerp(wrist, min(max(pose.aim, 0), 1))
    if build.leaf:
        rotations["leaf"] = _rotation((pose.leaf, 0, 0))
    if "blink" in rig.pose.bones["head"]:
        controls["head", '["blink"]'] = (pose.blink,)

    # So far everything is in the armature's axes; Blender keys a bone in its own.
    for bone, offset in offsets.items():
        controls[bone, ".location"] = tuple(_rest(rig, bone).inverted() @ offset)
    for bone, turn in rotations.items():
        controls[bone, ".rotation_quaternion"] = tuple(_rest(rig, bone).inverted() @ turn @ _rest(rig, bone))
    return controls


def _rest(rig: Any, bone: str) -> Any:
    return rig.data.bones[bone].matrix_local.to_quaternion()


def _offset(offset: Triple) -> Any:
    return Vector((offset[0], -offset[1], offset[2]))


def _rotation(degrees: Triple) -> Any:
    return Euler([math.radians(angle) for angle in degrees]).to_quaternion()


def _axes(along: Any, elbow: Any) -> Any:
    return Matrix((along, elbow, along.cross(elbow))).transposed().to_quaternion()


def _left_arm(build: Build, target: Any) -> dict[str, Any]:
    """FK rotations that put the wrist on `target`, given in the chest's axes and in arm lengths."""
    aim = target.normalized()
    elbow = ARM_AIM.rotation_difference(aim) @ ARM_ELBOW
    elbow = (elbow - elbow.project(aim)).normalized()
    # Both bones are the same length, so each leaves the straight line by the same angle.
    bend = math.acos(min(target.length, 0.995))
    upper = _axes(aim * math.cos(bend) + elbow * math.sin(bend), elbow * math.cos(bend) - aim * math.sin(bend))
    along, back = (Vector(build.wrist) - Vector(build.shoulder)).normalized(), Vector((0, 1, 0))
    shrug = Quaternion(back, -0.3 * max(target.z, 0))
    return {
        "shoulder": shrug,
        "upper_arm": shrug.inverted() @ upper @ _axes(along, back).inverted(),
        "forearm": Quaternion(along.cross(back), -2 * bend),
    }


def _leg(build: Build, hip: Any, foot: Foot, sign: int) -> dict[str, Any]:
    """Where the foot control and the pole go."""
    ankle = on_side(_offset(foot[:3]), sign) * build.pose_scale + Vector((0, 0, build.ankle[2]))
    reach = (Vector(build.hip) - Vector(build.ankle)).length * LEG_REACH
    along = (ankle - hip).normalized()
    ankle = hip + along * min((ankle - hip).length, reach)
    hinge = _rotation((0, 0, TOE_OUT_DEGREES * sign)) @ Vector((1, 0, 0))
    return {"foot_ik": ankle, "knee_pole": hip.lerp(ankle, 0.5) + along.cross(hinge).normalized() * POLE_DISTANCE}
