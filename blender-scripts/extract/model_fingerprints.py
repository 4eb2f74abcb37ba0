"""Makes a fingerprint for each part of the model that is cached by itself: meshes, shape keys, materials and images."""

import hashlib
import marshal
from collections.abc import Callable
from functools import cache
from typing import Any

import bpy

from . import versions
from .attribute_nodes import properties_read
from .character import PreparedCharacter
from .dependencies import skinning_armatures, with_dependencies
from .drawn import coordinate_objects, shading_blocks, shading_nodes
from .fingerprint import FingerprintBuilder
from .geometry import WeightReader, flat_matrix, shape_keys_of, vertex_weights
from .hidden_state import add_on_extends_exporter, add_on_handles_frames
from .owners import owner_id
from .protocol.inspection import (
    Fingerprint,
    ImageFingerprint,
    InspectedBone,
    MeshFingerprint,
    ModelFingerprints,
    ShapeKeyFingerprint,
)
from .rna import plain_values
from .skin_facts import is_simulation
from .textures import can_go_unread


def model_fingerprints(
    character: PreparedCharacter, bones: list[InspectedBone], weights: WeightReader
) -> ModelFingerprints:
    parts = _ModelParts(character, weights)
    meshes = [parts.mesh(item, bones) for item in character.drawn]
    materials = parts.materials()
    return {"meshes": meshes, "materials": materials, "images": [parts.image(image) for image in bpy.data.images]}


class _ModelParts:
    """Only the rig's rest pose counts, so that work on the rig's controls keeps the model cached."""

    def __init__(self, character: PreparedCharacter, weights: WeightReader) -> None:
        self._character = character
        self._weights = weights
        self._has_frame_handler = add_on_handles_frames()
        # Each of their shape keys has a digest of its own, so that a change to one keeps the mesh and the others.
        self._separate_keys = {
            keys
            for item in character.objects
            if item.type == "MESH" and (keys := shape_keys_of(item)) and keys.use_relative
        }
        self._materials: dict[Any, None] = {new: None for _, new in character.swaps}
        self._images: set[Any] = set()
        self._shape_digest = cache(lambda block: hashlib.sha256(versions.read_shape_key(block).data).digest())

    def mesh(self, item: Any, bones: list[InspectedBone]) -> MeshFingerprint:
        character = self._character
        fingerprint = self._builder(self._is_apart_from_mesh)
        fingerprint.add_values(bones)
        fingerprint.add(item)

        reached = fingerprint.reached(bpy.types.Object)
        fingerprint.add_values([flat_matrix(each.matrix_world) for each in reached if each in character.objects])
        fingerprint.add_values(flat_matrix(character.rig.matrix_world))
        for rig in character.armatures.all:
            if any(_stays_skinned(character, rig, each) for each in reached):
                fingerprint.add(rig.data)
            if any(_is_helper_on_rig(character, rig, each) for each in reached):
                fingerprint.add(rig.data)
                fingerprint.add(rig.pose)

        for each in fingerprint.apart:
            if each in self._separate_keys:
                # A driver may read a shape key's value, and only a muted key keeps its value when the mesh is read.
                fingerprint.add_values([block.name for block in each.key_blocks if block.mute])
                fingerprint.add_array(versions.read_shape_key(each.reference_key))
            elif isinstance(each, bpy.types.Material):
                self._materials[each] = None

        keys = shape_keys_of(item)
        is_separate = keys in self._separate_keys
        return {
            "object": item.name_full,
            "mesh": self._finish(fingerprint),
            "shapeKeys": [self._shape_key(block) for block in keys.key_blocks[1:]] if is_separate else [],
            "shapeKeyValues": self._shape_key_values(keys) if is_separate else None,
        }

    def materials(self) -> Fingerprint:
        """Call this after `mesh`, which finds the materials."""
        fingerprint = self._builder(_is_packed_data)
        for material in self._materials:
            fingerprint.add(material)
        character = self._character
        for item in character.drawn:
            # The exporter can be told to write a mesh's custom properties as glTF extras.
            if item.type != "EMPTY":
                fingerprint.add_custom_properties(item.data)
        for material in self._materials:
            _add_look_inputs(fingerprint, character, material)
        result = self._finish(fingerprint)
        self._images = set(fingerprint.reached(bpy.types.Image))
        return {**result, "unsure": result["unsure"] or add_on_extends_exporter()}

    def image(self, image: Any) -> ImageFingerprint:
        """An image that no material uses is listed for its files, in case the exporter is told to write it too."""
        is_used = image in self._images
        fingerprint = self._builder(lambda each: not is_used and _is_packed_data(each))
        fingerprint.add(image)
        content = fingerprint.finish()
        return {"id": image.name_full, "isUsed": is_used, "canGoUnread": can_go_unread(image), "content": content}

    def _is_apart_from_mesh(self, struct: Any) -> bool:
        if isinstance(struct, bpy.types.Modifier):
            # The model's simulations are turned off whenever its meshes are read.
            return is_simulation(struct) and struct.id_data in self._character.objects
        return isinstance(struct, bpy.types.Material) or struct in self._separate_keys

    def _shape_key(self, block: Any) -> ShapeKeyFingerprint:
        values = (plain_values(block), self._shape_digest(block), self._shape_digest(block.relative_key))
        return {"name": block.name, "digest": hashlib.sha256(marshal.dumps(values, 2)).hexdigest()}

    def _shape_key_values(self, keys: Any) -> Fingerprint:
        fingerprint = self._builder()
        fingerprint.add_motion_only(keys)
        return fingerprint.finish()

    def _builder(self, is_apart: Callable[[Any], bool] = lambda _: False) -> FingerprintBuilder:
        character = self._character
        return FingerprintBuilder(
            self._weights, character.owners, [*character.armatures.all, character.scene], is_apart
        )

    def _finish(self, fingerprint: FingerprintBuilder) -> Fingerprint:
        result = fingerprint.finish()
        return {**result, "unsure": result["unsure"] or self._has_frame_handler}


