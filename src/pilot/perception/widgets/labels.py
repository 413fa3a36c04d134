"""Give each field its label. A wrong label sends a value to the wrong field, so a doubtful one is left out."""

from __future__ import annotations

from collections import Counter

from pilot.core.element import FIELD_ROLES
from pilot.core.geometry import Box
from pilot.perception.widgets.parts import Part

_FARTHEST = 30
"""In heights of the label."""


def attach_labels(parts: list[Part]) -> None:
    fields = [it for it in parts if it.role in FIELD_ROLES]
    lefts = {it: _text_left_of(it, parts) for it in fields}
    aboves = {it: _text_above(it, parts) for it in fields}
    # Text at the start of a field's line is that field's, whatever lies under it.
    leading = {text for text in lefts.values() if text and not _follows_a_field(text, fields)}
    aboves = {it: None if text in leading else text for it, text in aboves.items()}
    votes = Counter("left" if lefts[it] else "above" for it in fields if bool(lefts[it]) != bool(aboves[it]))
    for field in fields:
        left, above = lefts[field], aboves[field]
        if left and left not in leading and (left in aboves.values() or votes["above"] > votes["left"]):
            left = None
        if left and above:
            field.label = left if left in leading or votes["left"] > votes["above"] else None
        else:
            field.label = left or above
    for it in parts:
        if it.role == "list" and (text := _text_above(it, parts)) not in lefts.values():
            it.label = text


def _text_left_of(field: Part, parts: list[Part]) -> Part | None:
    box = field.box
    level = [it for it in parts if it.box.right <= box.x + 1 and it.box.y < box.bottom and box.y < it.box.bottom]
    level = [it for it in level if it.role != "text" or box.y <= it.box.center.y < box.bottom]
    nearest = max(level, key=lambda it: it.box.right, default=None)
    if not (nearest and _may_label(nearest, field)) or box.x - nearest.box.right > _FARTHEST * nearest.box.height:
        return None
    rivals = [it for it in level if it is not nearest and it.box.right > nearest.box.x]
    return None if rivals else nearest


def _text_above(field: Part, parts: list[Part]) -> Part | None:
    box = field.box
    start = Box(box.x, 0, min(box.width, 40), box.y)
    over = [it for it in parts if it.box.bottom <= box.y + 1 and it.box.intersection(start)]
    nearest = max(over, key=lambda it: it.box.bottom, default=None)
    if not (nearest and _may_label(nearest, field)):
        return None
    near = abs(nearest.box.x - box.x) <= 12 and box.y - nearest.box.bottom <= 8 + 1.2 * nearest.box.height
    return nearest if near else None


def _may_label(text: Part, field: Part) -> bool:
    return text.role == "text" and not text.heads_section and text.section is field.section


def _follows_a_field(text: Part, fields: list[Part]) -> bool:
    return any(it.box.right <= text.box.x and it.box.y <= text.box.center.y < it.box.bottom for it in fields)
