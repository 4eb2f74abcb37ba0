"""A sidebar for `clipwright watch`. All that it knows of states, names, lengths and markers comes from the watch."""

import bpy

from . import action_operators, box_operators, box_overlay, marker_operators, panels, session, watch_operators

bl_info = {
    "name": "Clipwright",
    "description": "Builds the character at every save, and shows what the game makes of it",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Clipwright",
    "category": "Animation",
}

CLASSES = (
    *watch_operators.CLASSES,
    *action_operators.CLASSES,
    *marker_operators.CLASSES,
    *box_operators.CLASSES,
    *panels.CLASSES,
)


def register() -> None:
    for item in CLASSES:
        bpy.utils.register_class(item)
    bpy.types.WindowManager.clipwright = bpy.props.PointerProperty(type=panels.Filters)
    bpy.app.handlers.save_post.append(session.note_save)
    box_overlay.register()


def unregister() -> None:
    session.close()
    box_overlay.unregister()
    bpy.app.handlers.save_post.remove(session.note_save)
    del bpy.types.WindowManager.clipwright
    for item in reversed(CLASSES):
        bpy.utils.unregister_class(item)
