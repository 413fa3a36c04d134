"""The small drawings that say what a control is: a check box's square, a radio button's disc, an arrow, a bevel."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pilot.core.element import State
from pilot.core.geometry import Box
from pilot.perception.readings import Readings
from pilot.perception.widgets.shapes import Blobs, Grey, columns_in, commonest, contrast, part, stretches
from pilot.perception.widgets.writing import Piece

_SMALLEST, _LARGEST = 7, 34
_CLEAR = 60
# Themes that fill a ticked box use a deep colour, and a pale one for a box that is neither on nor off.
_COLOURED, _DEEP = 30, 125


class Choice(NamedTuple):
    role: str
    box: Box
    states: tuple[State, ...]


_choices: Readings[Choice | None] = Readings(512)


def possible_starts(piece: Piece) -> list[int]:
    """Where each word begins that is narrow enough to be an indicator."""
    widest = min(max(piece.box.height + 2, 2 * _SMALLEST), _LARGEST)
    written = columns_in(piece.ink)
    narrow = (left for left, right in stretches(written, 1) if 3 <= right - left <= widest)
    return [piece.box.x + left for left in narrow if not written[max(left - 3, 0) : left].any()]


def choice_at_start(piece: Piece, colours: Grey, grey: Grey, page: int) -> Choice | None:
    """The indicator that a piece begins with, if it does."""
    width = stretches(columns_in(piece.ink), 1)[0][1]
    first = piece.box._replace(width=width)
    area = first.grown(8).intersection(Box(0, 0, grey.shape[1], grey.shape[0])) or first
    both = np.dstack([part(grey, area), part(colours, area)])
    within = first.shifted(-area.x, -area.y)
    found = _choices.of(both, (within, page), lambda: _choice_in(both, within, page))
    if found is None:
        return None
    box = found.box.shifted(area.x, area.y)
    return None if piece.between(box.right, box.right + 2) else found._replace(box=box)


def _choice_in(both: Grey, first: Box, page: int) -> Choice | None:
    grey, colours = both[..., 0], both[..., 1:]
    # The lit side of an indicator may be too pale to count as ink.
    blobs = Blobs(contrast(grey, page) > 3)
    shapes = blobs.boxes(blobs.heights >= _SMALLEST)
    box = next((it for it in shapes if -3 <= it.x - first.x <= 0 and first.intersection(it)), None)
    if box is None or abs(box.width - box.height) > 2 or not _SMALLEST <= box.width <= _LARGEST:
        return None
    pixels = part(grey, box)
    marked = pixels != page
    y, x = np.abs(np.mgrid[-1 : 1 : box.height * 1j, -1 : 1 : box.width * 1j])
    diamond = x + y <= 0.9
    if marked[0].mean() >= 0.8 and marked[:, 0].mean() >= 0.8 and marked[-1, -1] and _is_ruled(pixels):
        role, inside = "checkbox", np.maximum(x, y) <= 0.55
    elif marked[diamond].mean() >= 0.75 and not marked[x + y >= 1.9].any() and _is_filled(pixels[diamond], page):
        is_round = marked[(x + y > 1.2) & (np.hypot(x, y) < 1)].any()
        role, inside = "radio", np.hypot(x, y) <= 0.62 if is_round else x + y <= 0.55
    else:
        return None
    return Choice(role, box, _state(pixels[inside], part(colours, box)[inside], page))


def has_drop_arrow(pixels: Grey) -> bool:
    """Whether there is one solid triangle, pointing down. A spin box has another that points up."""
    if not pixels.size:
        return False
    blobs = Blobs(contrast(pixels, commonest(pixels)) > _CLEAR)
    sized = (blobs.heights >= 3) & (blobs.widths >= 5) & (blobs.widths >= 1.3 * blobs.heights)
    directions = []
    for index in np.flatnonzero(sized):
        widths = blobs.pixels(np.arange(len(sized)) == index).sum(axis=1)
        steps = np.diff(widths[widths > 0])
        if widths.max() == blobs.widths[index] and (np.abs(steps) <= 4).all():
            directions += ["down"] * bool((steps < 0).all()) + ["up"] * bool((steps > 0).all())
    return directions == ["down"]


def bevel_of(grey: Grey, box: Box) -> int:
    """Above 0 for a raised box, lit from the top left, and below 0 for a sunken one."""
    x = box.center.x
    if box.y < 1 or box.bottom >= len(grey):
        return 0
    return int(grey[box.y - 1, x]) - int(grey[box.bottom, x])


def _is_ruled(pixels: Grey) -> bool:
    """Straight sides, where a letter has soft ones."""
    sides = pixels[0, 2:-2], pixels[-1, 2:-2], pixels[2:-2, 0], pixels[2:-2, -1]
    return all(np.ptp(it) <= 8 for it in sides)


def _is_filled(shades: Grey, page: int) -> bool:
    """A letter is made of many shades, and has the page's inside it."""
    return bool(np.sort(np.bincount(shades[shades != page]))[-2:].sum() >= 0.55 * len(shades))


def _state(shades: Grey, colours: Grey, page: int) -> tuple[State, ...]:
    shade = commonest(shades)
    marks = contrast(shades, shade)
    if (marks > 100).mean() > 0.1:
        return ("checked",)
    if marks.max() > 8:
        return ()
    if np.ptp(colours[0]) > _COLOURED:
        return ("checked",) if shade < _DEEP and abs(shade - page) > 45 else ()
    return ("unchecked",) if abs(shade - page) <= 45 or shade == 255 else ()
