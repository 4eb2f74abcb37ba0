"""Collects rounded shapes into one skinned, textured mesh."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Euler, Matrix, Vector

from .palette import Palette, make_material, swatch_uv
from .pose import Triple

Weights = dict[str, float]
# One bone, or weights by position.
Skin = str | Callable[[Any], Weights]

# Profiles for tubes.
BAND = ((0, 0.9), (0.15, 1), (0.85, 1), (1, 0.9))
SPIKE = ((0, 0.7), (0.2, 1), (0.5, 0.8), (0.8, 0.38), (1, 0))
RIBBON = ((0, 0.4), (0.3, 0.75), (0.7, 1), (0.9, 0.7), (1, 0))


def sized(profile: tuple[tuple[float, float], ...], radius: float) -> list[tuple[float, float]]:
    return [(share, size * radius) for share, size in profile]


def chain(direction: Any, bones: Sequence[str], joints: Sequence[Any], blend: float) -> Skin:
    """Hands a vertex from each bone to the next, over `blend` metres either side of the joint between them."""
    axis = Vector(direction).normalized()

    def weigh(point: Any) -> Weights:
        weights: Weights = {}
        left = 1.0
        for bone, joint in zip(bones, joints, strict=False):
            past = min(max((point - Vector(joint)).dot(axis) / (2 * blend) + 0.5, 0), 1)
            passed = left * past * past * (3 - 2 * past)
            weights[bone], left = left - passed, passed
        weights[bones[-1]] = left
        return weights

    return weigh


class Model:
    """A shape skinned to a `.L` bone, or added with `pair=True`, is added on both sides."""

    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        self.points: list[Any] = []
        self.weights: list[Weights] = []
        self.uvs: list[tuple[float, float]] = []
        self.faces: list[list[int]] = []

    def ball(
        self,
        colour: str,
        skin: Skin,
        centre: Any,
        radii: Triple,
        tilt: Triple = (0, 0, 0),
        sides: int = 12,
        pair: bool = False,
    ) -> None:
        angles = [math.pi * step / (sides * 3 // 4) for step in range(sides * 3 // 4 + 1)]
        profile = [(-math.cos(angle) * radii[2], math.sin(angle)) for angle in angles]
        turn = Euler([math.radians(angle) for angle in tilt]).to_matrix()
        self._revolve(colour, skin, Vector(centre), turn @ Matrix.Diagonal((*radii[:2], 1)), profile, sides, pair)

    def tube(
        self,
        colour: str,
        skin: Skin,
        start: Any,
        end: Any,
        profile: Sequence[tuple[float, float]],
        squash: tuple[float, float] = (1, 1),
        sides: int = 12,
        pair: bool = False,
    ) -> None:
        """`profile` is (share of the way from start to end, radius). `squash` scales across and front to back."""
        along = Vector(end) - Vector(start)
        turn = Vector((0, 0, 1)).rotation_difference(along).to_matrix()
        closed = list(profile)
        if closed[0][1]:
            closed.insert(0, (closed[0][0], 0))
        if closed[-1][1]:
            closed.append((closed[-1][0], 0))
        self._revolve(colour, skin, Vector(start), turn @ Matrix.Diagonal((*squash, along.length)), closed, sides, pair)

    def _revolve(
        self,
        colour: str,
        skin: Skin,
        origin: Any,
        axes: Any,
        profile: Sequence[tuple[float, float]],
        sides: int,
        pair: bool,
    ) -> None:
        """Spins (height, radius) points about Z. The first and the last become single vertices."""
        first_point, first_face = len(self.points), len(self.faces)
        rings: list[list[int]] = []
        for row, (height, radius) in enumerate(profile):
            count = 1 if row in (0, len(profile) - 1) else sides
            rings.append([len(self.points) + step % count for step in range(sides + 1)])
            for step in range(count):
                x, y = math.cos(math.tau * step / sides), math.sin(math.tau * step / sides)
                point = origin + axes @ Vector((x * radius, y * radius, height))
                self.points.append(point)
                self.weights.append({skin: 1} if isinstance(skin, str) else skin(point))
                self.uvs.append(swatch_uv(self.palette, colour, (x + 1) / 2, row / (len(profile) - 1)))
        for low, high in pairwise(rings):
            for step in range(sides):
                self.faces.append(list(dict.fromkeys((low[step], low[step + 1], high[step + 1], high[step]))))
        if pair or any(bone.endswith(".L") for bone in self.weights[-1]):
            self._mirror(first_point, first_face)

    def _mirror(self, first_point: int, first_face: int) -> None:
        count = len(self.points) - first_point
        self.points += [Vector((-point.x, point.y, point.z)) for point in self.points[first_point:]]
        self.uvs += self.uvs[first_point:]
        for weights in self.weights[first_point:]:
            self.weights.append({bone.replace(".L", ".R"): weight for bone, weight in weights.items()})
        self.faces += [[index + count for index in reversed(face)] for face in self.faces[first_face:]]

    def to_object(self, name: str, material: Any) -> Any:
        """Makes a rigid mesh."""
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self.points, [], self.faces)
        mesh.polygons.foreach_set("use_smooth", [True] * len(self.faces))
        uvs = mesh.uv_layers.new(name="UVMap")
        uvs.data.foreach_set("uv", [part for loop in mesh.loops for part in self.uvs[loop.vertex_index]])
        mesh.materials.append(material)

        body = bpy.data.objects.new(name, mesh)
        bpy.context.scene.collection.objects.link(body)
        return body

    def finish(self, name: str, rig: Any) -> Any:
        body = self.to_object(name, make_material(name, self.palette))
        body.parent = rig
        body.modifiers.new("Armature", "ARMATURE").object = rig
        groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in rig.data.bones if bone.use_deform}
        for index, weights in enumerate(self.weights):
            # Exporters drop tiny weights; dropping them here keeps Blender's skin the same as the game's.
            kept = {bone: weight for bone, weight in weights.items() if weight > 0.01}
            for bone, weight in kept.items():
                groups[bone].add([index], weight / sum(kept.values()), "REPLACE")
        return body
