"""Adds nodes' properties and their keys to the FBX exporter's tree. The exporter animates only poses and morphs."""

from typing import Any

from io_scene_fbx import fbx_utils

from .fbx_elements import add_to_counts, child, children, connect
from .packed_numbers import unpack_numbers
from .protocol.fbx import Property

CONSTANT, LINEAR = 1 << 1, 1 << 2
# The last two numbers hold the default weights of a key's tangents.
KEY_DATA = (0.0, 0.0, 9.419963346924634e-30, 0.0)


def add_properties(root: Any, properties: list[Property], models: dict[int, Any]) -> None:
    """`models` has the element of each node."""
    for source in properties:
        model, keys = models[source["node"]], unpack_numbers(source["values"]).tolist()
        _set(model, source["name"].encode(), source, is_animated=bool(keys))
        if keys:
            _animate(root, model, source, keys)


def stop_inheriting_visibility(model: Any) -> None:
    """In FBX, a hidden node hides its children unless they say otherwise. In Blender it does not."""
    fbx_utils.elem_props_set(child(model, b"Properties70"), "p_visibility_inheritance", b"Visibility Inheritance", 0)


def _set(element: Any, name: bytes, source: Property, is_animated: bool) -> None:
    kind = "p_number" if source["isCustom"] else "p_visibility"
    is_custom = source["isCustom"] and element.id == b"Model"
    table = child(element, b"Properties70")
    fbx_utils.elem_props_set(table, kind, name, float(source["rest"]), True, is_animated, is_custom)


def _animate(root: Any, model: Any, source: Property, keys: list[float]) -> None:
    objects, name = child(root, b"Objects"), source["name"].encode()
    channel = b"d|" + name
    # Every curve has a key on every frame, so they all have the same times.
    times = child(child(objects, b"AnimationCurve"), b"KeyTime")

    # Unreal names a curve after this element.
    holder = _add_object(root, b"AnimationCurveNode", fbx_utils.fbx_name_class(name, b"AnimCurveNode"))
    fbx_utils.elem_properties(holder)
    _set(holder, channel, source, is_animated=False)

    curve = _add_object(root, b"AnimationCurve", fbx_utils.fbx_name_class(b"", b"AnimCurve"))
    fbx_utils.elem_data_single_float64(curve, b"Default", float(source["rest"]))
    fbx_utils.elem_data_single_int32(curve, b"KeyVer", fbx_utils.FBX_ANIM_KEY_VERSION)
    own_times = fbx_utils.elem_empty(curve, b"KeyTime")
    own_times.props[:], own_times.props_type[:] = times.props, times.props_type
    fbx_utils.elem_data_single_float32_array(curve, b"KeyValueFloat", keys)
    fbx_utils.elem_data_single_int32_array(curve, b"KeyAttrFlags", [CONSTANT if source["stepped"] else LINEAR])
    fbx_utils.elem_data_single_float32_array(curve, b"KeyAttrDataFloat", KEY_DATA)
    fbx_utils.elem_data_single_int32_array(curve, b"KeyAttrRefCount", [len(keys)])

    [layer] = children(objects, b"AnimationLayer")
    connect(root, holder, layer)
    connect(root, holder, model, name)
    connect(root, curve, holder, channel)


def _add_object(root: Any, kind: bytes, name: bytes) -> Any:
    objects = child(root, b"Objects")
    uuid = fbx_utils.get_fbx_uuid_from_key(f"added object {len(objects.elems)}")
    element = fbx_utils.elem_data_single_int64(objects, kind, uuid)
    element.add_string(name)
    element.add_string(b"")
    add_to_counts(root, {kind: 1})
    return element
