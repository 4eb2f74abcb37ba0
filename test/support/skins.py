"""A figure with tubes for limbs, and the ways in which Blender can deform it that a game's skinning cannot."""

import math

import bpy
from kit import add_action, add_object, add_rig, add_shape_key, assign, new_file, parent_to_bone
from mathutils import Matrix, Vector

TRUNK = [("hips", 0.9, 1.1), ("spine", 1.1, 1.3), ("chest", 1.3, 1.5), ("head", 1.5, 1.9)]
ARM = [("upper_arm", 0.2, 0.5), ("forearm", 0.5, 0.8), ("hand", 0.8, 0.95)]
LEG = [("thigh", 0.9, 0.5), ("shin", 0.5, 0.1), ("foot", 0.1, 0.0)]
SIDES = 8
RINGS = 13
MOVES = {
    "Walk": {"thigh.L": (0.7, 0, 0), "shin.L": (-1.1, 0, 0), "thigh.R": (-0.5, 0, 0), "forearm.L": (0.4, 0, 0)},
    "Punch": {"upper_arm.L": (0, 0.5, -0.8), "forearm.L": (1.3, 0.6, 0), "chest": (0, 0.6, 0), "hand.L": (0, 0.5, 0.4)},
    "Lean": {"spine": (0.4, 0, 0.2), "head": (0.3, 0.4, 0), "forearm.R": (0.5, 0, 0), "hand.R": (0.4, 0, 0)},
}


def chains():
    """Each is a list of (name, head, tail), with the parent of its first bone and the radius of its tube."""
    yield [(name, (0, 0, low), (0, 0, high)) for name, low, high in TRUNK], None, 0.15
    for side, x in ((".L", 1), (".R", -1)):
        yield [(name + side, (x * a, 0, 1.45), (x * b, 0, 1.45)) for name, a, b in ARM], "chest", 0.06
        yield [(name + side, (x * 0.25, 0, a), (x * 0.25, 0, b)) for name, a, b in LEG], "hips", 0.08


def add_tubes(name, parts):
    """`parts` are (start, end, radius)."""
    points, faces = [], []
    for start, end, radius in parts:
        start, end, first = Vector(start), Vector(end), len(points)
        across = (end - start).normalized().cross(Vector((0, 1, 0)))
        for ring in range(RINGS):
            for side in range(SIDES):
                angle = side * math.tau / SIDES
                out = Vector((0, math.cos(angle), 0)) + across * math.sin(angle)
                points.append(start.lerp(end, ring / (RINGS - 1)) + out * radius)
                at, beside = first + ring * SIDES + side, first + ring * SIDES + (side + 1) % SIDES
                faces += [(at, beside, beside + SIDES, at + SIDES)] if ring < RINGS - 1 else []
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
    return add_object(name, mesh)


def new_figure():
    """Its skin is plain, with at most three weights to a vertex."""
    new_file(30)
    bones = [
        (name, chain[at - 1][0] if at else parent, head, tail)
        for chain, parent, _ in chains()
        for at, (name, head, tail) in enumerate(chain)
    ]
    rig = add_rig(bones=bones)
    body = add_tubes("Body", [(chain[0][1], chain[-1][2], radius) for chain, _, radius in chains()])
    for tube, (chain, _, _) in enumerate(chains()):
        start, end = Vector(chain[0][1]), Vector(chain[-1][2])
        for name, head, tail in chain:
            group, half = body.vertex_groups.new(name=name), (Vector(tail) - Vector(head)).length / 2
            for ring in range(RINGS):
                beyond = (start.lerp(end, ring / (RINGS - 1)) - Vector(head).lerp(Vector(tail), 0.5)).length - half
                first = (tube * RINGS + ring) * SIDES
                if beyond < 0.1:
                    group.add(range(first, first + SIDES), min(1, 0.5 - beyond * 5), "REPLACE")
    body.parent = rig
    modifier(body, "ARMATURE", object=rig)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    for name, turns in MOVES.items():
        keys = {bone: {1: (0, 0, 0), 6: turn, 9: [angle / 2 for angle in turn]} for bone, turn in turns.items()}
        add_action(rig, name, {f"{bone}:rotation_euler": values for bone, values in keys.items()})
    return rig, body