def bake_digest(character: PreparedCharacter, material: Any) -> tuple[str, list[str]]:
    """Returns a digest of one material, and the ids of its images, which have fingerprints of their own.

    By now an image's path is that of a temporary copy, so it must not count.
    """
    by_name_only = [*character.armatures.all, character.scene]
    fingerprint = FingerprintBuilder(
        vertex_weights, character.owners, by_name_only, lambda each: isinstance(each, bpy.types.Image)
    )
    fingerprint.add(material)
    _add_look_inputs(fingerprint, character, material)
    digest = fingerprint.finish()["digest"]
    return digest, sorted(image.name_full for image in fingerprint.apart)


def _add_look_inputs(fingerprint: FingerprintBuilder, character: PreparedCharacter, material: Any) -> None:
    """Adds what a material's look depends on besides the material: what is animated, and the objects that it reads."""
    blocks, users = shading_blocks(material), character.material_users.get(material, [])
    read = users if any(node.type in ("ATTRIBUTE", "OBJECT_INFO") for node in shading_nodes(material)) else []
    for item in read:
        fingerprint.add_values((item.color[:], item.type == "MESH" and item.data.attributes.keys()))
        fingerprint.add_custom_properties(item)
    for holder, name in properties_read(material, users):
        fingerprint.add_values(owner_id(holder))
        fingerprint.add_number(holder, name)
        read = [*read, holder]
    fingerprint.add_values([flat_matrix(item.matrix_world) for item in coordinate_objects(material)])
    if any(block.animation_data for block in (*blocks, *read)):
        channels = (each for each in character.animated.properties if each.owner in (*blocks, *read))
        fingerprint.add_values(sorted((owner_id(owner), path) for owner, path in channels))
    fingerprint.add_values(len(character.uv_warps.of_material.get(material, ())))


def _is_packed_data(struct: Any) -> bool:
    return isinstance(struct, bpy.types.ImagePackedFile)


def _stays_skinned(character: PreparedCharacter, rig: Any, item: Any) -> bool:
    """Reading the model turns off only the Armature modifiers of its own objects. Any other reads the bones."""
    return rig in skinning_armatures(item) and (item not in character.objects or item.parent_type == "ARMATURE")


def _is_helper_on_rig(character: PreparedCharacter, rig: Any, item: Any) -> bool:
    """Tells whether an object outside the model, such as a hook, follows the rig.

    Such an object may not have been evaluated, and any setting of a bone can decide where it is.
    """
    return item not in (*character.armatures.all, *character.objects) and rig in with_dependencies([item])[1]
