"""The small drawings that say what a control is: a check box's square, a radio button's disc, an arrow, a bevel."""

from __future__ import annotations

import numpy as np

from pilot.core.element import State
from pilot.core.geometry import Box
from pilot.perception.widgets.shapes import Blobs, Grey, commonest, contrast, part, stretches
from pilot.perception.widgets.writing import Piece

_SMALLEST, _LARGEST = 7, 34
_CLEAR = 60
# Themes that fill a ticked box use a deep colour, and a pale one for a box that is neither on nor off.
_COLOURED, _DEEP = 30, 125


def possible_starts(piece: Piece) -> list[int]:
    """Where each word begins that is narrow enough to be an indicator."""
    widest = min(max(piece.box.height + 2, 2 * _SMALLEST), _LARGEST)
    return [
        piece.box.x + left
        for left, right in stretches(piece.ink.any(axis=0), 1)
        if 3 <= right - left <= widest and not piece.ink[:, max(left - 3, 0) : left].any()
    ]


def choice_at_start(piece: Piece, colours: Grey, grey: Grey, page: int) -> tuple[str, Box, tuple[State, ...]] | None:
    """The role, box and state of the indicator that a piece begins with, if it does."""
    box = _lone_shape(piece, grey, page)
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
    return role, box, _state(pixels[inside], part(colours, box)[inside], page)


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


def _lone_shape(piece: Piece, grey: Grey, page: int) -> Box | None:
    """The whole of the first shape, whose lit side may be too pale to count as ink, if a space follows it."""
    width = stretches(piece.ink.any(axis=0), 1)[0][1]
    area = Box(piece.box.x, piece.box.y, width, piece.box.height).grown(8).intersection(Box(0, 0, *grey.shape[::-1]))
    if area is None:
        return None
    blobs = Blobs(contrast(part(grey, area), page) > 3)
    shapes = [it.shifted(area.x, area.y) for it in blobs.boxes(blobs.heights >= _SMALLEST)]
    box = next((it for it in shapes if -3 <= it.x - piece.box.x <= 0 and piece.box.intersection(it)), None)
    return None if box is None or piece.between(box.right, box.right + 2) else box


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
