"""Brings files of other formats into Blender, through its own importers."""
