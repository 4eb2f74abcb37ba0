"""Runs Blender's own glTF exporter on the open file, at the fastest settings that export every action.

blender --background --factory-startup FILE.blend --python stock_export.py -- OUT.glb [defaults | applied]

`applied` uses the default settings, except that it applies modifiers and starts each action at 0 seconds, as we do.
"""

import sys

import bpy

FASTEST = {
    "export_def_bones": True,
    "export_optimize_disable_viewport": True,
    "export_optimize_animation_size": False,
    "export_frame_range": False,
}


# The defaults from Blender 3.6 on.
SMALLEST = {"export_optimize_animation_size": True, "export_frame_range": False}


def show_rest_pose() -> None:
    """A driven shape key's default weight is the one that it has as the export starts."""
    for rig in (item for item in bpy.data.objects if item.pose and item.animation_data):
        rig.animation_data.action = None
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
    bpy.context.view_layer.update()


def main() -> None:
    path, *flags = sys.argv[sys.argv.index("--") + 1 :]
    known = bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
    options = SMALLEST if "defaults" in flags else {name: value for name, value in FASTEST.items() if name in known}
    if "applied" in flags:
        options = {"export_apply": True, "export_anim_slide_to_zero": True, "export_frame_range": False}
        show_rest_pose()
    if "defaults" not in flags:
        # With one armature in the file, the exporter takes every action without being told.
        bpy.data.batch_remove([item for item in bpy.data.objects if item.name.startswith(("metarig", "WGT-"))])
    bpy.ops.export_scene.gltf(filepath=path, export_format="GLB", **options)


main()
