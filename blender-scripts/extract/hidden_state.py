"""Tells when a result depends on something that Python cannot read, so that no fingerprint can be sure of it."""

import sys
from typing import Any

import bpy

# The whole state of these modifiers, constraints and objects is known to be in their properties.
TRANSPARENT_MODIFIERS = frozenset(
    """ARMATURE ARRAY BEVEL BOOLEAN CAST CURVE DATA_TRANSFER DECIMATE DISPLACE EDGE_SPLIT LATTICE MASK MIRROR
    NORMAL_EDIT REMESH SCREW SHRINKWRAP SIMPLE_DEFORM SMOOTH SOLIDIFY SUBSURF TRIANGULATE UV_PROJECT UV_WARP
    VERTEX_WEIGHT_EDIT VERTEX_WEIGHT_MIX VERTEX_WEIGHT_PROXIMITY WELD WEIGHTED_NORMAL WIREFRAME""".split()  # noqa: SIM905
)
TRANSPARENT_CONSTRAINTS = frozenset(
    """ACTION ARMATURE CHILD_OF CLAMP_TO COPY_LOCATION COPY_ROTATION COPY_SCALE COPY_TRANSFORMS DAMPED_TRACK FLOOR
    FOLLOW_PATH IK LIMIT_DISTANCE LIMIT_LOCATION LIMIT_ROTATION LIMIT_SCALE LOCKED_TRACK MAINTAIN_VOLUME PIVOT
    SHRINKWRAP SPLINE_IK STRETCH_TO TRACK_TO TRANSFORM""".split()  # noqa: SIM905
)
# Smooth by Angle, and the group that Blender adds to a mesh which had Auto Smooth, are made of only these nodes.
TRANSPARENT_NODES = frozenset(
    """NodeGroupInput NodeGroupOutput NodeFrame NodeReroute FunctionNodeBooleanMath FunctionNodeCompare
    GeometryNodeInputEdgeSmooth GeometryNodeInputMeshEdgeAngle GeometryNodeInputShadeSmooth
    GeometryNodeSetShadeSmooth""".split()  # noqa: SIM905
)
TRANSPARENT_OBJECTS = frozenset({"ARMATURE", "CAMERA", "CURVE", "EMPTY", "FONT", "LATTICE", "LIGHT", "MESH", "SURFACE"})
EVALUATION_HANDLERS = ("frame_change_pre", "frame_change_post", "depsgraph_update_pre", "depsgraph_update_post")
EXPORT_HOOKS = ("glTF2ExportUserExtension", "glTF2ExportUserExtensions", "glTF2_pre_export_callback")


def has_hidden_state(struct: Any) -> bool:
    if isinstance(struct, bpy.types.Constraint):
        return struct.type not in TRANSPARENT_CONSTRAINTS
    if isinstance(struct, bpy.types.NodesModifier):
        return not struct.node_group or any(node.bl_idname not in TRANSPARENT_NODES for node in struct.node_group.nodes)
    if isinstance(struct, bpy.types.Modifier):
        # A mask by armature keeps the vertices of the bones that are selected.
        return struct.type not in TRANSPARENT_MODIFIERS or (struct.type == "MASK" and struct.mode == "ARMATURE")
    if isinstance(struct, bpy.types.Object):
        return struct.type not in TRANSPARENT_OBJECTS or struct.rigid_body is not None or struct.show_only_shape_key
    # The points of a curve's shape keys are of several types, which cannot be read as one list.
    return isinstance(struct, bpy.types.Key) and isinstance(struct.user, bpy.types.Curve)


def add_on_handles_frames() -> bool:
    """Such an add-on can read anything in the file, and change any pose or mesh."""
    return any(getattr(bpy.app.handlers, name) for name in EVALUATION_HANDLERS)


def add_on_extends_exporter() -> bool:
    modules = (sys.modules.get(add_on.module) for add_on in bpy.context.preferences.addons)
    return any(hasattr(module, hook) for module in modules for hook in EXPORT_HOOKS)
