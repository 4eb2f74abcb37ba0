"""Describes the worker's typed records as plain data, in the form that `test/blender/protocol.test.ts` compares."""

import types
import typing

SCALARS = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null", typing.Any: "json"}


def shape_of(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if typing.is_typeddict(hint):
        return {"fields": {name: shape_of(field) for name, field in typing.get_type_hints(hint).items()}}
    if origin in (typing.Union, types.UnionType):
        return {"oneOf": [shape_of(argument) for argument in arguments]}
    if origin is typing.Literal:
        return {"values": list(arguments)}
    if origin is list:
        return {"list": shape_of(arguments[0])}
    if origin is tuple:
        return {"tuple": [shape_of(argument) for argument in arguments]}
    if origin is dict:
        return {"map": shape_of(arguments[1])}
    return SCALARS[hint]
