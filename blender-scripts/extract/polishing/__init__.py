"""Writes given poses as actions in a new .blend file, for an animator to work on."""
