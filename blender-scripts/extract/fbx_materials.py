"""Makes materials in the one form that the FBX exporter reads: a Principled BSDF with images linked directly to it."""

from base64 import b64decode
from typing import Any

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

from . import versions
from .protocol.fbx import Image, Material, Scene

SOCKETS = {
    "color": "base_color_texture",
    "alpha": "alpha_texture",
    "normal": "normalmap_texture",
    "emission": "emission_color_texture",
    "metallic": "metallic_texture",
    "roughness": "roughness_texture",
}


def add_materials(scene: Scene) -> list[Any]:
    images = [_add_image(image) for image in scene["images"]]
    return [_add_material(material, images) for material in scene["materials"]]


def _add_image(source: Image) -> Any:
    content = b64decode(source["bytes"])
    image = bpy.data.images.new(source["name"], 1, 1)
    image.pack(data=content, data_len=len(content))
    image.source = "FILE"
    # A data-block's name would be cut at 63 bytes.
    image.filepath_raw = source["name"]
    return image


def _add_material(source: Material, images: list[Any]) -> Any:
    material = versions.new_node_material(source["name"])
    shader = PrincipledBSDFWrapper(material, is_readonly=False)
    shader.base_color = source["color"][:3]
    shader.alpha = source["color"][3]
    shader.emission_color = source["emission"]
    shader.emission_strength = 1
    shader.metallic = source["metallic"]
    shader.roughness = source["roughness"]
    for role, texture in source["textures"].items():
        node = getattr(shader, SOCKETS[role])
        node.image = images[texture["image"]]
        node.extension = "REPEAT" if texture["repeats"] else "EXTEND"
        node.translation = (*texture["offset"], 0)
        node.rotation = (0, 0, texture["rotation"])
        node.scale = (*texture["scale"], 1)
    return material
