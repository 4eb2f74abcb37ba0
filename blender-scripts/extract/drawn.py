"""Says what an object draws: its own faces, the objects that it shows copies of, and their materials."""

from collections.abc import Iterator
from typing import Any

import bpy

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "CURVES")


def draws(item: Any) -> bool:
    """Tells whether the object can give a mesh."""
    return any(each.type in GEOMETRY_TYPES for each in shown_objects(item))


def shown_objects(item: Any) -> list[Any]:
    """Returns the object, and then those that it shows copies of, apart from those that its nodes choose."""
    found = {item: None}
    pending = [item]
    while pending:
        for each in _instanced_by(pending.pop()):
            if each not in found:
                found[each] = None
                pending.append(each)
    return list(found)


def instanced_objects(objects: list[Any]) -> list[Any]:
    """Returns the objects that can give a mesh, and that these objects show copies of."""
    return list(filter(draws, dict.fromkeys(each for item in objects for each in shown_objects(item)[1:])))


def _instanced_by(item: Any) -> Iterator[Any]:
    if item.instance_type == "COLLECTION" and item.instance_collection:
        yield from item.instance_collection.all_objects
    elif item.instance_type in ("VERTS", "FACES"):
        yield from item.children
    for settings in (system.settings for system in item.particle_systems):
        if settings.render_type == "OBJECT" and settings.instance_object:
            yield settings.instance_object
        elif settings.render_type == "COLLECTION" and settings.instance_collection:
            yield from settings.instance_collection.all_objects


def users_by_material(objects: list[Any]) -> dict[Any, list[Any]]:
    users: dict[Any, list[Any]] = {}
    for item in objects:
        slots = (slot.material for each in shown_objects(item) for slot in each.material_slots)
        groups = (each.node_group for each in item.modifiers if each.type == "NODES")
        sockets = (socket for tree in _with_groups(groups) for node in tree.nodes for socket in node.inputs)
        assigned = (socket.default_value for socket in sockets if socket.type == "MATERIAL")
        for material in dict.fromkeys(filter(None, (*slots, *assigned))):
            users.setdefault(material, []).append(item)
    return users


def add_swapped_users(users: dict[Any, list[Any]], swaps: list[tuple[str, str]]) -> list[tuple[Any, Any]]:
    """Counts the users of each material as users of those that palettes swap in for it. Returns the swaps in use."""
    by_id = {material.name_full: material for material in bpy.data.materials}
    used = [(by_id[old], by_id[new]) for old, new in swaps if by_id[old] in users]
    for new, items in [(new, users[old]) for old, new in used]:
        users[new] = list(dict.fromkeys((*users.get(new, ()), *items)))
    return used


def new_material_holder(materials: list[Any]) -> Any:
    """Makes an object that has the materials and no faces. Blender animates only the materials that some object has."""
    mesh = bpy.data.meshes.new("clipwright-materials")
    for material in materials:
        mesh.materials.append(material)
    return bpy.data.objects.new(mesh.name, mesh)


def shading_blocks(material: Any) -> list[Any]:
    """Returns the data-blocks that can hold a material's animation."""
    return [material, *_with_groups([material.node_tree])]


def shading_nodes(material: Any) -> list[Any]:
    """Returns the material's nodes, with those inside its groups."""
    return [node for tree in _with_groups([material.node_tree]) for node in tree.nodes]


def coordinate_objects(material: Any) -> list[Any]:
    """Returns the objects that the material's Texture Coordinate nodes name."""
    return [node.object for node in shading_nodes(material) if node.type == "TEX_COORD" and node.object]


def _with_groups(trees: Any) -> list[Any]:
    found: dict[Any, None] = {}
    pending = list(trees)
    while pending:
        tree = pending.pop()
        if isinstance(tree, bpy.types.NodeTree) and tree not in found:
            found[tree] = None
            pending += [node.node_tree for node in tree.nodes if node.type == "GROUP"]
    return list(found)
