"""Which project a .blend file belongs to, and how to run Clipwright there."""

import json
import os
import shutil
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .refusal import RefusalError

CONFIG_NAMES = [f"pipeline.config.{suffix}" for suffix in ("ts", "mts", "js", "mjs")]
OWN_CLI = "node_modules/clipwright/dist/cli/main.js"
# `clipwright addon` writes it, since a Blender that is started from an icon has no useful PATH.
LAUNCHER = Path(__file__).with_name("launcher.json")


@dataclass(frozen=True)
class Project:
    root: Path
    lone_file: Path | None = None


def disk_spelling(path: Path) -> Path:
    """The path as its folders list it, which is how the watch names files. Links are not followed."""
    if path.parent == path:
        return path
    typed = disk_spelling(path.parent) / path.name
    try:
        names = os.listdir(typed.parent) if os.path.lexists(typed) else []
    except OSError:
        return typed
    if path.name in names:
        return typed
    return typed.parent / next((name for name in names if _folded(name) == _folded(path.name)), path.name)


def find_project(blend: Path) -> Project:
    for folder in blend.parents:
        if any((folder / name).is_file() for name in CONFIG_NAMES):
            return Project(folder)
    for folder in blend.parents:
        usual = folder.parent / "characters"
        if folder == usual or (folder.name.lower() == usual.name and usual.exists() and usual.samefile(folder)):
            return Project(folder.parent)
    return Project(blend.parent, blend)


def watch_command(project: Project) -> list[str]:
    recorded = json.loads(LAUNCHER.read_text(encoding="utf-8")) if LAUNCHER.is_file() else {}
    own = [folder / OWN_CLI for folder in (project.root, *project.root.parents)]
    node = _first_file("Node.js", [recorded.get("node"), shutil.which("node")])
    cli = _first_file("Clipwright", [*own, recorded.get("cli")])
    paths = [str(project.lone_file)] if project.lone_file else []
    return [node, cli, "watch", "--reporter", "json", "--end-with-input", *paths]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _first_file(what: str, candidates: list[Path | str | None]) -> str:
    for candidate in candidates:
        if candidate and Path(candidate).is_file():
            return str(candidate)
    raise RefusalError(f'{what} has moved, or is not installed. Run "npx clipwright addon" in the project again.')
