"""Finishes a baked picture, and saves it as an image file."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..temporary_files import take_bytes, temporary_path

# Each island's edge is continued by this many pixels, so that filtering does not bring in what lies beyond it.
MARGIN_PIXELS = 8


def filled(pixels: NDArray[Any], covered: NDArray[Any]) -> NDArray[Any]:
    """Gives the pixels that no face covers the colour of a near one that is covered, or else the mean colour."""
    pixels, covered = pixels.copy(), covered.copy()
    pixels[~covered] = pixels[covered].mean(axis=0, dtype=np.float64)
    for _ in range(MARGIN_PIXELS):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            rows, columns = np.nonzero(np.roll(covered, step, axis) & ~covered)
            height, width = covered.shape
            pixels[rows, columns] = pixels[(rows - step * (axis == 0)) % height, (columns - step * axis) % width]
            covered[rows, columns] = True
    return pixels


def to_srgb(linear: NDArray[Any]) -> NDArray[Any]:
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def encoded(pixels: NDArray[Any], file_format: str) -> bytes:
    """`pixels` has four numbers from 0 to 1 for each pixel."""
    height, width, _ = pixels.shape
    image = bpy.data.images.new("Encoded", width, height, alpha=bool(pixels[..., 3].min() < 1))
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    path = temporary_path("baked")
    image.filepath_raw, image.file_format = path, file_format
    image.save()
    bpy.data.images.remove(image)
    return take_bytes(path)
