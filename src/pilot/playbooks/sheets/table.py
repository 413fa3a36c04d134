"""From cells to rows. What may not be a row, or may be a wrong value, stops here."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.grid import Grid, Line, check_size, column_letters
from pilot.playbooks.sheets.header import Wanted, find_header, name_columns
from pilot.playbooks.sheets.sheet import Row, Sheet, column_key

_DIGIT = re.compile(r"\d")
_TOTAL = re.compile(r"(grand |sub-? ?)?totals?:?|sum:?", re.IGNORECASE)


def tabulate(path: Path, grid: Grid, wanted: Wanted) -> Sheet:
    if not grid.lines:
        raise UsageError(f"{grid.name} is empty. It needs a header with the names of the columns, and rows below it.")
    header = find_header(grid, wanted)
    body = [line for line in grid.lines if line.number > header.number and not _repeats(header, line)]
    names = name_columns(grid, header, body, wanted)
    check_size(grid.name, len(body), len(body) * len(names))
    _refuse_hidden(grid, body)
    _refuse_faults(grid, [header, *body], names)
    if header.filled > 1 and len(body) > 1:
        _refuse_units(grid, header, body)
        _refuse_footer(grid, body)
    rows = (
        Row(number, line.number, {name: "".join(line.cells[index : index + 1]) for index, name in names.items()})
        for number, line in enumerate(body, 1)
    )
    return Sheet(path, tuple(names.values()), tuple(rows))


def _repeats(header: Line, line: Line) -> bool:
    """Joined exports and printed reports have their header more than once."""
    return 1 < header.filled == line.filled and all(
        column_key(cell) == column_key(title) for cell, title in zip(line.cells, header.cells, strict=False)
    )


def _refuse_hidden(grid: Grid, body: list[Line]) -> None:
    if hidden := [str(line.number) for line in body if line.hidden]:
        listed = ", ".join(hidden[:5]) + (f" and {len(hidden) - 5} more" if hidden[5:] else "")
        raise UsageError(
            f"{grid.name} has hidden or filtered rows (line {listed}), which may or may not be meant. "
            "Show them to use them, or copy the visible rows to a new file."
        )


def _refuse_faults(grid: Grid, lines: list[Line], columns: Collection[int]) -> None:
    for line in lines:
        faults = {
            index: "is merged across several columns, so its own is unclear. Unmerge it, or delete the line."
            for index, span in line.spans.items()
            if any(column in span for column in columns)
        } | line.faults
        if faults:
            index = min(faults)
            raise UsageError(f"{grid.name}, cell {column_letters(index)}{line.number}, {faults[index]}")


def _refuse_units(grid: Grid, header: Line, body: list[Line]) -> None:
    """A first row that has nothing but words, and has them only above figures."""
    first, *rest = body
    for index, cell in enumerate(first.cells):
        below = [value for line in rest[:20] for value in line.cells[index : index + 1] if value]
        if cell and not (below and all(map(_DIGIT.search, below)) and not _DIGIT.search(cell)):
            return
    if first.filled < header.filled:
        raise UsageError(
            f"{grid.name}, line {first.number}, looks like units or a second line of the header. "
            "Delete it, or move it down if it is a row."
        )


def _refuse_footer(grid: Grid, body: list[Line]) -> None:
    for line in body:
        label = next(filter(None, line.cells))
        if _TOTAL.fullmatch(label) and (line is body[-1] or label.casefold().startswith(("sub", "grand"))):
            raise UsageError(
                f"{grid.name}, line {line.number}, looks like a total and not like a row to enter. "
                "Delete it, or move it up if it is a row."
            )
    end = len(body)
    while end and body[end - 1].filled == 1:
        end -= 1
    if 0 < end < len(body) and body[end].number > body[end - 1].number + 1:
        raise UsageError(
            f"{grid.name}, line {body[end].number}, looks like a note below the table. "
            "Delete it, or delete the blank line above it if it is a row."
        )
