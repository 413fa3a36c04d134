"""Which line is the header, and what its columns are called."""

from __future__ import annotations

import difflib
import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.grid import HEADER_WITHIN, Grid, Line, column_letters
from pilot.playbooks.sheets.sheet import column_key

_FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")


@dataclass(frozen=True)
class Wanted:
    """The columns that the job names."""

    required: Sequence[str]
    optional: Sequence[str]

    def spellings(self) -> dict[str, str]:
        return {column_key(name): name for name in reversed([*self.required, *self.optional])}

    def found_in(self, line: Line) -> tuple[int, int]:
        """How many required and how many optional names the line holds."""
        keys = {column_key(cell) for cell in line.cells if cell}
        return len(keys & set(map(column_key, self.required))), len(keys & set(map(column_key, self.optional)))


def likeliest_header(grid: Grid, wanted: Wanted) -> Line:
    """Of the lines with the most wanted names, the first that is about as wide as the table."""
    top = grid.lines[:HEADER_WITHIN]
    found = [wanted.found_in(line) for line in top]
    best = max(found)
    candidates = [line for line, count in zip(top, found, strict=True) if count == best]
    usual = statistics.median_high(line.filled for line in top[len(top) // 2 :])
    untitled = (line for line, following in itertools.pairwise(candidates) if not _is_title(line, following, usual))
    return next(untitled, candidates[-1])


def _is_title(line: Line, following: Line, usual: int) -> bool:
    set_apart = following.number > line.number + 1
    labelled = next(filter(None, line.cells)).endswith(":") and line.filled <= 2
    if line.filled == 1:
        return usual > 1 or following.filled > 1
    if labelled and not all(cell.endswith(":") for cell in line.cells if cell):
        return True
    return line.filled * 2 <= usual or (set_apart and line.filled < min(usual, following.filled))


def find_header(grid: Grid, wanted: Wanted) -> Line:
    header = likeliest_header(grid, wanted)
    found = sum(wanted.found_in(header))
    if not found and not wanted.required:
        _check_guess(grid, header)
    if found == 1 < header.filled:
        _check_coincidence(grid, header)
    return header


def _check_coincidence(grid: Grid, header: Line) -> None:
    """One name proves little in the middle of a table: a value may happen to be spelt like it."""
    above = next((line for line in grid.lines if line.number == header.number - 1), None)
    if above and above.filled >= header.filled and not _is_title(above, header, header.filled):
        raise UsageError(
            f"{grid.name} may have its header on line {header.number} or higher up. "
            "Check the names of the columns, and put a blank line between a title and the header."
        )


def _check_guess(grid: Grid, header: Line) -> None:
    """With no name to go by, a wrong guess would lose a row or enter the header as one."""
    if sum(bool(_FIGURE.fullmatch(cell)) for cell in header.cells) * 2 >= header.filled:
        raise UsageError(
            f"{grid.name}, line {header.number}, looks like data and not like a header. "
            "Put the names of the columns above the first row."
        )
    below = [line for line in grid.lines[: HEADER_WITHIN + 2] if line.number > header.number][:2]
    if header.filled == 1 and len(below) == 2 and header.number + 1 < below[0].number == below[1].number - 1:
        raise UsageError(
            f"{grid.name} may have its header on line {header.number} or on line {below[0].number}. "
            "Delete the title or the blank line, or name the column in the task."
        )


def name_columns(grid: Grid, header: Line, body: Sequence[Line], wanted: Wanted) -> dict[int, str]:
    """The name for each index that has a header or a value. No two have the same key."""
    spellings = wanted.spellings()
    used = {index for line in (header, *body) for index, cell in enumerate(line.cells) if cell}
    taken = {column_key(cell) for cell in header.cells} | set(spellings)
    names: dict[int, str] = {}
    first: dict[str, int] = {}
    for index in sorted(used):
        title = header.cells[index] if index < len(header.cells) else ""
        key = column_key(title)
        if title and first.setdefault(key, index) == index:
            names[index] = spellings.get(key, title)
            continue
        if title and key in spellings:
            raise UsageError(
                f"{grid.name}, line {header.number}: columns {column_letters(first[key])} and {column_letters(index)} "
                f"are both called {spellings[key]}. Rename one of them."
            )
        name = f"{title or 'column'} {column_letters(index)}"
        while column_key(name) in taken:
            name += f" {column_letters(index)}"
        taken.add(column_key(name))
        names[index] = name
    _check_required(grid, list(names.values()), wanted)
    return names


def _check_required(grid: Grid, columns: list[str], wanted: Wanted) -> None:
    present = {column_key(name) for name in columns}
    missing = [name for name in dict.fromkeys(wanted.required) if column_key(name) not in present]
    if not missing:
        return
    shown = [" ".join(name.split())[:60] for name in columns]
    spare = {column_key(name): name for name in shown if name not in wanted.required}
    nearest = difflib.get_close_matches(column_key(missing[0]), spare, n=1)
    hint = f" Did you mean {spare[nearest[0]]}?" if nearest else ""
    raise UsageError(
        f"{grid.name} has no column {' and no column '.join(missing)}. Its columns are: {', '.join(shown)}.{hint}"
    )
