"""From an application's coordinates to the pixels that can be seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pilot.core.element import Window
from pilot.core.geometry import Box, Point
from pilot.desktop.atspi.codes import Role

# Rounding at a scale above 1 and borders of a pixel or two.
SLACK = 4
# GTK 4 leaves a window's resize border out of its size.
_BORDER = 14


class Placement(NamedTuple):
    window: int
    scale: float = 1
    dx: int = 0
    dy: int = 0
    error: Point = Point(0, 0)
    """The part of the shift that corrects LibreOffice."""

    def to_screen(self, box: Box) -> Box:
        if self.scale != 1:
            box = Box.from_corners(*(round(it * self.scale) for it in box.corners))
        return Box(box[0] + self.dx, box[1] + self.dy, box[2], box[3])

    def to_application(self, point: Point) -> Point:
        return Point(int((point.x - self.dx) / self.scale), int((point.y - self.dy) / self.scale))

    def moved(self, start: Box, end: Box) -> Placement:
        return self._replace(dx=self.dx + end.x - start.x, dy=self.dy + end.y - start.y)


class Outline(NamedTuple):
    """A top-level object as its application reports it."""

    path: str
    title: str
    box: Box
    active: bool


def place_all(outlines: Sequence[Outline], windows: Sequence[Window]) -> dict[str, Placement]:
    """Pair top-level objects, by path, with the X windows that show them. The closest pairs are made first."""
    pairs = [
        (fit[0], -height, outline.path, fit[1])
        for outline in outlines
        for height, window in enumerate(windows)
        for edge in (window.box, window.frame)
        if (fit := _fit(outline, window, edge))
    ]
    placements: dict[str, Placement] = {}
    for *_, path, placement in sorted(pairs):
        if path not in placements and all(it.window != placement.window for it in placements.values()):
            placements[path] = placement
    return placements


def _fit(outline: Outline, window: Window, edge: Box) -> tuple[tuple[int, ...], Placement] | None:
    """How badly an object fits the inner or outer edge of a window, and where it is if it does."""
    if not outline.box.area:
        return None
    scale = max(1, round(4 * min(edge.width / outline.box.width, edge.height / outline.box.height)) / 4)
    scaled = Placement(window.id, scale).to_screen(outline.box)
    spare_x, spare_y = edge.width - scaled.width, edge.height - scaled.height
    misfit = max(abs(spare_x), abs(spare_y))
    titled = bool(outline.title) and outline.title == window.title
    # GTK 3 counts a window's shadow in, and knows its own position.
    shadowed = scaled.encloses(edge) and 2 * edge.area > scaled.area and (titled or misfit < 2 * _BORDER * scale)
    if misfit > _BORDER * scale and not shadowed:
        return None
    placement = Placement(window.id, scale)
    if misfit <= SLACK or not shadowed:
        placement = placement.moved(scaled, edge.shifted(spare_x // 2, spare_y // 2))
    elsewhere = max(abs(placement.dx), abs(placement.dy)) > SLACK
    return (elsewhere, not titled, outline.active != window.active, misfit), placement


def corrected_for_office(placement: Placement, role: int, box: Box, parent: Box) -> Placement:
    """LibreOffice misplaces its own widgets by an amount that changes with each click, and not the GTK ones in them."""
    if role == Role.ROOT_PANE and parent.area:
        return placement.moved(box, parent)._replace(error=Point(parent.x - box.x, parent.y - box.y))
    error = placement.error
    if role != Role.PANEL or error == (0, 0) or box[:2] == parent[:2]:
        return placement
    uncorrected = box.shifted(-error.x, -error.y)
    return (
        placement.moved(box, uncorrected)._replace(error=Point(0, 0)) if _coincide(uncorrected, parent) else placement
    )


def in_its_popup(placement: Placement, box: Box, popups: Sequence[Window], *, popover: bool) -> Placement:
    """Move to the popup window that a box is the outline of, if there is one."""
    for popup in popups:
        if popup.id == placement.window:
            continue
        # GTK 4 puts a popover at the origin of the widget that owns it, so only its size tells.
        if popover and box.width == popup.box.width and 0 <= popup.box.height - box.height <= _BORDER * placement.scale:
            return placement.moved(box, popup.box.shifted(0, popup.box.height - box.height))._replace(window=popup.id)
        if _coincide(box, popup.box):
            return placement._replace(window=popup.id)
    return placement


def _coincide(one: Box, other: Box) -> bool:
    return all(abs(a - b) <= SLACK for a, b in zip(one, other, strict=True))


def largest_uncovered(box: Box, covers: Sequence[Box]) -> Box | None:
    parts = {box}
    for cover in covers:
        if box.intersection(cover):
            parts = {strip for part in parts for strip in part.without(cover)}
    return max(parts, key=lambda part: (part.area, part), default=None)
