"""Lists the drivers that Blender has failed to run."""

from typing import Any

from .character import PreparedCharacter
from .dependencies import drivers_of
from .owners import owner_name
from .properties import COSMETIC, find_property
from .protocol.sampling import InvalidDriver
from .visibility import path_as_saved


def invalid_drivers(character: PreparedCharacter, depsgraph: Any = None) -> list[InvalidDriver]:
    """A driver that is muted, or whose property does not exist, is never run and so is not listed."""
    return [
        {
            "ownerName": owner_name(block),
            "path": path_as_saved(curve.data_path),
            "expression": curve.driver.expression,
            "needsPython": _needs_python(curve),
            "isCosmetic": bool(COSMETIC.fullmatch(curve.data_path)) and not character.is_hiding(block, curve.data_path),
            "onlyShows": block in character.shading or character.is_hiding(block, curve.data_path),
        }
        for block in character.owners
        for curve in _failed_curves(block, depsgraph)
        if not curve.mute and find_property(block, (curve.data_path, curve.array_index))
    ]


def _failed_curves(block: Any, depsgraph: Any) -> list[Any]:
    """A dependency graph that never writes back marks a failure, such as a division by zero, only on its own copy."""
    curves = drivers_of(block)
    copies = drivers_of(block.evaluated_get(depsgraph)) if curves and depsgraph else []
    failed = {(each.data_path, each.array_index) for each in copies if not each.driver.is_valid}
    # With scripts on, the graph writes back. With them off, the inspection has already named what needs Python.
    return [
        curve
        for curve in curves
        if not curve.driver.is_valid or ((curve.data_path, curve.array_index) in failed and not _needs_python(curve))
    ]


def _needs_python(curve: Any) -> bool:
    return curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression


def reads_frame(curve: Any) -> bool:
    """Tells whether the driver changes as the timeline plays, with no action."""
    driver = curve.driver
    paths = (target.data_path for variable in driver.variables for target in variable.targets)
    in_expression = driver.type == "SCRIPTED" and "frame" in driver.expression
    return not curve.mute and (in_expression or any(path.startswith("frame_") for path in paths))