def modifier(item, kind, first=False, **settings):
    made = item.modifiers.new(kind.title(), kind)
    for name, value in settings.items():
        setattr(made, name, value)
    if first:
        bpy.context.view_layer.objects.active = item
        bpy.ops.object.modifier_move_to_index(modifier=made.name, index=0)
    return made


def bend_bones(rig, names):
    """Each curves toward its neighbours."""
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in (rig.data.edit_bones[name] for name in names):
        bone.bbone_segments = 8
        for joined in (bone, *bone.children):
            joined.use_connect = joined.parent.tail == joined.head
    bpy.ops.object.mode_set(mode="OBJECT")


def bind(item, made, operator):
    bpy.context.scene.frame_set(1)
    for bone in bpy.data.objects["Rig"].pose.bones:
        bone.rotation_euler = (0, 0, 0)
    bpy.context.view_layer.objects.active = item
    operator(modifier=made.name)
    bpy.context.view_layer.update()


def sleeve():
    return add_tubes("Sleeve", [((0.25, 0, 1.45), (0.75, 0, 1.45), 0.07)])


def bendy(rig, body):
    bend_bones(rig, ["forearm.L", "forearm.R"])


def preserve_volume(rig, body):
    body.modifiers[0].use_deform_preserve_volume = True


def many_weights(rig, body):
    for name in ("hips", "spine", "chest", "upper_arm.L", "forearm.L", "thigh.L"):
        body.vertex_groups[name].add(range(RINGS * SIDES), 0.15, "ADD")


def envelopes(rig, body):
    body.vertex_groups.clear()
    body.modifiers[0].use_bone_envelopes = True


def subsurf(rig, body):
    modifier(body, "SUBSURF", levels=1)


def solidify(rig, body):
    modifier(body, "SOLIDIFY", thickness=0.03)


def mirror(rig, body):
    modifier(body, "MIRROR", use_axis=(False, True, False), use_mirror_merge=False)
    for vertex in body.data.vertices:
        vertex.co.y += 0.2


def corrective_smooth(rig, body):
    modifier(body, "CORRECTIVE_SMOOTH")


def lattice(rig, body):
    cage = add_object("Cage", bpy.data.lattices.new("Cage"))
    cage.location, cage.scale = (0, 0, 1), (2, 1, 2)
    modifier(body, "LATTICE", first=True, object=cage)
    cage.shape_key_add(name="Basis")
    for point in cage.shape_key_add(name="Squash").data:
        point.co.y *= 2
    add_action(cage.data.shape_keys, "Lean_Cage", {'key_blocks["Squash"].value': {9: 1, 1: 0}})


def surface_deform(rig, body):
    item = sleeve()
    item.parent = rig
    bind(item, modifier(item, "SURFACE_DEFORM", target=body), bpy.ops.object.surfacedeform_bind)


def mesh_deform(rig, body):
    """The sleeve is attached to nothing but its cage."""
    cage = add_tubes("Cage", [((0.1, 0, 1.45), (0.9, 0, 1.45), 0.2)])
    bpy.context.view_layer.objects.active = cage
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.fill_holes(sides=0)
    bpy.ops.object.mode_set(mode="OBJECT")
    cage.vertex_groups.new(name="upper_arm.L").add(range(7 * SIDES), 1, "REPLACE")
    cage.vertex_groups.new(name="forearm.L").add(range(6 * SIDES, RINGS * SIDES), 1, "REPLACE")
    cage.parent, cage.hide_render = rig, True
    modifier(cage, "ARMATURE", object=rig)
    item = sleeve()
    bind(item, modifier(item, "MESH_DEFORM", object=cage, precision=3), bpy.ops.object.meshdeform_bind)


def shrinkwrap(rig, body):
    item = sleeve()
    item.parent = rig
    item.vertex_groups.new(name="upper_arm.L").add(range(RINGS * SIDES), 1, "REPLACE")
    modifier(item, "ARMATURE", object=rig)
    modifier(item, "SHRINKWRAP", target=body, offset=0.01)


