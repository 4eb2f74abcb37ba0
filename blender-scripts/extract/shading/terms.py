"""Splits one input of a surface into what glTF multiplies together: a factor, a texture and a vertex colour."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .expressions import (
    ONE,
    ColorLayer,
    Constant,
    Evaluation,
    Expression,
    Formula,
    ImageRead,
    NodeOutput,
    equals,
    product,
)
from .node_functions import SEPARATING
from .placements import is_sheared

# Nodes that branch and join can double the number of factors at each step.
DEEPEST_PRODUCT = 8
DEFAULT_CUTOFF = Constant(0.5)


class PlainImage(NamedTuple):
    """An image that glTF can take as it is. `channel` is None for the whole of the node's output."""

    read: ImageRead
    channel: int | None


@dataclass(frozen=True)
class Term:
    factor: Expression
    layer: ColorLayer | None = None
    # The rest of the input. It has to be baked, unless it is `image`.
    pattern: Expression | None = None
    image: PlainImage | None = None


def term_of(value: Expression, *, is_color: bool, takes_layer: bool = False, may_exceed_1: bool = False) -> Term:
    factors = list(_factors_of(value))
    factor = product(*(each for each in factors if each.is_uniform))
    rest = [each for each in factors if not each.is_uniform]
    wanted = "Color" if is_color else "Alpha"
    layers = (each for each in rest if isinstance(each, ColorLayer) and each.place.socket.name == wanted)
    layer = next(layers, None) if takes_layer else None
    if layer:
        rest.remove(layer)
    if not rest:
        return Term(factor, layer)
    if not may_exceed_1 and not factor.channels and Evaluation()(factor).max() > 1:
        return Term(ONE, layer, product(factor, *rest))
    return Term(factor, layer, product(*rest), _plain_image(rest[0], is_color) if len(rest) == 1 else None)


def _plain_image(value: Expression, is_color: bool) -> PlainImage | None:
    channel = None
    if not is_color and isinstance(value, Formula) and value.operation == "DOT_PRODUCT":
        weights = value.inputs[1]
        # A grey image is linked straight to an input that takes one number.
        if not (isinstance(weights, Constant) and weights.value.min() > 0 and abs(weights.value.sum() - 1) < 1e-6):
            return None
        value = value.inputs[0]
    elif not is_color and isinstance(value, NodeOutput) and value.node.type in SEPARATING:
        if getattr(value.node, "mode", "RGB") != "RGB":
            return None
        channel, value = list(value.node.outputs).index(value.place.socket), value.inputs[0]
    if not isinstance(value, ImageRead) or is_sheared(value.placement):
        return None
    # glTF takes every colour texture for sRGB, and every other for plain numbers.
    space = value.node.image.colorspace_settings
    is_alpha = value.place.socket.name == "Alpha"
    is_misread = (space.is_data or is_alpha) if is_color else (space.name == "sRGB" and not is_alpha)
    return None if is_misread else PlainImage(value, channel)


def without_cutoff(alpha: Expression) -> tuple[Expression, Expression | None]:
    """From Blender 4.2, an alpha that is clipped is made so by Math nodes. Returns what is clipped, and where."""
    operation = _math_operation(alpha)
    if operation in ("ROUND", "GREATER_THAN") and alpha.inputs[-1].is_uniform == (operation == "GREATER_THAN"):
        return alpha.inputs[0], (*alpha.inputs, DEFAULT_CUTOFF)[1]
    if isinstance(alpha, Formula) and alpha.operation == "SUBTRACT" and equals(alpha.inputs[0], 1):
        below = alpha.inputs[1]
        if _math_operation(below) == "LESS_THAN" and below.inputs[1].is_uniform:
            return below.inputs[0], below.inputs[1]
    return alpha, None


def _math_operation(value: Expression) -> str | None:
    return value.node.operation if isinstance(value, NodeOutput) and value.node.type == "MATH" else None


def _factors_of(value: Expression, depth: int = 0) -> Iterator[Expression]:
    is_product = isinstance(value, Formula) and value.operation == "MULTIPLY"
    if is_product and not value.is_uniform and depth < DEEPEST_PRODUCT:
        for each in value.inputs:
            yield from _factors_of(each, depth + 1)
    else:
        yield value
