"""Draws the boxes that character.yaml defines, on the pose in the viewport. Blender draws the empties itself."""

import itertools
import math
from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from .board import Record
from .subject import Subject, find_subject

# The preview has the same colours.
COLOURS = {"hitboxes": (1, 0.13, 0.22, 1), "hurtboxes": (0.13, 0.76, 1, 1)}
HALF_TURN = [(math.cos(step * math.pi / 16), math.sin(step * math.pi / 16)) for step in range(17)]

_handlers: list[Any] = []


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")


def _draw() -> None:
    context: Any = bpy.context
    subject = find_subject(context) if context.space_data.overlay.show_overlays else None
    for role, colour in COLOURS.items():
        if subject and getattr(context.window_manager.clipwright, role) and (points := lines(context, subject, role)):
            shader = gpu.shader.from_builtin("UNIFORM_COLOR")
            shader.bind()
            shader.uniform_float("color", colour)
            batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)


def lines(context: Any, subject: Subject, role: str) -> list[Any]:
    """Pairs of points in the world, for the boxes of the current frame."""
    points: list[Any] = []
    for box in subject.boxes(context.scene.frame_current, role):
        balls = [ball for end in box.get("ends", ()) if (ball := _ball(context, subject.armature, end))]
        if len(balls) == 2:
            (start, radius), (end, _) = balls
            points += _capsule(start, end, radius)
    return points


def _ball(context: Any, armature: Any, end: Record) -> tuple[Any, float] | None:
    """The centre and the radius. None if its bone or object is not in this scene."""
    bone = armature.pose.bones.get(end["on"]) if getattr(armature, "pose", None) else None
    holder = armature if bone else context.scene.objects.get(end["on"])
    if holder is None:
        return None
    matrix = holder.matrix_world @ bone.matrix if bone else holder.matrix_world
    return matrix @ Vector(end["offset"]), end["radius"] * holder.matrix_world.col[0].xyz.length


def _capsule(start: Any, end: Any, radius: float) -> list[Any]:
    """Two outlines along it, and a ring round each end."""
    along = (end - start).normalized() if end != start else Vector((0, 0, 1))
    across = along.orthogonal().normalized()
    up = along.cross(across)

    def arc(centre: Any, first: Any, second: Any) -> list[Any]:
        return [centre + (first * cosine + second * sine) * radius for cosine, sine in HALF_TURN]

    loops = [arc(end, side, along) + arc(start, -side, -along) for side in (across, up)]
    loops += [arc(centre, across, up) + arc(centre, -across, -up) for centre in (start, end)]
    return [point for loop in loops for pair in itertools.pairwise([*loop, loop[0]]) for point in pair]