def keyed_modifier(rig, body):
    """It pulses on a frame on which the bones are hardly bent."""
    modifier(body, "DISPLACE", first=True)
    add_action(body, "Walk_Puff", {'modifiers["Displace"].strength': {2: 0.2, 3: 0, 9: 0, 1: 0}})


def keyed_prop(rig, body):
    prop = add_tubes("Staff", [((0, 0, 0), (0, 0, 0.8), 0.03)])
    parent_to_bone(prop, rig, "hand.L")
    prop.scale = (1, 2, 1)
    modifier(prop, "SIMPLE_DEFORM", deform_method="BEND")
    add_action(prop, "Punch_Staff", {'modifiers["Simple_Deform"].angle': {9: 3, 1: 0}})


def masked_armature(rig, body):
    body.vertex_groups.new(name="Half").add(range(len(body.data.vertices)), 0.6, "REPLACE")
    body.modifiers[0].vertex_group = "Half"


def stacked_armatures(rig, body):
    body.vertex_groups.new(name="Arm").add(range(RINGS * SIDES, 2 * RINGS * SIDES), 0.7, "REPLACE")
    modifier(body, "ARMATURE", object=rig, use_multi_modifier=True, use_deform_preserve_volume=True, vertex_group="Arm")


def edge_split(rig, body):
    """Which edges are split depends on the pose."""
    preserve_volume(rig, body)
    modifier(body, "EDGE_SPLIT", split_angle=math.radians(44))


def shape_key(rig, body):
    corrective_smooth(rig, body)
    for point in add_shape_key(body, "corrective1", (0, 0, 0)).data:
        point.co.y *= 2
    add_action(body.data.shape_keys, "Punch_Keys", {'key_blocks["corrective1"].value': {9: 1, 1: 0}})


def shear(rig, body):
    """The forearm turns under a stretched upper arm, and the hand takes none of its scale."""
    rig.data.bones["hand.L"].inherit_scale = "NONE"
    assign(rig, bpy.data.actions["Punch"])
    for frame, scale in ((9, (0.7, 1.6, 1)), (1, (1, 1, 1))):
        rig.pose.bones["upper_arm.L"].scale = scale
        rig.pose.bones["upper_arm.L"].keyframe_insert("scale", frame=frame)


def studio(rig, body):
    """Several at once, as a real character has them."""
    bend_bones(rig, ["forearm.L", "forearm.R", "shin.L", "shin.R", "spine"])
    preserve_volume(rig, body)
    subsurf(rig, body)


def key_poses(poses):
    """Leaves the rig one action, "Posed". Each pose has the matrix by which a game moves each bone from its rest."""
    rig = max((item for item in bpy.data.objects if item.type == "ARMATURE"), key=lambda item: len(item.data.bones))
    bpy.data.batch_remove(bpy.data.actions)
    assign(rig, bpy.data.actions.new("Posed"))
    to_game = Matrix.Rotation(-math.pi / 2, 4, "X") @ rig.matrix_world
    for frame, moves in enumerate(poses, 1):
        placed = {}
        for bone in sorted(rig.pose.bones, key=lambda each: len(each.parent_recursive)):
            for constraint in bone.constraints:
                constraint.mute = True
            rest, parent = bone.bone.matrix_local, bone.parent
            above = (
                {"parent_matrix": placed[parent.name], "parent_matrix_local": parent.bone.matrix_local}
                if parent
                else {}
            )
            if bone.name in moves:
                move = Matrix([moves[bone.name][row::4] for row in range(4)])
                placed[bone.name] = to_game.inverted() @ move @ to_game @ rest
            else:
                placed[bone.name] = bone.bone.convert_local_to_pose(Matrix(), rest, **above)
            bone.rotation_mode = "QUATERNION"
            bone.matrix_basis = bone.bone.convert_local_to_pose(placed[bone.name], rest, invert=True, **above)
            for path in ("location", "rotation_quaternion", "scale"):
                bone.keyframe_insert(path, frame=frame)
