"""A character's texture: one upright strip for each colour, shading from one tone to another."""

from typing import Any

import bpy

# Name to sRGB tones: at the start of a shape, and at its end.
Palette = dict[str, tuple[int, int]]

SIZE_PIXELS = 128
STRIP_PIXELS = 8


def swatch_uv(palette: Palette, colour: str, across: float, along: float) -> tuple[float, float]:
    # Only the middle of a strip is used, so that filtering does not pull in its neighbours.
    strip = list(palette).index(colour)
    return (strip + 0.4 + 0.2 * across) * STRIP_PIXELS / SIZE_PIXELS, 0.05 + 0.9 * along


def make_material(name: str, palette: Palette) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.use_backface_culling = True
    material.roughness = 0.65
    tree = material.node_tree
    shader = tree.nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = material.roughness
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = _make_image(f"{name}_palette", palette)
    texture.location = (-320, 300)
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.nodes.active = texture
    return material


def _make_image(name: str, palette: Palette) -> Any:
    tones = list(palette.values())
    pixels: list[float] = []
    for y in range(SIZE_PIXELS):
        share = y / (SIZE_PIXELS - 1)
        for x in range(SIZE_PIXELS):
            start, end = (tone.to_bytes(3, "big") for tone in tones[min(x // STRIP_PIXELS, len(tones) - 1)])
            pixels += [(a + (b - a) * share) / 255 for a, b in zip(start, end, strict=True)]
            pixels.append(1)
    image = bpy.data.images.new(name, SIZE_PIXELS, SIZE_PIXELS)
    image.pixels = pixels
    image.pack()
    return image
