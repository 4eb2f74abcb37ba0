"""What a material's nodes compute, as expressions. Every value is three numbers, so one number is held three times."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..animated import AnimatedChannel

Vector = NDArray[np.float64]
# Gives a struct as it is on the present frame.
Reader = Callable[[Any], Any]


class Place(NamedTuple):
    """A socket, and the group nodes that it is inside, from the outermost."""

    socket: Any
    groups: tuple[Any, ...] = ()


class Expression:
    def __init__(self, inputs: Iterable["Expression"] = (), channels: Iterable[AnimatedChannel] = ()) -> None:
        self.inputs = tuple(inputs)
        self.channels: frozenset[AnimatedChannel] = frozenset(channels).union(*(each.channels for each in self.inputs))
        # What makes the value differ across a surface.
        self.sources: frozenset[Expression] = frozenset().union(*(each.sources for each in self.inputs))
        self.is_computable: bool = all(each.is_computable for each in self.inputs)

    @property
    def is_uniform(self) -> bool:
        """Tells whether the value is the same all over a surface, and can be worked out without rendering."""
        return self.is_computable and not self.sources

    def compute(self, at: "Evaluation") -> Vector:
        raise NotImplementedError


class Evaluation:
    """Works out expressions on one frame, at one point of a UV map."""

    def __init__(self, read: Reader = lambda struct: struct, uv: tuple[float, float] = (0, 0)) -> None:
        self.read = read
        self.uv = uv
        self._known: dict[Expression, Vector] = {}

    def __call__(self, expression: Expression) -> Vector:
        if expression not in self._known:
            # Blender gives 0 for a division by zero, or the root of a negative number.
            with np.errstate(all="ignore"):
                self._known[expression] = np.nan_to_num(expression.compute(self), posinf=0, neginf=0)
        return self._known[expression]


def vector_of(value: Any) -> Vector:
    numbers = [*value, 0, 0][:3] if hasattr(value, "__len__") else [value] * 3
    return np.array(numbers, np.float64)


class Constant(Expression):
    def __init__(self, value: Any) -> None:
        super().__init__()
        self.value = vector_of(value)

    def compute(self, at: Evaluation) -> Vector:
        return self.value


class Setting(Expression):
    """A property that is keyed or driven."""

    def __init__(self, struct: Any, value_in: Callable[[Any], Any], channel: AnimatedChannel) -> None:
        super().__init__(channels=[channel])
        self._struct = struct
        self._value_in = value_in

    def compute(self, at: Evaluation) -> Vector:
        return vector_of(self._value_in(at.read(self._struct)))


# These are named as the Vector Math node names them, which is how they are baked.
OPERATIONS: dict[str, Callable[[Vector, Vector], Vector]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": np.divide,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "DOT_PRODUCT": lambda a, b: vector_of((a * b).sum()),
}


class Formula(Expression):
    def __init__(self, operation: str, a: Expression, b: Expression) -> None:
        super().__init__((a, b))
        self.operation = operation

    def compute(self, at: Evaluation) -> Vector:
        return OPERATIONS[self.operation](*map(at, self.inputs))


class NodeOutput(Expression):
    """An output of a node. `function` takes the node and its inputs' values. Without one, only a render knows it."""

    def __init__(
        self,
        place: Place,
        inputs: Iterable[Expression] = (),
        channels: Iterable[AnimatedChannel] = (),
        function: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__(inputs, channels)
        self.place = place
        self.node = place.socket.node
        self._function: Any = function
        self.is_computable &= function is not None

    def compute(self, at: Evaluation) -> Vector:
        return vector_of(self._function(at.read(self.node), *map(at, self.inputs)))


class MeshValue(NodeOutput):
    """A value that comes from the mesh, such as a position or a pattern that is laid out by positions."""

    def __init__(
        self, place: Place, inputs: Iterable[Expression] = (), channels: Iterable[AnimatedChannel] = ()
    ) -> None:
        super().__init__(place, inputs, channels)
        self.sources |= {self}


class ColorLayer(MeshValue):
    """The colour or the alpha of a colour attribute."""


class UvMap(Expression):
    """An empty name stands for the UV map that renders use."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.sources = frozenset({self})

    def compute(self, at: Evaluation) -> Vector:
        return vector_of(at.uv)


class ImageRead(NodeOutput):
    """An image that is placed by a UV map which is at most moved, turned and scaled."""

    def __init__(self, place: Place, placement: Expression, uv_map: str, channels: Iterable[AnimatedChannel]) -> None:
        super().__init__(place, [placement], channels)
        self.placement = placement
        self.uv_map = uv_map
        self.sources = frozenset({self})


ZERO, ONE = Constant(0), Constant(1)


def equals(expression: Expression, number: float) -> bool:
    return isinstance(expression, Constant) and bool((expression.value == number).all())


def folded(expression: Expression) -> Expression:
    return Constant(Evaluation()(expression)) if expression.is_uniform and not expression.channels else expression


def formula(operation: str, a: Expression, b: Expression) -> Expression:
    neutral = {"ADD": 0, "SUBTRACT": 0, "MULTIPLY": 1, "DIVIDE": 1}.get(operation)
    if neutral is not None and equals(b, neutral):
        return a
    if neutral is not None and operation in ("ADD", "MULTIPLY") and equals(a, neutral):
        return b
    if operation == "MULTIPLY" and (equals(a, 0) or equals(b, 0)):
        return ZERO
    if operation == "DIVIDE" and b.is_uniform and not a.is_uniform:
        return product(a, formula("DIVIDE", ONE, b))
    return folded(Formula(operation, a, b))


def product(*factors: Expression) -> Expression:
    return reduce(lambda a, b: formula("MULTIPLY", a, b), factors, ONE)


def clamped(value: Expression) -> Expression:
    return formula("MINIMUM", formula("MAXIMUM", value, ZERO), ONE)


def mixed(a: Expression, b: Expression, share: Expression) -> Expression:
    if a is b or (isinstance(a, Constant) and isinstance(b, Constant) and (a.value == b.value).all()):
        return a
    return formula("ADD", product(a, formula("SUBTRACT", ONE, share)), product(b, share))
