"""Rows and columns from the elements of a table, or from text that merely lines up like one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from pilot.core.element import CONTAINER_ROLES, Element, Snapshot
from pilot.core.geometry import Box, Point
from pilot.perception.wording import is_sheet_cell


def text_of(element: Element) -> str:
    return element.name if element.value is None else element.value


def within(area: Element, snapshot: Snapshot) -> list[Element]:
    return [
        it
        for it in snapshot.elements
        if it.id != area.id and it.window == area.window and area.box.contains(it.box.center)
    ]


def on_the_page(elements: Iterable[Element], snapshot: Snapshot) -> list[Element]:
    """Without a browser's own bars and bubbles, which say nothing about the application in it."""
    pages = [it for it in snapshot.elements if it.role == "document"] if snapshot.url else []
    browsers = {it.window for it in pages}
    return [it for it in elements if it.window not in browsers or any(page.box.encloses(it.box) for page in pages)]


def lines_of(elements: Sequence[Element]) -> list[list[Element]]:
    """The elements that say something, by row or else by the line that they stand on."""
    lines: list[list[Element]] = []
    telling = [it for it in elements if text_of(it) and it.role not in {"scrollbar", "password", *CONTAINER_ROLES}]
    for element in sorted(telling, key=lambda it: it.box.center.y):
        line = next((line for line in reversed(lines) if _same_line(line[0], element)), None)
        if line is None:
            lines.append(line := [])
        line.append(element)
    return [sorted(line, key=lambda it: it.box.x) for line in lines]


def table_of(elements: Sequence[Element], around: Point | None = None) -> list[list[str]]:
    in_rows = [it for it in elements if is_sheet_cell(it)] or [
        it for it in elements if it.row or it.role == "columnheader"
    ]
    lines = lines_of(in_rows) if in_rows else _block_of_columns(lines_of(elements), around)
    columns: list[Box] = []
    # The fullest lines first, so that a title across the table does not become its only column.
    for line in sorted(lines, key=len, reverse=True):
        for element in line:
            if not any(_shared_width(column, element.box) > 0 for column in columns):
                columns.append(element.box)
    columns.sort()
    table = []
    for line in lines:
        cells: list[list[str]] = [[] for _ in columns]
        for element in line:
            widths = [_shared_width(column, element.box) for column in columns]
            cells[widths.index(max(widths))].append(text_of(element))
        table.append([" ".join(dict.fromkeys(texts)) for texts in cells])
    return table


def _block_of_columns(lines: list[list[Element]], around: Point | None) -> list[list[Element]]:
    """Neighbouring lines that each have several parts: those at a point, or else the most of them."""
    blocks = [list(block) for is_wide, block in groupby(lines, key=lambda line: len(line) > 1) if is_wide]
    if around:
        blocks = [it for it in blocks if it[0][0].box.y <= around.y <= it[-1][0].box.bottom]
    return max(blocks, key=len, default=[])


def _same_line(first: Element, second: Element) -> bool:
    if first.row and second.row:
        return first.row == second.row
    return first.box.y <= second.box.center.y < first.box.bottom


def _shared_width(first: Box, second: Box) -> int:
    # Neighbouring cells may share the pixel of their border.
    return min(first.right, second.right) - max(first.x, second.x) - min(1, first.width - 1, second.width - 1)
