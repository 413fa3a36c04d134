"""The visible cells of a spreadsheet as a table: its headings, and where its data ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from pilot.core.element import Element
from pilot.perception.wording import is_sheet_cell

# A sheet goes on for ever. This many empty rows are taken as the end of its data.
EMPTY_ROWS_AT_THE_END = 8


def row_number(cell: Element) -> int:
    return int(cell.name.lstrip(column_letters(cell)))


def column_letters(cell: Element) -> str:
    return cell.name.rstrip("0123456789")


def cells_in(elements: Iterable[Element]) -> list[Element]:
    return [it for it in elements if is_sheet_cell(it)]


def last_used_row(elements: Iterable[Element]) -> int:
    return max((row_number(it) for it in cells_in(elements) if it.value), default=0)


def shows_the_start(elements: Iterable[Element]) -> bool:
    """Frozen headings stay in view while the rows under them scroll."""
    rows = {row_number(it) for it in cells_in(elements)}
    return bool(rows) and max(rows) == len(rows)


def shows_the_end(elements: Iterable[Element]) -> bool:
    cells = cells_in(elements)
    last = last_used_row(cells)
    return len({row for it in cells if (row := row_number(it)) > last}) >= EMPTY_ROWS_AT_THE_END


def heading_cells(elements: Iterable[Element]) -> list[Element]:
    """The first row with more than a title in it. Further down a sheet, the same words would be data."""
    cells = cells_in(elements)
    used = [it for it in cells if it.value] if shows_the_start(cells) else []
    widths = Counter(map(row_number, used))
    top = min((row for row, width in widths.items() if width >= min(2, max(widths.values()))), default=0)
    return [it for it in used if row_number(it) == top]


def heading_of(cell: Element, elements: Iterable[Element]) -> str:
    """Its column's heading, or else its letters."""
    above = {column_letters(it): it.value or "" for it in heading_cells(elements) if row_number(it) < row_number(cell)}
    heading = above.get(column_letters(cell), "")
    return heading if any(map(str.isalpha, heading)) and [*above.values()].count(heading) == 1 else column_letters(cell)
