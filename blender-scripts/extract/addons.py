"""Turns on the project's add-ons, and reads the user's Blender folders without ever writing to them.

The builder points this Blender's extensions folder at an empty one. Turning on an extension installs its Python wheels
there, and deletes those of every extension that is not on.
"""

import importlib.util
import os
from typing import Any

import addon_utils
import bpy

from .protocol.answers import FailedAddon

FOLDER_VARIABLE = "BLENDER_USER_EXTENSIONS"
# This variable holds the user's own value of FOLDER_VARIABLE, if they set one.
USERS_VARIABLE = "CLIPWRIGHT_USER_EXTENSIONS"
EXTENSION_PREFIX = "bl_ext."


def enable_all(names: list[str]) -> list[FailedAddon]:
    """Returns a record for each add-on that could not be turned on."""
    installed = _installed_extensions() if names and hasattr(bpy.context.preferences, "extensions") else []
    return [failure for name in names if (failure := _enable(name, installed))]


def _enable(name: str, extensions: list[str]) -> FailedAddon | None:
    is_classic = not name.startswith(EXTENSION_PREFIX) and importlib.util.find_spec(name.partition(".")[0]) is not None
    named = [module for module in extensions if name in (module, module.rpartition(".")[2])]
    modules = [name] if is_classic else named
    errors: list[Any] = []
    if len(modules) == 1 and addon_utils.enable(modules[0], default_set=True, handle_error=errors.append):
        return None
    return {"name": name, "modules": modules, "error": f"{type(errors[0]).__name__}: {errors[0]}" if errors else None}


def _installed_extensions() -> list[str]:
    """Returns the module names of the user's extensions.

    Each of the user's repositories is first added to this Blender as a local repository, without moving it.
    """
    repositories = bpy.context.preferences.extensions.repos
    for folder in _folders_in(_users_extensions_folder()):
        module = os.path.basename(folder)
        for same in [other for other in repositories if other.module == module]:
            repositories.remove(same)
        repositories.new(name=module, module=module, custom_directory=folder)
    return [
        f"{EXTENSION_PREFIX}{repository.module}.{os.path.basename(folder)}"
        for repository in repositories
        for folder in _folders_in(repository.directory)
    ]


def _users_extensions_folder() -> str:
    """Asks Blender for the folder, because a portable or sandboxed Blender keeps it in an unusual place."""
    ours = os.environ.pop(FOLDER_VARIABLE)
    try:
        return os.environ.get(USERS_VARIABLE) or bpy.utils.user_resource("EXTENSIONS")
    finally:
        os.environ[FOLDER_VARIABLE] = ours


def _folders_in(folder: str) -> list[str]:
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.isidentifier() and os.path.isdir(f"{folder}/{name}")]
