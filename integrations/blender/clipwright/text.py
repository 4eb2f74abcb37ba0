"""Paragraphs for a sidebar, whose labels do not wrap."""

from functools import lru_cache
from typing import Any

import blf

FONT = 0
# The tabs, and the padding of a panel and a box, at a scale of 1.
MARGIN_PIXELS = 62
LINE_HEIGHT = 0.75


def paragraph(layout: Any, context: Any, text: str, dim: bool = False) -> None:
    scale = context.preferences.system.ui_scale
    size = context.preferences.ui_styles[0].widget.points * scale
    # The sidebar can be zoomed by itself.
    view, region = context.region.view2d, context.region
    width = view.region_to_view(region.width, 0)[0] - view.region_to_view(0, 0)[0]
    column = layout.column(align=True)
    column.scale_y, column.active = LINE_HEIGHT, not dim
    for line in _wrap(text, round(width - MARGIN_PIXELS * scale), size):
        column.label(text=line, translate=False)


@lru_cache(maxsize=512)
def _wrap(text: str, pixels: int, size: float) -> list[str]:
    blf.size(FONT, size)
    lines: list[str] = []
    for written in text.splitlines():
        line = ""
        for word in written.split():
            if line and blf.dimensions(FONT, f"{line} {word}")[0] > pixels:
                lines.append(line)
                line = ""
            line = f"{line} {word}".lstrip()
            # A path may be wider than the sidebar.
            while len(line) > 1 and blf.dimensions(FONT, line)[0] > pixels:
                fits = (end for end in range(len(line), 1, -1) if blf.dimensions(FONT, line[:end])[0] <= pixels)
                end = next(fits, 1)
                lines.append(line[:end])
                line = line[end:]
        lines.append(line)
    return lines


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
