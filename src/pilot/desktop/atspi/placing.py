"""From an application's coordinates to the pixels that can be seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pilot.core.element import Window
from pilot.core.geometry import Box

_SCALES = (1, 2, 3)


class Placement(NamedTuple):
    window: Window
    scale: float = 1
    dx: int = 0
    dy: int = 0

    def to_screen(self, box: Box) -> Box:
        if self.scale != 1:
            box = Box.from_corners(*(round(it * self.scale) for it in box.corners))
        return box.shifted(self.dx, self.dy)


def place(title: str, box: Box, windows: Sequence[Window]) -> Placement | None:
    """The X window that shows a top-level object: the one with its outline, or failing that its title."""
    fits = [
        (_distance(Placement(window, scale).to_screen(box), outline), window.title != title, -height, scale)
        for height, window in enumerate(windows)
        for outline in (window.box, window.frame)
        for scale in _SCALES
    ]
    if not fits:
        return None
    distance, _, height, scale = min(fits, key=lambda it: (it[0] > 8, it[1], it[0], it[2]))
    window = windows[-height]
    return Placement(window, scale) if distance <= 100 or (title and window.title == title) else None


def _distance(one: Box, other: Box) -> int:
    return max(abs(a - b) for a, b in zip(one.corners, other.corners, strict=True))


def largest_uncovered(box: Box, covers: Sequence[Box]) -> Box | None:
    parts = [box]
    for cover in covers:
        parts = list({strip for part in parts for strip in part.without(cover)})
    return max(parts, key=lambda part: (part.area, part), default=None)
