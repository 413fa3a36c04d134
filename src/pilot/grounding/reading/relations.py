"""Next to, left of, below, between: one thing told by its place beside another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from pilot.core.element import CONTAINER_ROLES, Element
from pilot.core.geometry import Box

Side = Literal["left", "right", "above", "below"]

_SIDES: dict[str, tuple[Side, ...]] = {
    "(?:to the |on the )?left of": ("left",),
    "(?:to the |on the )?right of": ("right",),
    "before": ("left", "above"),
    "after|following": ("right", "below"),
    "above": ("above",),
    "at the (?:right )?end of": ("right",),
    "below|under|underneath|beneath": ("below",),
    "next to|beside|alongside|adjacent to": ("left", "right"),
}
_EMPHASIS = r"(?:(?:just|right|directly|immediately) )?"
# Boxes of neighbours overlap by a border.
_OVERLAP = 4


@dataclass(frozen=True)
class Relation:
    thing: str
    anchors: tuple[tuple[str, tuple[Side, ...]], ...]
    """Each other thing, and the sides of it on which this one may be."""


def relations_in(description: str) -> list[Relation]:
    """Each way to read it as one."""
    text = " ".join(description.split())
    relations = [
        Relation(text[: found.start()], ((text[found.end() :], sides),))
        for pattern, sides in _SIDES.items()
        if (found := re.search(rf" {_EMPHASIS}(?:{pattern}) ", text, re.I))
    ]
    if found := re.fullmatch(r"(.+?) between (.+?) and (.+)", text, re.I):
        around: tuple[Side, ...] = ("left", "right", "above", "below")
        relations.append(Relation(found[1], ((found[2], around), (found[3], around))))
    return relations


def neighbours(
    things: Sequence[Element], anchor: Sequence[Element], sides: Sequence[Side], obstacles: Sequence[Element]
) -> list[Element]:
    """On each side, the nearest of the things that are in line with the anchor, unless an obstacle is nearer."""
    box = reduce(Box.union, (it.box for it in anchor))
    found = []
    for side in sides:
        gaps = _gaps(things, box, side, anchor)
        nearest = min(gaps.values(), default=0)
        blocking = _gaps(
            [it for it in obstacles if it not in things and it.role not in CONTAINER_ROLES], box, side, anchor
        )
        if all(gap >= nearest - _OVERLAP for gap in blocking.values()):
            found += [it for it, gap in gaps.items() if gap <= nearest + _OVERLAP]
    # "Before" and "after" go along a line, where there is one.
    along = [it for it in found if box.y <= it.box.center.y < box.bottom]
    return along or found


def _gaps(things: Sequence[Element], box: Box, side: Side, anchor: Sequence[Element]) -> dict[Element, int]:
    gaps = {}
    for thing in things:
        it = thing.box
        gap = {
            "left": box.x - it.right,
            "right": it.x - box.right,
            "above": box.y - it.bottom,
            "below": it.y - box.bottom,
        }[side]
        if side in ("left", "right"):
            is_in_line = box.y <= it.center.y < box.bottom or it.y <= box.center.y < it.bottom
        else:
            is_in_line = min(it.right, box.right) - max(it.x, box.x) > _OVERLAP
        if is_in_line and gap >= -_OVERLAP and thing.window == anchor[0].window and thing not in anchor:
            gaps[thing] = gap
    return gaps
