"""Puts each character together in an empty file, and saves it."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler

from . import brawler_body, knight_body, shuriken, sprout_body, sprout_costumes
from .actions import make_action
from .clips import air, attacks, defence, grabs, ground, hurt, items, knight, ledge, sprout, thrown
from .pose import Clip
from .rig import Build, make_rig


def make_brawler(path: Path) -> None:
    _start_file()
    rig = make_rig("Brawler", brawler_body.BUILD)
    brawler_body.make_body(rig)
    families = (ground, air, defence, hurt, ledge, items, grabs, thrown, attacks)
    _animate(rig, brawler_body.BUILD, [clip for family in families for clip in family.CLIPS])
    _save(path)


def make_sprout(path: Path) -> None:
    _start_file()
    rig = make_rig("Sprout", sprout_body.BUILD)
    sprout_body.make_body(rig)
    sprout_costumes.make_costumes(rig)
    _animate(rig, sprout_body.BUILD, sprout.CLIPS)
    _save(path)


def make_knight(path: Path) -> None:
    _start_file()
    rig = make_rig("Knight", knight_body.BUILD)
    knight_body.make_body(rig)
    _animate(rig, knight_body.BUILD, knight.CLIPS)
    _save(path)


def make_shuriken(path: Path) -> None:
    _start_file()
    shuriken.animate(*shuriken.make_parts())
    bpy.context.scene.frame_end = 20
    bpy.context.scene.frame_set(1)
    _save(path)


def _start_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 60
    # Whoever opens the file should see the character in colour, from the front, without hunting for it.
    for area in bpy.data.screens["Layout"].areas:
        if area.type == "VIEW_3D":
            view = area.spaces.active
            view.shading.color_type = "TEXTURE"
            view.region_3d.view_location = (0, 0, 0.8)
            view.region_3d.view_rotation = Euler((1.4, 0, -0.7)).to_quaternion()
            view.region_3d.view_distance = 4


def _animate(rig: Any, build: Build, clips: list[Clip]) -> None:
    """Leaves the first clip active, ready to play."""
    actions = [make_action(rig, build, clip) for clip in clips]
    rig.animation_data_create().action = actions[0]
    bpy.context.scene.frame_end = max(clips[0].keys) - 1
    bpy.context.scene.frame_set(1)


def _save(path: Path) -> None:
    # A .blend can record where it was saved, and its file browsers open on the home folder. Keep both out of it.
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "FILE_BROWSER" and area.spaces.active.params:
            area.spaces.active.params.directory = b"//"
    scratch = Path(tempfile.gettempdir()) / f"clipwright-{path.name}"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.context.preferences.filepaths.file_preview_type = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=str(scratch), compress=True)
    path.parent.mkdir(exist_ok=True)
    shutil.move(scratch, path)
