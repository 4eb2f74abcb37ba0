"""Knows the controls of a rig that Rigify has generated."""

import re
from typing import Any

from ..curves import Channel

MECHANISM = ("DEF-", "ORG-", "MCH-", "VIS_")
# These move several controls at once. They are left at rest, for the animator to adjust the whole with.
MASTER = re.compile(r"(hips|chest)(\.\d+)?|.*_(master|parent|pivot|spin_ik)\b.*")
# The value of each switch that chooses FK.
SWITCHES = {"IK_FK": 1.0, "FK_IK": 0.0}


def is_generated(armature: Any) -> bool:
    return "rig_id" in armature.data


def is_posed_control(bone: Any) -> bool:
    return not (bone.name.startswith(MECHANISM) or MASTER.fullmatch(bone.name) or bone.constraints)


def control_leaders(armature: Any, given: list[str]) -> dict[str, str]:
    """Returns the leaders of the controls whose heads are not where those of their deforming bones are."""
    twins = {bone.name: f"DEF-{bone.name.replace('_fk', '')}" for bone in armature.pose.bones if "_fk" in bone.name}
    named = {**twins, "torso": "DEF-spine"}
    return {control: leader for control, leader in named.items() if leader in given}


def switch_to_fk(armature: Any) -> dict[Channel, float]:
    """Returns the values that it has set."""
    switches = [(bone, name) for bone in armature.pose.bones for name in SWITCHES if name in bone]
    for bone, name in switches:
        bone[name] = SWITCHES[name]
    armature.update_tag()
    return {(f'{bone.path_from_id()}["{name}"]', 0): SWITCHES[name] for bone, name in switches}
