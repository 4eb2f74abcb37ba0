"""The records that pass between the builder and a worker. The files in `src/blender` document each field.

Nothing here imports numpy, because the greeting must be able to report that numpy is missing.
"""
