"""Makes a .blend file of a glTF one, at 30 fps.

blender --background --factory-startup --python import_gltf.py -- IN.glb OUT.blend
"""

import sys

import bpy
import numpy as np


def main() -> None:
    source, target = sys.argv[sys.argv.index("--") + 1 :]
    # Blender 3.4's importer uses an alias that numpy 1.24 removed.
    if not hasattr(np, "bool"):
        setattr(np, "bool", bool)  # noqa: B010
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=source)
    bpy.ops.wm.save_as_mainfile(filepath=target)


main()
