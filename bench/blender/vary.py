"""Saves variants of the Rigify human. No two have the same rig, mesh or poses, so they share nothing in a cache.

blender --background --factory-startup HUMAN.blend --python vary.py -- FOLDER ACTIONS...

Each number gives one variant, with at most that many actions.
"""

import os
import sys

import bpy
from mathutils import Matrix

GROWTH = Matrix.Scale(1.01, 4)


def main() -> None:
    folder, *counts = sys.argv[sys.argv.index("--") + 1 :]
    os.makedirs(folder, exist_ok=True)
    bpy.context.preferences.filepaths.save_version = 0
    for index, count in enumerate(sorted(map(int, counts), reverse=True)):
        bpy.data.batch_remove(list(bpy.data.actions)[count:])
        bpy.data.objects["rig"].data.transform(GROWTH)
        bpy.data.objects["Body"].data.transform(GROWTH)
        bpy.ops.wm.save_as_mainfile(filepath=os.path.join(folder, f"human{index}.blend"), compress=False)


main()
