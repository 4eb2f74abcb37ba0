"""Changes Blender's own properties, one at a time, on a character that has a little of everything.

The properties come from Blender's type information, so a new Blender's new properties are walked too.
"""

import os
import random

import bpy
import edits
from kit import add_boxes, add_object, load, new_file, save
from surfaces import smooth_by_angle

DATA = """objects meshes armatures materials images textures curves lattices shape_keys actions node_groups
    collections scenes cameras"""
ITEMS_OF_A_LONG_LIST = 2
# These change where the file is, crash Blender, or are so costly that the walk would not end.
NEVER = {"filepath", "filepath_raw", "pixels", "voxel_size", "rna_type", "depsgraph", "paint_active_slot", "uv_sculpt"}
# Setting these also changes something that does count, such as a material slot, a custom property or the frame rate.
NOT_ALONE = {"active_material", "active_shape_key", "active_selection_set", "custom_shape", "cycles", "fps", "fps_base"}
# These decide whether a data-block is saved at all.
NOT_ALONE |= {"use_fake_user", "use_extra_user", "is_runtime_data"}
MODIFIERS = """ARRAY CAST DATA_TRANSFER DECIMATE EDGE_SPLIT MASK NORMAL_EDIT REMESH SCREW SIMPLE_DEFORM SMOOTH SOLIDIFY
    SUBSURF TRIANGULATE UV_PROJECT UV_WARP VERTEX_WEIGHT_EDIT WELD WEIGHTED_NORMAL WIREFRAME SHRINKWRAP CURVE LATTICE
    BOOLEAN"""
CONSTRAINTS = "COPY_ROTATION LIMIT_LOCATION STRETCH_TO TRANSFORM CHILD_OF FLOOR"


def make_scene():
    new_file()
    edits.write_texture((1, 0, 0))
    edits.write_library(1)
    edits.make_rig()
    edits.make_actions()
    edits.make_model()
    add_modified_props()
    add_grouped_material()
    for kind in CONSTRAINTS.split():
        constraint = edits.bone("fin").constraints.new(kind)
        constraint.influence = 0.25
        if hasattr(constraint, "target"):
            constraint.target = bpy.data.objects["Target"]
    label = edits.on_hand(add_object("Label", bpy.data.curves.new("Label", "FONT")))
    label.data.body, label.data.resolution_u = "L", 1
    # The bone does not deform, so the prop is sampled as an object.
    edits.put(add_boxes("Charm", [(0, 0, 0)]), parent=edits.rig(), parent_type="BONE", parent_bone="goal")
    edits.rig().animation_data.action = None
    # Merely reading an add-on's settings stores them in the file.
    list(structs())
    save("hero.blend", relative_remap=False)


def add_modified_props():
    cage = add_object("Cage", bpy.data.lattices.new("Cage"))
    cage.data.points[0].co_deform.x -= 0.3
    cutters = bpy.data.collections.new("Cutters")
    cutters.objects.link(add_boxes("Cutter", [(0.1, 0.05, 0.05)], size=0.15))
    objects = bpy.data.objects
    settings = {
        "BOOLEAN": {"operand_type": "COLLECTION", "collection": cutters},
        "CURVE": {"object": objects["Rail"]},
        "DATA_TRANSFER": {"object": objects["Cutter"], "use_loop_data": True, "data_types_loops": {"UV"}},
        "DECIMATE": {"decimate_type": "DISSOLVE", "angle_limit": 2, "delimit": {"SEAM", "SHARP"}},
        "LATTICE": {"object": cage},
        "MASK": {"vertex_group": "Most"},
        "REMESH": {"mode": "BLOCKS", "octree_depth": 2},
        "SCREW": {"steps": 3},
        "SHRINKWRAP": {"target": objects["Cutter"]},
        "VERTEX_WEIGHT_EDIT": {"vertex_group": "Most"},
    }
    for kind in MODIFIERS.split():
        prop = edits.on_hand(add_boxes(kind.title(), [(0, 0, 0)]))
        prop.vertex_groups.new(name="Most").add(range(7), 1, "REPLACE")
        prop.data.edges[0].use_seam = prop.data.edges[1].use_edge_sharp = True
        edits.put(prop.modifiers.new(kind.title(), kind), **settings.get(kind, {}))
    smooth_by_angle(edits.on_hand(add_boxes("Nodes", [(0, 0, 0)])), 0.5)
    objects["Uv_Project"].modifiers[0].projectors[0].object = add_object("Projector", bpy.data.cameras.new("Projector"))


