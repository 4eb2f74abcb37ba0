"""Reads rigs, poses and models out of Blender. It reports facts; the TypeScript side decides what they mean."""
