"""Run in Blender by `clipwright addon`, with the arguments `install|remove NODE CLI`."""

import json
import shutil
import sys
from pathlib import Path

import addon_utils
import bpy

NAME = "clipwright"
LAUNCHER = "launcher.json"


class SetUpError(Exception):
    pass


def install(folder: Path, node: str, cli: str) -> str:
    # Once preferences are saved, Blender no longer offers to bring over those of the version before.
    if bpy.ops.preferences.copy_prev.poll():
        raise SetUpError("it has no preferences yet. Start it once, load or save your settings, and run this again.")
    was_enabled = NAME in bpy.context.preferences.addons
    delete(folder)
    # The launcher comes first, so that an installation that was cut short is known as ours.
    folder.mkdir(parents=True)
    (folder / LAUNCHER).write_text(json.dumps({"node": node, "cli": cli}), encoding="utf-8")
    source = Path(__file__).with_name(NAME)
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    if not was_enabled:
        bpy.utils.refresh_script_paths()
        if addon_utils.enable(NAME, default_set=True, handle_error=refuse) is None:
            raise SetUpError(f"it could not turn on the add-on in {folder}.")
        save_preferences()
    return f"installed in {folder}"


def remove(folder: Path) -> str:
    was_enabled = NAME in bpy.context.preferences.addons
    if was_enabled:
        addon_utils.disable(NAME, default_set=True)
        save_preferences()
    return f"removed from {folder.parent}" if delete(folder) or was_enabled else "the add-on was not installed"


def assert_ours(folder: Path) -> None:
    """A copy that was installed by hand has no launcher, and is known by its `bl_info`."""
    if not folder.exists() or (folder / LAUNCHER).is_file() or (folder.is_dir() and not any(folder.iterdir())):
        return
    entry = folder / "__init__.py"
    if not (entry.is_file() and b'"3D Viewport > Sidebar > Clipwright"' in entry.read_bytes()):
        raise SetUpError(f"{folder} was not written by Clipwright. Move or delete it, and run this again.")


def delete(folder: Path) -> bool:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
    else:
        return False
    return True


def refuse(error: Exception) -> None:
    raise SetUpError(f"it could not turn on the add-on: {error}")


def save_preferences() -> None:
    if bpy.ops.wm.save_userpref() != {"FINISHED"}:
        raise SetUpError("it could not save its preferences. Allow writing to its config folder.")


def main() -> None:
    action, node, cli = sys.argv[sys.argv.index("--") + 1 :]
    folder = Path(bpy.utils.user_resource("SCRIPTS", path="addons")) / NAME
    try:
        assert_ours(folder)
        answer = {"done": install(folder, node, cli) if action == "install" else remove(folder)}
    except (SetUpError, OSError, RuntimeError) as error:
        answer = {"problem": str(error)}
    print(f"\nclipwright-answer {json.dumps(answer)}", flush=True)


main()
