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


def choice_at_start(piece: Piece, colours: Grey, grey: Grey, page: int) -> tuple[str, Box, tuple[State, ...]] | None:
    """The role, box and state of the indicator that a piece begins with, if it does."""
    left, right = stretches(piece.ink.any(axis=0), 1)[0]
    if not _SMALLEST <= right - left <= _LARGEST:
        return None
    rows = stretches(piece.ink[:, :right].any(axis=1), _LARGEST)[0]
    box = Box.from_corners(left, rows[0], right, rows[1]).shifted(piece.box.x, piece.box.y)
    if abs(box.width - box.height) > 2 or piece.ink[:, right : right + 3].any():
        return None
    pixels = part(grey, box)
    marked = pixels != page
    rim = [marked[0].mean(), marked[:, 0].mean(), marked[-1].mean(), marked[:, -1].mean()]
    y, x = np.abs(np.mgrid[-1 : 1 : box.height * 1j, -1 : 1 : box.width * 1j])
    if min(rim) >= 0.8 and marked[0, 0] and marked[-1, -1] and _is_ruled(pixels):
        role, inside = "checkbox", np.maximum(x, y) <= 0.55
    elif marked[x + y <= 0.9].mean() >= 0.9 and not marked[x + y >= 1.75].any() and _is_filled(pixels, x + y <= 0.9):
        role, inside = "radio", x + y <= 0.55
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


def _is_filled(pixels: Grey, disc: np.typing.NDArray[np.bool_]) -> bool:
    return bool((pixels[disc] == commonest(pixels[disc])).mean() >= 0.3)


def _state(shades: Grey, colours: Grey, page: int) -> tuple[State, ...]:
    spread, shade = int(np.ptp(shades)), commonest(shades)
    if spread > 100:
        return ("checked",)
    if spread > 8:
        return ()
    if np.ptp(colours[0]) > _COLOURED:
        return ("checked",) if shade < _DEEP < page else ()
    return ("unchecked",) if abs(shade - page) <= 45 else ()
