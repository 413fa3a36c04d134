"""Points and boxes in pixels, and the mapping between a screen and the image of it that a model sees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    """A rectangle that includes its left and top edges and excludes the other two."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def from_corners(cls, left: int, top: int, right: int, bottom: int) -> Box:
        return cls(left, top, right - left, bottom - top)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.right, self.bottom

    @property
    def center(self) -> Point:
        return Point(self.x + self.width // 2, self.y + self.height // 2)

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    def contains(self, point: Point) -> bool:
        return self.x <= point.x < self.right and self.y <= point.y < self.bottom

    def encloses(self, other: Box) -> bool:
        return self.x <= other.x and self.y <= other.y and other.right <= self.right and other.bottom <= self.bottom

    def intersection(self, other: Box) -> Box | None:
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box.from_corners(left, top, right, bottom) if left < right and top < bottom else None

    def union(self, other: Box) -> Box:
        """The smallest box around both."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Box.from_corners(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def without(self, cover: Box) -> list[Box]:
        """The largest strips of this box on each side of `cover`. They may overlap each other."""
        hole = self.intersection(cover)
        if hole is None:
            return [self]
        strips = (
            Box.from_corners(self.x, self.y, self.right, hole.y),
            Box.from_corners(self.x, hole.bottom, self.right, self.bottom),
            Box.from_corners(self.x, self.y, hole.x, self.bottom),
            Box.from_corners(hole.right, self.y, self.right, self.bottom),
        )
        return [strip for strip in strips if strip.area]

    def shifted(self, dx: int, dy: int) -> Box:
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> Box:
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)


@dataclass(frozen=True)
class Viewport:
    """A screen and the size at which it is shown."""

    screen: Size
    image: Size

    @classmethod
    def fitting(cls, screen: Size, limit: Size) -> Viewport:
        """Shrink to the area of `limit` and to its longer side, so that a portrait screen stays legible."""
        area_ratio = (limit.width * limit.height) / (screen.width * screen.height)
        scale = min(1.0, max(limit) / max(screen), area_ratio**0.5)
        return cls(screen, Size(max(1, round(screen.width * scale)), max(1, round(screen.height * scale))))

    def shows(self, point: Point) -> bool:
        return Box(0, 0, *self.image).contains(point)

    def to_screen(self, point: Point) -> Point:
        return _rescaled(point, self.image, self.screen)

    def to_image(self, point: Point) -> Point:
        return _rescaled(point, self.screen, self.image)

    def box_to_screen(self, box: Box) -> Box:
        return _rescaled_box(box, self.image, self.screen)

    def box_to_image(self, box: Box) -> Box:
        return _rescaled_box(box, self.screen, self.image)


def _rescaled(point: Point, source: Size, goal: Size) -> Point:
    return Point(point.x * goal.width // source.width, point.y * goal.height // source.height)


def _rescaled_box(box: Box, source: Size, goal: Size) -> Box:
    left, top = _rescaled(Point(box.x, box.y), source, goal)
    right, bottom = _rescaled(Point(box.right, box.bottom), source, goal)
    return Box(left, top, max(1, right - left), max(1, bottom - top))
