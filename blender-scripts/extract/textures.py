"""Takes the encoding of textures out of the export of materials, so that each texture can be cached by itself.

The exporter describes a texture by what fills each of its channels. That recipe is recorded in place of the texture,
and the `texture` job later hands it back to the exporter's own encoder.
"""

import inspect
import logging
from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

import bpy

from .exporter_patches import image_encoder
from .protocol.jobs import TextureJob
from .protocol.model import ChannelFill, TextureRecipe, TextureResult

FILL_KINDS = get_args(get_type_hints(ChannelFill)["kind"])
RED, GREEN, BLUE = 0, 1, 2
TOKEN = b"clipwright-texture-"
# This is a whole image file of one pixel, in the Targa format.
ONE_PIXEL = bytes((0, 0, 2, *[0] * 9, 1, 0, 1, 0, 32, 8, 255, 255, 255, 255)).ljust(64, b"\0")


def can_go_unread(image: Any) -> bool:
    """The exporter tells an image's format by its path. If there is no path, it looks at the image's content."""
    return image.source == "FILE" and bool(image.filepath)


class DeferredTextures:
    """While this is entered, the exporter writes a token for each texture, and sees one pixel for each unread image.

    So its result cannot depend on what those images hold, and no time goes to decoding them. Where it does need their
    content, they are listed in `needed_images`, and the export must be run again with them.
    """

    def __init__(self, unread_images: list[str], defers: bool) -> None:
        self.needed_images: set[str] = set()
        self._defers = defers
        self._recipes: list[TextureRecipe] = []
        self._encoder = image_encoder().ExportImage
        self._encode = self._encoder.encode
        self._unread = {image for image in bpy.data.images if image.name_full in unread_images}

    def __enter__(self) -> "DeferredTextures":
        for image in self._unread:
            # Blender reads packed data in place of the file, and keeps the file's path.
            image.pack(data=ONE_PIXEL, data_len=len(ONE_PIXEL))
            image.buffers_free()
        self._encoder.encode = lambda texture, *arguments, **named: self._record(texture, *arguments, **named)
        return self

    def __exit__(self, *_: object) -> None:
        self._encoder.encode = self._encode

    def recipe_behind(self, image: memoryview) -> TextureRecipe | None:
        return self._recipes[int(bytes(image[len(TOKEN) :]))] if image[: len(TOKEN)] == TOKEN else None

    def _record(self, texture: Any, mime_type: str, *settings: Any) -> tuple[bytes, Any]:
        fills = texture.fills
        # A calculated texture also changes its material's factors, and a tile depends on the state of the export.
        if (
            not self._defers
            or texture.numpy_calc
            or any(type(each).__name__ not in FILL_KINDS for each in fills.values())
        ):
            self._need(*_images_of(*fills.values(), *texture.stored.values()))
            return self._encode(texture, mime_type, *settings)

        # Occlusion shares a texture with roughness and metal only if their images have the same size.
        shared = set(_images_of(*(fills.get(channel) for channel in (RED, GREEN, BLUE))))
        if len(shared) > 1 and any(_images_of(fills.get(RED))):
            self._need(*shared)
        quality = settings[0].get("gltf_image_quality") if settings else None
        described = [_describe_fill(channel, fill) for channel, fill in fills.items()]
        recipe: TextureRecipe = {"fills": described, "mimeType": mime_type, "quality": quality}
        if recipe not in self._recipes:
            self._recipes.append(recipe)
        return TOKEN + str(self._recipes.index(recipe)).encode(), None

    def _need(self, *images: Any) -> None:
        self.needed_images.update(image.name_full for image in images if image in self._unread)


def encode_texture(job: TextureJob) -> tuple[TextureResult, bytes]:
    """The payload is the image file."""
    recipe, encoder = job["recipe"], image_encoder()
    by_id = {image.name_full: image for image in bpy.data.images}
    images = {fill["image"]: by_id[fill["image"]] for fill in recipe["fills"] if fill["image"]}
    texture = encoder.ExportImage()
    for fill in recipe["fills"]:
        arguments = (fill["image"] and images[fill["image"]], fill["sourceChannel"], fill["value"])
        texture.fills[fill["channel"]] = getattr(encoder, fill["kind"])(
            *(each for each in arguments if each is not None)
        )
    try:
        if unreadable := [name for name, image in images.items() if 0 in image.size[:]]:
            return {"unreadableImages": unreadable}, b""
        settings = {"gltf_image_quality": recipe["quality"], "exported_images": {}, "log": logging.getLogger()}
        takes_settings = "export_settings" in inspect.signature(texture.encode).parameters
        data, _ = texture.encode(recipe["mimeType"], *([settings] if takes_settings else []))
        if not data:
            raise RuntimeError(f"It could not save a texture as {recipe['mimeType']}.")
        return {"unreadableImages": []}, data
    finally:
        for image in images.values():
            image.buffers_free()


def _describe_fill(channel: int, fill: Any) -> ChannelFill:
    source = getattr(fill, "src_chan", None)
    kind: Any = type(fill).__name__
    return {
        "channel": int(channel),
        "kind": kind,
        "image": next((image.name_full for image in _images_of(fill)), None),
        "sourceChannel": None if source is None else int(source),
        "value": getattr(fill, "value", None),
    }


def _images_of(*fills: Any) -> Iterator[Any]:
    return (fill.image for fill in fills if hasattr(fill, "image"))
