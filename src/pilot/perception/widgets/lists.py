"""Lists and tables: their frame, headings, rows and cells."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

import numpy as np

from pilot.core.element import FIELD_ROLES, State
from pilot.core.geometry import Box
from pilot.perception.widgets.parts import Part, Surface
from pilot.perception.widgets.shapes import Grey, stretches
from pilot.perception.widgets.writing import Piece, around, joined, level, lines_of

FEW_LINES = 3
_BORDER = 6
_CELL_PADDING = 4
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


def bands_in(stack: list[Surface]) -> list[Surface]:
    """The panels of a stack, with the rows that are highlighted inside them."""
    inner = [it for outer in stack for it in outer.children if it.box.width >= outer.box.width - 2 * _BORDER]
    return sorted([*stack, *inner], key=lambda it: it.box.y)


def headings_over(stack: list[Surface], others: list[Surface], unit: int) -> list[Surface]:
    """Two or more panels side by side that together span the top of a stack."""
    body = around([it.box for it in stack])
    above = [it for it in others if 0 <= body.y - it.box.bottom <= _BORDER and it.box.height < 4 * unit]
    above = sorted((it for it in above if body.x <= it.box.center.x < body.right), key=lambda it: it.box.x)
    if len(above) < 2 or any(b.box.x - a.box.right > _BORDER for a, b in pairwise(above)):
        return []
    spans = abs(above[0].box.x - body.x) <= _BORDER and above[-1].box.right <= body.right + _BORDER
    return above if spans and body.height > 2.5 * unit else []


def table_of(bands: list[Surface], headings: list[Surface], colours: Grey, unit: int) -> list[Part]:
    frame = around([it.box for it in (*bands, *headings)])
    titles = [joined(it.pieces) if it.pieces else None for it in headings]
    edges = [it.box.x - 1 for it in headings[1:]]
    if not headings and _is_flat_heading(bands, colours):
        titles, bands = [*lines_of(bands[0].pieces)[0]], bands[1:]
        edges = _gutters(titles, [piece for it in bands for piece in it.pieces])
    body = around([it.box for it in bands])
    headers = [title and Part("columnheader", title.box.grown(1), [title]) for title in titles]
    parts = [Part("list", frame), *filter(None, headers)]
    plain = _plain_shade(bands, colours)
    for band in bands:
        states: tuple[State, ...] = ("selected",) if abs(band.shade - plain) >= _STRIPE else ()
        for line in lines_of(band.pieces):
            box = around([it.box for it in line])
            if box.y <= body.y or box.bottom >= body.bottom or box.height < 0.55 * unit:
                continue
            if headers:
                cells = _cells_under(headers, [body.x, *edges, body.right], joined(line), unit)
            else:
                cells = [_cell(it, body.right - it.box.right <= 2) for it in line]
            for cell in cells:
                cell.row, cell.states = f"{frame.x},{box.y}", (*states, *cell.states)
            parts += cells
    return parts


def with_rows(parts: list[Part], frame: Box, unit: int) -> list[Part]:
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
    beside = [it for it in parts if it.box.right <= bar.x + 2 and bar.y - 2 <= it.box.center.y <= bar.bottom]
    if any(it.role == "list" and bar.x - it.box.right < 3 * unit for it in beside):
        return parts
    left = _left_of_rows(beside, [it for it in parts if it not in beside], bar, page, unit)
    inside = [it for it in beside if it.box.x >= left]
    if not inside or not _could_be_rows(inside):
        return parts
    frame = Box.from_corners(max(min(it.box.x for it in inside) - _BORDER, page.x), bar.y, bar.x, bar.bottom)
    return [*(it for it in parts if it not in inside), *_as_rows(inside, frame, 3)]


def _left_of_rows(beside: list[Part], others: list[Part], bar: Box, page: Box, unit: int) -> int:
    """Rows reach left as far as the nearest thing that cannot be part of one."""
    foreign = [it.box for it in beside if it.role in FIELD_ROLES | {"list"}]
    foreign += [it.box for it in others if it.box.y < bar.bottom and it.box.bottom > bar.y and it.box.right < bar.x]
    left = max((it.right for it in foreign if bar.x - it.right > 3 * unit), default=page.x)
    rest = sorted((it for it in beside if it.box.x >= left), key=lambda it: -it.box.x)
    column = [it for it in rest if it.box.right > rest[0].box.x]
    for it in rest:
        whole = bar.y + 3 < it.box.y and it.box.bottom < bar.bottom - 3
        aligned = [
            other
            for other in rest
            if other.role == it.role and (other.box.x < it.box.right and it.box.x < other.box.right)
        ]
        if (
            whole
            and column[0].role == "button"
            and (
                len(aligned) < len(column) - 1
                or not any(abs(it.box.center.y - c.box.center.y) < 0.5 * unit for c in column)
            )
        ):
            return it.box.right
    return left


def _could_be_rows(parts: list[Part]) -> bool:
    return all(it.role not in FIELD_ROLES | {"list"} for it in parts)


def _as_rows(parts: list[Part], frame: Box, slack: int) -> list[Part]:
    kept, first = [Part("list", frame)], None
    for it in sorted(parts, key=lambda it: it.box.center.y):
        text = around([line.box for line in it.lines] or [it.box])
        if text.y <= frame.y + slack or text.bottom >= frame.bottom - slack:
            continue
        first = first if first and level(first, it.box) else it.box
        if it.role == "text":
            it = _cell(it.lines[0], frame.right - it.box.right <= 2)
        it.row = f"{frame.x},{first.y}"
        kept.append(it)
    return kept


def _continues(upper: Surface, lower: Surface) -> bool:
    same_width = abs(upper.box.x - lower.box.x) <= 2 and abs(upper.box.right - lower.box.right) <= 2
    return same_width and 0 <= lower.box.y - upper.box.bottom <= 2 and upper.shade != lower.shade


def _colourfulness(band: Surface, colours: Grey) -> int:
    return int(np.ptp(colours[band.box.y + 1, band.box.right - 2]))


def _plain_shade(bands: list[Surface], colours: Grey) -> int:
    areas: Counter[int] = Counter()
    for band in bands:
        areas[band.shade] += band.box.area // (1 + _colourfulness(band, colours) // 30)
    return areas.most_common(1)[0][0]


def _is_flat_heading(bands: list[Surface], colours: Grey) -> bool:
    """A first band of its own shade is a heading unless it is the selected row, which has a colour or is the only one."""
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


def _gutters(titles: list[Piece | None], pieces: list[Piece]) -> list[int]:
    """Between each two headings, where the widest strip that no row writes in ends."""
    boxes = [it.box for it in titles if it]
    whole = joined([*filter(None, titles), *pieces])
    blank, edges = ~whole.ink.any(axis=0), []
    for first, second in pairwise(boxes):
        gaps = stretches(blank[first.right - whole.box.x : second.x - whole.box.x]) or [(0, second.x - first.right)]
        start, end = max(gaps, key=lambda it: it[1] - it[0])
        edges.append(
            first.right + min(start + _CELL_PADDING, end - 1) if end - start < 12 else first.right + (start + end) // 2
        )
    return edges


def _cells_under(headers: list[Part | None], edges: list[int], line: Piece, unit: int) -> list[Part]:
    cells = []
    for header, (left, right) in zip(headers, pairwise(edges), strict=True):
        if piece := line.between(left, right):
            fills = piece.box.x - left <= _CELL_PADDING + unit and right - piece.box.right <= _CELL_PADDING + 0.5 * unit
            cells.append(_cell(piece, fills))
            cells[-1].label = header
    return cells


def _cell(piece: Piece, cut: bool) -> Part:
    return Part("cell", piece.box.grown(1), [piece], ("truncated",) if cut else ())
