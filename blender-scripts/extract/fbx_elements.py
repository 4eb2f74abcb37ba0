"""Changes the FBX exporter's tree of elements, just before the tree is written.

An element has an `id`, child `elems`, and `props` that are already packed as bytes.
"""

import struct
from collections import Counter
from typing import Any

from io_scene_fbx import fbx_utils

SCENE_ROOT = struct.pack("<q", 0)


def remove_armature_node(root: Any, uuid: int) -> None:
    """Removes the armature's own node, which engines would read as a bone above the root."""
    armature = struct.pack("<q", uuid)
    objects, connections = _child(root, b"Objects"), _child(root, b"Connections")
    kinds = {element.props[0]: element.id for element in objects.elems}

    # The first pass removes the armature's attribute and curve nodes. The second removes their curves.
    removed = {armature}
    for _ in range(2):
        links = (link.props[1:3] for link in connections.elems)
        removed |= {child for child, parent in links if parent in removed and kinds[child] != b"Model"}

    objects.elems[:] = [element for element in objects.elems if element.props[0] not in removed]
    connections.elems[:] = [link for link in connections.elems if link.props[1] not in removed]
    for link in connections.elems:
        if link.props[2] == armature:
            link.props[2] = SCENE_ROOT
    for pose in _children(objects, b"Pose"):
        for entry in _children(pose, b"PoseNode"):
            if _child(entry, b"Node").props[0] == armature:
                pose.elems.remove(entry)
                _subtract(_child(pose, b"NbPoseNodes"), 1)

    definitions = _child(root, b"Definitions")
    counts = Counter(kinds[identifier] for identifier in removed)
    _subtract(_child(definitions, b"Count"), len(removed))
    for definition in _children(definitions, b"ObjectType"):
        kind = definition.props[0][struct.calcsize("<I") :]
        _subtract(_child(definition, b"Count"), counts[kind])


def replace_normals(root: Any, uuid: int, normals: Any) -> None:
    """Writes a normal for each corner. Blender's custom normals would turn some of them by more than a degree."""
    geometries = _children(_child(root, b"Objects"), b"Geometry")
    [geometry] = [element for element in geometries if element.props[0] == struct.pack("<q", uuid)]
    layer = _child(geometry, b"LayerElementNormal")
    layer.elems[:] = [_child(layer, b"Version"), _child(layer, b"Name")]
    fbx_utils.elem_data_single_string(layer, b"MappingInformationType", b"ByPolygonVertex")
    fbx_utils.elem_data_single_string(layer, b"ReferenceInformationType", b"Direct")
    fbx_utils.elem_data_single_float64_array(layer, b"Normals", normals.astype(float))


def _children(element: Any, name: bytes) -> list[Any]:
    return [child for child in element.elems if child.id == name]


def _child(element: Any, name: bytes) -> Any:
    return _children(element, name)[0]


def _subtract(count: Any, by: int) -> None:
    count.props[0] = struct.pack("<i", struct.unpack("<i", count.props[0])[0] - by)