def add_grouped_material():
    group = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    if hasattr(group, "interface"):
        group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    else:
        group.outputs.new("NodeSocketColor", "Colour")
    texture, mapping = group.nodes.new("ShaderNodeTexImage"), group.nodes.new("ShaderNodeMapping")
    texture.image = bpy.data.images["Packed"]
    group.links.new(mapping.outputs[0], texture.inputs[0])
    group.links.new(texture.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    tree = edits.add_material(bpy.data.objects["Array"], "Tinted").node_tree
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    tree.links.new(node.outputs[0], edits.shader("Tinted").inputs["Base Color"])


def structs():
    """Every struct of the file, with the Python that reaches it from `bpy.data`."""
    seen = set()
    blocks = [(f"{kind}[{block.name!r}]", block) for kind in DATA.split() for block in getattr(bpy.data, kind)]
    pending = [(path, block) for path, block in blocks if not block.library]
    for path, struct in pending:
        if struct in seen:
            continue
        seen.add(struct)
        yield path, struct
        for item in struct.bl_rna.properties:
            value = getattr(struct, item.identifier) if item.type in ("POINTER", "COLLECTION") else None
            if value is None or item.identifier in NEVER:
                continue
            inner = [(f"{path}.{item.identifier}", value)]
            if item.type == "COLLECTION":
                items = list(value)[: ITEMS_OF_A_LONG_LIST if len(value) > 16 else None]
                inner = [(f"{path}.{item.identifier}[{index}]", each) for index, each in enumerate(items)]
            pending += [(at, each) for at, each in inner if is_part_of(struct, each)]


def is_part_of(struct, inner):
    return inner is not None and (inner.id_data == struct.id_data or getattr(inner, "is_embedded_data", False))


def settable():
    """For each property of each type, the paths of the structs that have it."""
    found = {}
    for path, struct in structs():
        for item in struct.bl_rna.properties:
            if not item.is_readonly and item.identifier not in NEVER:
                found.setdefault((struct.bl_rna.identifier, item.identifier), []).append(path)
    return found


def other_values(struct, item):
    value = getattr(struct, item.identifier)
    if item.type == "POINTER":
        blocks = [block for kind in DATA.split() for block in getattr(bpy.data, kind) if block != struct.id_data]
        return [None] if value else [block for block in blocks if block.bl_rna == item.fixed_type]
    if item.type == "ENUM":
        names = [choice.identifier for choice in item.enum_items]
        return [value ^ {name} for name in names] if item.is_enum_flag else names
    if item.type == "STRING":
        return [f"{value}x", "arm", "Most"] if isinstance(value, str) else []
    return [shifted(value, step) for step in (1, -1)]


def shifted(value, step):
    if isinstance(value, bool):
        return not value
    if isinstance(value, (int, float)):
        return value + (step if isinstance(value, int) else step * 0.37)
    return [shifted(each, step) for each in value]


def change(path, name):
    """Whether the property took another value."""
    struct = eval(f"bpy.data.{path}")

    def state():
        value = getattr(struct, name)
        return repr(value[:] if isinstance(value, bpy.types.bpy_prop_array) else value)

    before = state()
    for value in other_values(struct, struct.bl_rna.properties[name]):
        try:
            setattr(struct, name, value)
        except (AttributeError, RuntimeError, TypeError, ValueError):
            continue
        if state() != before:
            return True
    return False


def choose(seed, count):
    """Half are drawn by data-block, so that the scene's thousands of render settings do not crowd out the rest."""
    load("hero.blend")
    draw = random.Random(seed)
    found = settable()
    chosen = [[draw.choice(found[key]), key[1]] for key in draw.sample(sorted(found), len(found))]
    outside_scene = [pair for pair in chosen[count // 2 :] if not pair[0].startswith("scenes")]
    return chosen[: count // 2] + outside_scene[: count - count // 2]


def save_each(changes, folder):
    """Saves `<index>.blend` for each change. A change that has crashed Blender before is passed over."""
    os.makedirs(folder, exist_ok=True)
    for index, (path, name) in enumerate(changes):
        mark = os.path.join(folder, f"{index}.tried")
        if not os.path.exists(mark):
            open(mark, "w").close()
            load("hero.blend")
            if change(path, name):
                save(os.path.join(folder, f"{index}.blend"), relative_remap=False, copy=True)


def save_with_all(table, path):
    """Changes every use of the properties in a table of `harmless.py`. Returns those that took a change."""
    load("hero.blend")
    listed = [
        (at, struct, name)
        for at, struct in structs()
        for kind, names in table.items()
        if isinstance(struct, getattr(bpy.types, kind, ()))
        for name in names.split()
    ]
    changed = {name for place in listed for at, name in settings_in(*place) if change(at, name)}
    save(path, relative_remap=False, copy=True)
    return sorted(changed)


def settings_in(at, struct, name):
    """The property itself or, where it is a group of settings, each of those."""
    item = struct.bl_rna.properties.get(name)
    if item is None or name in NEVER | NOT_ALONE:
        return []
    if not item.is_readonly:
        return [(at, name)]
    group = getattr(struct, name) if item.type == "POINTER" else None
    if group is None or isinstance(group, (bpy.types.ID, bpy.types.EditBone)):
        return []
    own = [each.identifier for each in group.bl_rna.properties if not each.is_readonly and each.type != "POINTER"]
    return [(f"{at}.{name}", inner) for inner in own if inner not in NEVER | NOT_ALONE]
