"""Find the rectangles of one shade in a window, and how they nest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pilot.core.geometry import Box, Size
from pilot.perception.widgets.shapes import Grey, Numbers, Runs, commonest, part, regions_of, stretches

_SMALLEST = Size(14, 10)
_NARROWEST_TALL = 44
"""A narrower box that is not clearly wider than it is high is a check box, an arrow or part of a scroll bar."""
_THICKEST_BORDER = 4


@dataclass(eq=False)
class Panel:
    """The inside of a field, a button, a row or a frame."""

    box: Box
    shade: int
    children: list[Panel] = field(default_factory=list)


def panels_of(grey: Grey) -> Panel:
    """The whole picture as a panel, with the others nested inside it."""
    root = Panel(Box(0, 0, grey.shape[1], grey.shape[0]), commonest(grey[::4, ::4]))
    found = [_with_selection(it, grey) for region in regions_of(grey, _SMALLEST) for it in _rectangles(region, grey)]
    placed = [root]
    for panel in sorted(found, key=lambda it: -it.box.area):
        parent = next(it for it in reversed(placed) if it.box.encloses(panel.box))
        if panel.box.grown(_THICKEST_BORDER).encloses(parent.box):
            parent.box, parent.shade = panel.box, panel.shade
        else:
            parent.children.append(panel)
            placed.append(panel)
    for parent in reversed(placed):
        parent.children = [it for child in parent.children for it in _as_bands(child, grey)]
    root.children = bands if len(bands := _as_bands(root, grey)) > 1 else root.children
    return root


def _rectangles(region: Runs, grey: Grey) -> Iterator[Panel]:
    whole = Box.from_corners(*map(int, (region.lefts.min(), region.rows[0], region.rights.max(), region.rows[-1] + 1)))
    if not _is_wide(whole):
        return
    longest = (region.rights - region.lefts).argmax()
    shade = int(grey[region.rows[longest], region.lefts[longest]])
    unbroken = np.count_nonzero(np.bincount(region.rows[region.rights - region.lefts >= 3])) == whole.height
    if unbroken and whole.height >= _SMALLEST.height and _squareness(region, whole) >= 0.9:
        yield Panel(whole, shade)
        return
    for box in _without_whiskers(region):
        if _is_wide(box) and box.height >= _SMALLEST.height and _squareness(region, box) >= 0.68:
            yield Panel(box, shade)


def _is_wide(box: Box) -> bool:
    return box.width >= min(_NARROWEST_TALL, 1.3 * box.height)


def _squareness(region: Runs, box: Box) -> float:
    """How much of a box's rim the region fills. Text on the rim takes some, and a mere outline counts as 0."""
    rows, lefts, rights = region.only(
        (region.rows >= box.y) & (region.rows < box.bottom) & (region.rights > box.x) & (region.lefts < box.right)
    )
    lengths = np.minimum(rights, box.right) - np.maximum(lefts, box.x)
    if lengths.sum() < min(0.3 * box.area, 5 * (box.width + box.height)):
        return 0
    sides = [lengths[rows == it].sum() / box.width for it in (box.y, box.bottom - 1)]
    sides.append((rights >= box.right - 1).sum() / box.height)
    # A first letter may take the whole left side.
    return float(sum(sides) + (lefts <= box.x + 1).sum() / box.height) / 4 if min(sides) >= 0.3 else 0


def _without_whiskers(region: Runs) -> list[Box]:
    """A white field runs on into the white bevels of its neighbours."""
    broad = region.only(region.rights - region.lefts >= 5)
    lefts, rights = _repeated(broad.lefts, 0.1), _repeated(broad.rights, 0.3)
    if not (lefts and rights and lefts[0] < rights[-1]):
        return []
    left, right = lefts[0], rights[-1]
    lengths = np.minimum(region.rights, right) - np.maximum(region.lefts, left)
    covered = np.bincount(region.rows, lengths * (lengths >= 3)) / (right - left)
    boxes = []
    for top, bottom in stretches(covered > 0):
        # White letters on a selected row touch the white row next to it.
        if len(full := np.flatnonzero(covered[top:bottom] >= 0.3)):
            boxes.append(Box.from_corners(left, top + int(full[0]), right, top + int(full[-1]) + 1))
    return boxes


def _repeated(values: Numbers, share: float) -> list[int]:
    counts = np.bincount(values)
    return [int(it) for it in np.flatnonzero(counts >= max(3, share * counts.max(initial=0)))]


def _with_selection(panel: Panel, grey: Grey) -> Panel:
    """Selected text as high as its field cuts the field short. It shares its border, and fills its highlight."""
    box = panel.box
    if box.height > _NARROWEST_TALL or box.y < 1 or box.x < 10:
        return panel
    leftwards = grey[box.bottom - 2, box.x - 4 :: -1]
    fill = int(leftwards[0])
    # The tails of letters interrupt the highlight.
    length = stretches(leftwards == fill, 0.5 * box.height)[0][1] + 3
    selection = Box(box.x - length, box.y, length, box.height)
    pixels, border = part(grey, selection), grey[box.y - 1, selection.x : box.x + 4]
    if length < 6 or abs(fill - panel.shade) < 20 or np.ptp(border) or border[0] == fill or commonest(pixels) != fill:
        return panel
    written = np.flatnonzero(np.ptp(pixels[2:-2], axis=0) > 40)
    if len(written) and written[0] <= 4 and written[-1] >= length - 8:
        panel.box = box.union(selection)
    return panel


def _as_bands(panel: Panel, grey: Grey) -> list[Panel]:
    """A list with highlighted rows inside it, as the same stack of bands that it is when they reach its sides."""
    box, rows = panel.box, sorted(panel.children, key=lambda it: it.box.y)
    spanning = all(it.box.width >= box.width - 2 * _THICKEST_BORDER and not it.children for it in rows)
    if not (rows and spanning and all(_is_borderless(it, panel.shade, grey) for it in rows)):
        return [panel]
    bands, top = [], box.y
    left, width = rows[0].box.x, rows[0].box.width
    for row in rows:
        bands += [Panel(Box(left, top, width, row.box.y - top), panel.shade), row]
        top = row.box.bottom
    bands.append(Panel(Box(left, top, width, box.bottom - top), panel.shade))
    return [it for it in bands if it.box.height > _THICKEST_BORDER]


def _is_borderless(row: Panel, around: int, grey: Grey) -> bool:
    return around in grey[max(row.box.y - 1, 0) : row.box.bottom + 1, row.box.right - 3].tolist()
