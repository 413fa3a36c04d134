"""Lists and tables: their frame, headings, rows and cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pilot.core.element import FIELD_ROLES, State
from pilot.core.geometry import Box
from pilot.perception.widgets.parts import Part, Surface
from pilot.perception.widgets.shapes import Grey, columns_in, stretches
from pilot.perception.widgets.writing import Piece, around, joined, level, lines_of

FEW_LINES = 3
_BORDER = 6
_CELL_PADDING = 4
_SLACK = 3
_STRIPE = 20
"""Alternate rows differ by less than this, and a selected row by more."""


def stacks_of(surfaces: list[Surface]) -> list[list[Surface]]:
    """A selected or striped row cuts a list into panels of one width that lie directly on each other."""
    stacks: list[list[Surface]] = []
    for surface in sorted(surfaces, key=lambda it: it.box.y):
        stack = next((it for it in stacks if _continues(it[-1], surface)), None)
        if stack is None:
            stacks.append([surface])
        else:
            stack.append(surface)
    return stacks


def are_even(stack: list[Surface]) -> bool:
    """Whether the lines are set like rows: from one margin, and in one size."""
    starts = [line[0].box for it in stack for line in lines_of(it.pieces)]
    lefts, heights = [it.x for it in starts], [it.height for it in starts]
    return (
        len(starts) > 1 and max(lefts) - min(lefts) <= 3 and max(lefts) <= _BORDER and max(heights) < 1.5 * min(heights)
    )


def headings_over(stack: list[Surface], others: list[Surface], unit: int) -> list[Surface]:
    """The panels side by side that span the top of a stack, or one panel with several titles."""
    body = around([it.box for it in stack])
    above = [it for it in others if 0 <= body.y - it.box.bottom <= _BORDER and it.box.height < 4 * unit]
    above = sorted((it for it in above if body.x <= it.box.center.x < body.right), key=lambda it: it.box.x)
    if sum(len(it.pieces) for it in above) < 2 or any(b.box.x - a.box.right > _BORDER for a, b in pairwise(above)):
        return []
    spans = abs(above[0].box.x - body.x) <= _BORDER and above[-1].box.right <= body.right + _BORDER
    return above if spans and body.height > 2.5 * unit else []


def table_of(bands: list[Surface], headings: list[Surface], colours: Grey, unit: int) -> list[Part]:
    frame = around([it.box for it in (*bands, *headings)])
    if not headings and _is_flat_heading(bands, colours):
        headings, bands = bands[:1], bands[1:]
    body = around([it.box for it in bands])
    headers, edges = _columns(headings, bands)
    parts = [Part("list", frame), *filter(None, headers)]
    plain = _plain_shade(bands, colours)
    lines = [(band, line, joined(line)) for band in bands for line in lines_of(band.pieces)]
    for band, line, whole in lines:
        if whole.box.height < 0.55 * unit or _is_cut_off(whole, body, [it for *_, it in lines if it is not whole]):
            continue
        if headers:
            cells = _cells_under(headers, [body.x, *edges, body.right], whole, unit)
        else:
            cells = [_cell(it, body.right - it.box.right <= 2) for it in line]
        states: tuple[State, ...] = ("selected",) if abs(band.shade - plain) >= _STRIPE else ()
        for cell in cells:
            cell.row, cell.states = f"{frame.x},{whole.box.y}", (*states, *cell.states)
        parts += cells
    return parts


def with_rows(parts: list[Part], frame: Box) -> list[Part]:
    """A frame is a list if its lines are alike, each with text and a button."""
    buttons = [it for it in parts if it.role == "button"]
    beside = [it for it in buttons if any(text.role == "text" and level(text.box, it.box) for text in parts)]
    columns = Counter((it.box.x, it.box.width) for it in beside)
    if max(columns.values(), default=0) < 2 or not _could_be_rows(parts):
        return parts
    return _as_rows(parts, frame, 0)


def with_scrolled_area(parts: list[Part], bar: Box, page: Box, unit: int) -> list[Part]:
    """Rows with no frame of their own are known by the scroll bar at their right."""
    if not (8 <= bar.width <= 32 and bar.height > 4 * unit):
        return parts
    beside = [it for it in parts if it.box.right <= bar.x + 2 and it.box.y < bar.bottom and bar.y < it.box.bottom]
    if any(it.role == "list" and it.box.intersection(Box(bar.x - 3 * unit, bar.center.y, 3 * unit, 1)) for it in parts):
        return parts
    # What the area's ends cut off may look like anything.
    whole = [it for it in beside if bar.y + _SLACK < it.box.y and it.box.bottom < bar.bottom - _SLACK]
    limit = max((it.box.right for it in _strangers(whole, unit)), default=page.x)
    starts = [it.box.x for it in whole if it.box.x >= limit]
    if not starts:
        return parts
    frame = Box.from_corners(max(min(starts) - _BORDER, page.x), bar.y, bar.x, bar.bottom)
    inside = [it for it in beside if frame.contains(it.box.center)]
    if any(it.row or it.role == "list" for it in inside):
        return parts
    return [*(it for it in parts if it not in inside), *_as_rows(inside, frame, _SLACK)]


def _strangers(parts: list[Part], unit: int) -> Iterator[Part]:
    """What lies beside a scroll bar and is no part of its rows, which all keep to the lines of the last column."""
    last = max((it.box.x for it in parts), default=0)
    lines = [it.box.center.y for it in parts if it.box.right > last]
    in_line = {it: any(abs(it.box.center.y - y) < 0.7 * unit for y in lines) for it in parts}
    for it in parts:
        column = [in_line[o] for o in parts if o.role == it.role and o.box.x < it.box.right and it.box.x < o.box.right]
        if not _could_be_rows([it]) or sum(column) < max(0.7 * len(lines), len(column) - 1):
            yield it


def _could_be_rows(parts: list[Part]) -> bool:
    return all(it.role not in FIELD_ROLES | {"list"} for it in parts)


def _as_rows(parts: list[Part], frame: Box, slack: int) -> list[Part]:
    kept, first = [Part("list", frame)], None
    for it in sorted(parts, key=lambda it: it.box.center.y):
        text = around([line.box for line in it.lines] or [it.box])
        if it.role in FIELD_ROLES | {"list"} or text.y <= frame.y + slack // 2 or text.bottom >= frame.bottom - slack:
            continue
        first = first if first and level(first, it.box) else it.box
        if it.role == "text":
            it = _cell(it.lines[0], frame.right - it.box.right <= 2)
        it.row = f"{frame.x},{first.y}"
        kept.append(it)
    return kept


def _continues(upper: Surface, lower: Surface) -> bool:
    gap = lower.box.y - upper.box.bottom
    same_width = abs(upper.box.x - lower.box.x) <= 2 and abs(upper.box.right - lower.box.right) <= 4
    ruled_rows = min(len(upper.pieces), len(lower.pieces)) > 1
    return same_width and 0 <= gap <= 1 and (upper.shade != lower.shade or ruled_rows)


def _is_cut_off(line: Piece, body: Box, others: list[Piece]) -> bool:
    """In a tight font a whole line may touch the frame too, but then it is as high as the others."""
    if line.box.bottom >= body.bottom:
        return line.box.height < max((it.box.height for it in others), default=body.height)
    return line.box.y <= body.y and _ascent(line) < min(map(_ascent, others), default=0)


def _ascent(line: Piece) -> int:
    counts = (line.ink > 0).sum(axis=1)
    return int(np.flatnonzero(counts >= 0.4 * counts.max())[-1])


def _colourfulness(band: Surface, colours: Grey) -> int:
    return int(np.ptp(colours[band.box.y + 1, band.box.right - 2]))


def _plain_shade(bands: list[Surface], colours: Grey) -> int:
    areas: Counter[int] = Counter()
    for band in bands:
        areas[band.shade] += band.box.area // (1 + _colourfulness(band, colours) // 30)
    return areas.most_common(1)[0][0]


def _is_flat_heading(bands: list[Surface], colours: Grey) -> bool:
    """A first band in its own shade is a heading unless it is coloured and set like a row, as a selection is."""
    first, lines = bands[0], lines_of(bands[0].pieces)
    if len(bands) < 2 or len(lines) != 1 or len(lines[0]) < 2 or any(it.shade == first.shade for it in bands[1:]):
        return False
    plain = _plain_shade(bands[1:], colours)
    return (
        any(abs(it.shade - plain) >= _STRIPE for it in bands[1:])
        or _colourfulness(first, colours) < 30
        or not _lines_up(lines[0], bands[1:])
    )


def _lines_up(line: list[Piece], bands: list[Surface]) -> bool:
    below = [piece.box for it in bands for piece in it.pieces]
    return all(any(abs(it.box.x - o.x) <= 2 or abs(it.box.right - o.right) <= 2 for o in below) for it in line)


def _columns(headings: list[Surface], bands: list[Surface]) -> tuple[list[Part | None], list[int]]:
    """Each column's header, and the edges between the columns."""
    titles: list[Piece | None] = [joined(it.pieces) if it.pieces else None for it in headings]
    edges = [it.box.x - 1 for it in headings[1:]]
    if len(headings) == 1:
        pieces = sorted(headings[0].pieces, key=lambda it: it.box.x)
        titles, whole = [*pieces], joined([*pieces, *(piece for it in bands for piece in it.pieces)])
        edges = [_gutter(whole, first.box.right, second.box.x) for first, second in pairwise(pieces)]
        if pieces[0].box.x - headings[0].box.x <= 2 * _CELL_PADDING:
            edges = [_gutter(whole, it.box.x - 2 * _CELL_PADDING, it.box.x) for it in pieces[1:]]
    return [Part("columnheader", it.box, [it]) if it else None for it in titles], edges


def _gutter(table: Piece, left: int, right: int) -> int:
    """The edge between two titles that have no line between them: the end of the widest strip that no row writes in."""
    blank = ~columns_in(table.ink[:, left - table.box.x : right - table.box.x])
    strips = [it for it in stretches(blank) if it[1] - it[0] > _BORDER]
    start, end = max(strips, key=lambda it: it[1] - it[0], default=(0, right - left))
    return left + max(end - _CELL_PADDING, start)


def _cells_under(headers: list[Part | None], edges: list[int], line: Piece, unit: int) -> list[Part]:
    cells = []
    for header, (left, right) in zip(headers, pairwise(edges), strict=True):
        if piece := line.between(left, right):
            fills = piece.box.x - left <= _CELL_PADDING + unit and right - piece.box.right <= _CELL_PADDING + 0.5 * unit
            cells.append(_cell(piece, fills))
            cells[-1].label = header
    return cells


def _cell(piece: Piece, cut: bool) -> Part:
    return Part("cell", piece.box, [piece], ("truncated",) if cut else ())
