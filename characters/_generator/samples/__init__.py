"""Models, rigs and animates the sample characters. Runs inside Blender."""
