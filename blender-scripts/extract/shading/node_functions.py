"""What the common nodes compute, so that a keyed value can be followed through them on every frame.

A node that is not here is left to Cycles, which bakes it. A key that passes through such a node is reported as lost.
"""

import colorsys
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler

from .expressions import ONE, Expression, Vector, clamped, formula, mixed, product

LUMINANCE = (0.2126, 0.7152, 0.0722)
SEPARATING = ("SEPXYZ", "SEPRGB", "SEPARATE_COLOR")
COMBINING = ("COMBXYZ", "COMBRGB", "COMBINE_COLOR")

# By the names that both Math and Vector Math give them.
MATH: dict[str, Callable[..., Any]] = {
    "POWER": np.power,
    "SQRT": np.sqrt,
    "ABSOLUTE": np.abs,
    "SIGN": np.sign,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "COMPARE": lambda a, b, within: np.abs(a - b) <= np.maximum(within, 1e-5),
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "FRACT": lambda a: a % 1,
    "FRACTION": lambda a: a % 1,
    "MODULO": np.fmod,
    "FLOORED_MODULO": np.mod,
    "SNAP": lambda a, step: np.floor(a / step) * step,
    "WRAP": lambda a, high, low: low + np.nan_to_num((a - low) % (high - low)),
    "PINGPONG": lambda a, size: np.abs((a - size) % (2 * size) - size),
    "SINE": np.sin,
    "COSINE": np.cos,
    "RADIANS": np.radians,
}
# What each blend mode makes of the lower colour, the upper colour and the factor.
BLENDS: dict[str, Callable[[Expression, Expression, Expression], Expression]] = {
    "MIX": mixed,
    "MULTIPLY": lambda a, b, share: product(a, mixed(ONE, b, share)),
    "ADD": lambda a, b, share: formula("ADD", a, product(b, share)),
    "SUBTRACT": lambda a, b, share: formula("SUBTRACT", a, product(b, share)),
}


def as_formula(node: Any, inputs: list[Expression]) -> Expression | None:
    """Arithmetic is spelled out, so that a factor can be told from the texture that it multiplies."""
    result = None
    if node.type in ("MIX", "MIX_RGB"):
        is_color = getattr(node, "data_type", "RGBA") == "RGBA"
        if blend := BLENDS.get(node.blend_type if is_color else "MIX"):
            share, a, b = inputs
            result = blend(a, b, clamped(share) if getattr(node, "clamp_factor", True) else share)
            result = clamped(result) if is_color and getattr(node, "clamp_result", False) else result
    elif node.type == "INVERT":
        result = mixed(inputs[1], formula("SUBTRACT", ONE, inputs[1]), inputs[0])
    elif node.type in ("MATH", "VECT_MATH"):
        if node.operation in ("ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "MINIMUM", "MAXIMUM", "DOT_PRODUCT"):
            result = formula(node.operation, *inputs)
        elif node.operation == "SCALE":
            result = product(*inputs)
        elif node.operation == "MULTIPLY_ADD":
            result = formula("ADD", product(*inputs[:2]), inputs[2])
    return clamped(result) if result and getattr(node, "use_clamp", False) else result


def function_of(output: Any) -> Callable[..., Any] | None:
    node = output.node
    is_rgb = getattr(node, "mode", "RGB") == "RGB"
    if node.type in ("MATH", "VECT_MATH") and node.operation in MATH:
        return _math
    if node.type in SEPARATING and is_rgb:
        index = list(node.outputs).index(output)
        return lambda _, value: value[index]
    if node.type in COMBINING and is_rgb:
        return lambda _, *parts: [part[0] for part in parts]
    if node.type == "VALTORGB":
        part = 3 if output.name == "Alpha" else slice(3)
        return lambda ramp, share: ramp.color_ramp.evaluate(share[0])[part]
    if node.type == "MAP_RANGE" and (node.data_type, node.interpolation_type) == ("FLOAT", "LINEAR"):
        return _map_range
    return FUNCTIONS.get(node.type)


def _math(node: Any, *values: Vector) -> Vector:
    result = MATH[node.operation](*values).astype(np.float64)
    return result.clip(0, 1) if getattr(node, "use_clamp", False) else result


def _map_range(node: Any, value: Vector, low: Vector, high: Vector, start: Vector, end: Vector) -> Vector:
    share = np.nan_to_num((value - low) / (high - low), posinf=0, neginf=0)
    return start + (share.clip(0, 1) if node.clamp else share) * (end - start)


def _clamp(node: Any, value: Vector, low: Vector, high: Vector) -> Vector:
    return value.clip(*(np.sort([low, high], axis=0) if node.clamp_type == "RANGE" else (low, high)))


def _mapping(node: Any, point: Vector, *settings: Vector) -> Vector:
    # Only the types Point and Texture have a location.
    location, angles, scale = (np.zeros(3), *settings)[-3:]
    turn = np.array(Euler(angles).to_matrix())
    if node.vector_type == "TEXTURE":
        return (turn.T * (point - location)).sum(axis=1) / scale
    if node.vector_type == "NORMAL":
        turned = (turn * (point / scale)).sum(axis=1)
        return turned / np.sqrt((turned**2).sum())
    return (turn * (point * scale)).sum(axis=1) + location


def _hue_saturation(_: Any, hue: Vector, saturation: Vector, value: Vector, share: Vector, color: Vector) -> Vector:
    h, s, v = colorsys.rgb_to_hsv(*color)
    changed = colorsys.hsv_to_rgb((h + hue[0] + 0.5) % 1, min(max(s * saturation[0], 0), 1), v * value[0])
    return np.maximum(color + (np.array(changed) - color) * share, 0)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "CLAMP": _clamp,
    "MAPPING": _mapping,
    "HUE_SAT": _hue_saturation,
    "GAMMA": lambda _, color, gamma: np.where(color > 0, color**gamma, color),
    "BRIGHTCONTRAST": lambda _, color, bright, contrast: np.maximum((1 + contrast) * color + bright - contrast / 2, 0),
    "RGBTOBW": lambda _, color: (color * LUMINANCE).sum(),
}
