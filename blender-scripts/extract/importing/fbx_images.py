"""Makes the images of an FBX file without reading any other file.

The builder finds each texture, watches it and hands it to the jobs that need it, as it does for a .blend file.
"""

from pathlib import PureWindowsPath
from typing import Any

import bpy

from .. import versions
from .fbx_tree import FbxTree, name_of, value_of


class FbxImages:
    def __init__(self, tree: FbxTree) -> None:
        self._tree = tree
        self._images: dict[str, Any] = {}
        # A file that several textures use is embedded only once.
        videos = (tree.objects[key] for key in tree.all(b"Video"))
        self._embedded = {_path_of(video): data for video in videos if (data := value_of(video, b"Content"))}

    def image_of(self, item: Any) -> Any:
        """`item` is a texture, or the video that holds a texture's file."""
        videos = [self._tree.objects[key] for key in self._tree.children(item.props[0], b"Video")]
        path = next((path for path in map(_path_of, videos) if path in self._embedded), _path_of(item))
        if path not in self._images:
            image = self._images[path] = bpy.data.images.new(PureWindowsPath(path).name, 1, 1)
            image.source, image.filepath = "FILE", path
            if data := self._embedded.get(path):
                image.pack(data=data, data_len=len(data))
        return self._images[path]


def rename_transparency_links(tree: FbxTree) -> None:
    """A texture can supply transparency under two names, and older importers know only one."""
    for link in (link for material in tree.all(b"Material") for link in tree.links_to(material, b"Texture")):
        if link.property == b"TransparencyFactor":
            tree.unlink(link)
            tree.link(link._replace(property=b"TransparentColor"))


def share_alpha_with_color() -> None:
    """The importer takes an image that it cannot read for one with no alpha, and would use its colour instead."""
    for material in filter(versions.material_output, bpy.data.materials):
        tree = material.node_tree
        shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        color, alpha = (_image_node(shader.inputs[name]) for name in ("Base Color", "Alpha"))
        if color and alpha and color.image == alpha.image:
            tree.links.new(color.outputs["Alpha"], shader.inputs["Alpha"])
            color.image.colorspace_settings.name = "sRGB"
        if versions.HAS_BLEND_MODES and (alpha or shader.inputs["Alpha"].default_value < 1):
            material.blend_method = "BLEND"


def _image_node(socket: Any) -> Any:
    return next((link.from_node for link in socket.links if link.from_node.type == "TEX_IMAGE"), None)


def _path_of(item: Any) -> str:
    """Spells the path as a .blend file would."""
    stated = next(filter(None, (value_of(item, name) for name in (b"RelativeFilename", b"FileName", b"Filename"))), b"")
    path = (stated.decode(errors="replace") or name_of(item)).replace("\\", "/")
    return path if PureWindowsPath(path).anchor else f"//{path}"
