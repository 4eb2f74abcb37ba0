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
    objects, connections = child(root, b"Objects"), child(root, b"Connections")
    kinds = {element.props[0]: element.id for element in objects.elems}

    # The first pass removes the armature's attribute and curve nodes. The second removes their curves.
    removed = {armature}
    for _ in range(2):
        links = (link.props[1:3] for link in connections.elems)
        removed |= {part for part, parent in links if parent in removed and kinds[part] != b"Model"}

    objects.elems[:] = [element for element in objects.elems if element.props[0] not in removed]
    connections.elems[:] = [link for link in connections.elems if link.props[1] not in removed]
    for link in connections.elems:
        if link.props[2] == armature:
            link.props[2] = SCENE_ROOT
    for pose in children(objects, b"Pose"):
        for entry in children(pose, b"PoseNode"):
            if child(entry, b"Node").props[0] == armature:
                pose.elems.remove(entry)
                _add(child(pose, b"NbPoseNodes"), -1)

    counts = Counter(kinds[identifier] for identifier in removed)
    add_to_counts(root, {kind: -count for kind, count in counts.items()})


def add_to_counts(root: Any, added: dict[bytes, int]) -> None:
    """A file declares how many objects it has of each kind."""
    definitions = child(root, b"Definitions")
    _add(child(definitions, b"Count"), sum(added.values()))
    for definition in children(definitions, b"ObjectType"):
        _add(child(definition, b"Count"), added.get(definition.props[0][struct.calcsize("<I") :], 0))


def connect(root: Any, source: Any, target: Any, target_property: bytes | None = None) -> None:
    link = fbx_utils.elem_data_single_string(child(root, b"Connections"), b"C", b"OP" if target_property else b"OO")
    link.add_int64(id_of(source))
    link.add_int64(id_of(target))
    if target_property:
        link.add_string(target_property)


def replace_normals(root: Any, uuid: int, normals: Any) -> None:
    """Writes a normal for each corner. Blender's custom normals would turn some of them by more than a degree."""
    geometries = children(child(root, b"Objects"), b"Geometry")
    [geometry] = [element for element in geometries if element.props[0] == struct.pack("<q", uuid)]
    layer = child(geometry, b"LayerElementNormal")
    layer.elems[:] = [child(layer, b"Version"), child(layer, b"Name")]
    fbx_utils.elem_data_single_string(layer, b"MappingInformationType", b"ByPolygonVertex")
    fbx_utils.elem_data_single_string(layer, b"ReferenceInformationType", b"Direct")
    fbx_utils.elem_data_single_float64_array(layer, b"Normals", normals.astype(float))


def id_of(element: Any) -> int:
    return struct.unpack("<q", element.props[0])[0]


def children(element: Any, name: bytes) -> list[Any]:
    return [inner for inner in element.elems if inner.id == name]


def child(element: Any, name: bytes) -> Any:
    return children(element, name)[0]


def _add(count: Any, amount: int) -> None:
    count.props[0] = struct.pack("<i", struct.unpack("<i", count.props[0])[0] + amount)
