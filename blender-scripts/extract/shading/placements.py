"""Turns the way in which Blender places an image into glTF's offset, rotation and scale."""

import math

from mathutils import Matrix

from .expressions import Evaluation, Expression, ImageRead, Reader

# Blender measures V up from the bottom of a picture, and glTF down from its top.
FLIP_V = Matrix(((1, 0, 0), (0, -1, 1), (0, 0, 1)))
LEAST_SHEAR = 1e-4


def placement_matrix(placement: Expression, read: Reader = lambda struct: struct) -> Matrix:
    origin, along_u, along_v = (Evaluation(read, point)(placement) for point in ((0, 0), (1, 0), (0, 1)))
    return Matrix([*zip((along_u - origin)[:2], (along_v - origin)[:2], origin[:2], strict=True), (0, 0, 1)])


def is_sheared(placement: Expression) -> bool:
    matrix = placement_matrix(placement)
    return abs(matrix.col[0].dot(matrix.col[1])) > LEAST_SHEAR


def are_placed_alike(a: ImageRead, b: ImageRead) -> bool:
    if (a.uv_map, a.node.extension) != (b.uv_map, b.node.extension):
        return False
    if a.placement.channels or b.placement.channels:
        return a.placement is b.placement
    return placement_matrix(a.placement) == placement_matrix(b.placement)


def texture_transform(matrix: Matrix) -> dict[str, list[float]]:
    (a, b, x), (c, d, y), _ = FLIP_V @ matrix @ FLIP_V
    # Without this, a scale that passes through zero would become a half turn.
    angle = math.atan2(-c, a) if c else 0.0
    cosine, sine = math.cos(angle), math.sin(angle)
    return {"offset": [x, y], "rotation": [angle], "scale": [a * cosine - c * sine, b * sine + d * cosine]}
