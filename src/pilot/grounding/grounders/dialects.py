"""How each kind of grounder is asked, and what its numbers mean. The grid is known, never guessed from the numbers."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Literal

from pilot.core.geometry import Point, Size, Viewport
from pilot.core.settings.grounding import GrounderKind, TargetKind

_NUMBER = r"(-?\d{1,6}(?:\.\d{1,20})?)"
_PAIR = re.compile(rf"""(?<![\w.]){_NUMBER}\s*,\s*(?:["']?y["']?\s*[:=]\s*)?{_NUMBER}""")
_TAGGED_PAIR = re.compile(rf"<point>\s*{_NUMBER}[\s,]+{_NUMBER}\s*</point>")
_BEFORE_THE_ANSWER = re.compile(r".*(?:Action:|</think>|<(?:seed:)?tool_call>|<\|object_ref_end\|>)", re.S)
_LEAST_PIXELS, _MOST_PIXELS = 78_400, 12_845_056


@dataclass(frozen=True)
class Dialect:
    prompt: str
    coordinates: Literal["pixels", "thousand", "fraction"]
    factor: int = 0
    """Its host would resize an image to multiples of this. Without one, the image is the size that others see."""
    boxes: bool = False
    """It may answer with two corners."""
    made_for: tuple[TargetKind, ...] = ("icon",)

    def image_size(self, size: Size, limit: Size) -> Size:
        return smart_size(size, self.factor) if self.factor else Viewport.fitting(size, limit).image

    def grid(self, image: Size) -> Size:
        return {"pixels": image, "thousand": Size(1000, 1000), "fraction": Size(1, 1)}[self.coordinates]


DIALECTS: dict[GrounderKind, Dialect] = {
    "ui-tars-1.0": Dialect("ui_tars", "thousand", 28, boxes=True),
    "ui-tars-1.5": Dialect("ui_tars", "pixels", 28, boxes=True),
    "ui-tars-2": Dialect("ui_tars", "thousand", 28),
    "os-atlas": Dialect("os_atlas", "thousand", 28, boxes=True, made_for=("icon", "field")),
    "showui": Dialect("showui", "fraction", 28),
    "qwen-vl": Dialect("qwen_vl", "thousand", 32, made_for=("text", "field")),
    "reasoning": Dialect("locate", "pixels", made_for=("text", "field")),
    "grounding": Dialect("locate", "pixels", made_for=("icon", "text", "field")),
}


def smart_size(size: Size, factor: int) -> Size:
    """The size that a Qwen-based model's host leaves as it is, so that the model's pixels are those that were sent."""
    sides = [max(factor, round(side / factor) * factor) for side in size]
    if math.prod(sides) > _MOST_PIXELS:
        scale = math.sqrt(_MOST_PIXELS / math.prod(size))
        sides = [math.floor(side * scale / factor) * factor for side in size]
    elif math.prod(sides) < _LEAST_PIXELS:
        scale = math.sqrt(_LEAST_PIXELS / math.prod(size))
        sides = [math.ceil(side * scale / factor) * factor for side in size]
    return Size(*sides)


def point_in(answer: str, grid: Size, screen: Size, *, boxes: bool = False) -> Point | None:
    """The one point that an answer gives, or with `boxes` the centre of its one box, in pixels of `screen`."""
    thoughts = _BEFORE_THE_ANSWER.match(answer)
    answer = answer[thoughts.end() :] if thoughts else answer
    pairs = [*dict.fromkeys((float(x), float(y)) for x, y in _TAGGED_PAIR.findall(answer) or _PAIR.findall(answer))]
    if not pairs or len(pairs) > 1 + boxes or "NONE" in answer:
        return None
    (left, top), (right, bottom) = pairs[0], pairs[-1]
    if not (0 <= left <= right <= grid.width and 0 <= top <= bottom <= grid.height):
        return None
    x, y = (left + right) / 2, (top + bottom) / 2
    point = Point(round(x * screen.width / grid.width), round(y * screen.height / grid.height))
    return point if point.x < screen.width and point.y < screen.height else None
