"""Decides how much of a character Blender evaluates while it plays takes."""

from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import Any

from .character import PreparedCharacter
from .dependencies import SHADING_MODIFIERS, linked_blocks
from .hair import stop_dynamics
from .live_values import LiveValues
from .protocol.jobs import PlayingJob, SkinJob
from .pruning import Pruner, drop_nla
from .skin_facts import is_applied, is_skinning, only_shades


class Stage:
    """It can show poses and meshes in turn, until `keep_only` takes away what the meshes need."""

    def __init__(self, character: PreparedCharacter, job: PlayingJob) -> None:
        self.character = character
        # The path of the file, once its meshes have been shown.
        self.deformed_file: str | None = None
        self._enabled = {
            modifier for item in character.objects for modifier in item.modifiers if modifier.show_viewport
        }
        self._moving_poses = self._enabled - set(character.modifiers_without_effect_on_poses())
        self._cages = {block for modifier in self._enabled for block in linked_blocks(modifier)}
        self._linked = set(character.objects)
        stop_dynamics(character.objects)
        if job["take"]["kind"] in ("actions", "given"):
            drop_nla(character)
        # A script can read anything, so with scripts on nothing is safe to remove.
        self._pruner = None if job["document"]["scripts"] else Pruner(character)

    @cached_property
    def values(self) -> LiveValues:
        return LiveValues(self.character)

    def enabled_of_types(self, types: tuple[str, ...], objects: list[str]) -> list[Any]:
        """Returns the modifiers of these objects that were on when the file was saved."""
        items = (item for item in self.character.objects if item.name_full in objects)
        return [each for item in items for each in item.modifiers if each.type in types and each in self._enabled]

    def keep_only(self, bones: list[str]) -> None:
        if self._pruner:
            self._pruner.keep_only(bones)

    def show_poses(self, objects: set[str]) -> None:
        if self._pruner:
            self._link_only(objects)
            self._enable_only(self._moving_poses.__contains__)

    def show_meshes(self, job: SkinJob) -> None:
        self.deformed_file = job["document"]["path"]
        if self._pruner:
            self._link_only(set(job["meshes"]))

        needless = {modifier for item in self.character.objects for modifier in self._last_without_effect(item)}

        def is_shown(modifier: Any) -> bool:
            if is_skinning(self.character, modifier):
                return modifier in self._enabled or modifier.show_render
            return modifier in self._enabled and is_applied(modifier, job["modifiers"]) and modifier not in needless

        self._enable_only(is_shown)

    def _last_without_effect(self, item: Any) -> list[Any]:
        """At the end of a stack, these move no vertex. They would split or triangulate differently in each pose."""
        stack = [modifier for modifier in item.modifiers if modifier in self._enabled]
        last = takewhile(lambda each: each.type in (*SHADING_MODIFIERS, "EDGE_SPLIT") or only_shades(each), stack[::-1])
        # A cage is read by another mesh's modifier, which is bound to its faces as they are.
        return [] if item in self._cages else list(last)

    def _link_only(self, names: set[str]) -> None:
        """Blender still evaluates an unlinked object if something depends on it."""
        scene_objects = self.character.scene.collection.objects
        wanted = {item for item in self.character.objects if item.name_full in names}
        for item in self.character.objects:
            if item in wanted and item not in self._linked:
                scene_objects.link(item)
            elif item in self._linked and item not in wanted:
                scene_objects.unlink(item)
        self._linked = wanted

    def _enable_only(self, is_wanted: Callable[[Any], bool]) -> None:
        for modifier in (modifier for item in self.character.objects for modifier in item.modifiers):
            if modifier.show_viewport != is_wanted(modifier):
                modifier.show_viewport = not modifier.show_viewport
