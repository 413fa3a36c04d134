"""CSV and TSV."""

from __future__ import annotations

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterator

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.grid import HEADER_WITHIN, MAX_COLUMNS, Grid, Line, check_size, tidy
from pilot.playbooks.sheets.guarding import is_guarded, unguard
from pilot.playbooks.sheets.header import Wanted, likeliest_header

_SEPARATORS = ",;\t|"
# A spreadsheet can save as many blank lines as it has.
_MAX_LINES = 2**20
_SAMPLE_LENGTH = 500_000
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_ERROR = re.compile(r"#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:\d{3}")
_SHORTENED = re.compile(r"\d([.,]\d{1,5})?E\+(1[1-9]|2\d)")


def read_delimited(name: str, text: str, wanted: Wanted) -> Grid:
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _choose_separator(name, text, wanted)
    grid = Grid(name)
    for line in _lines(name, text, separator):
        grid.add(line)
    if grid.lines:
        header = likeliest_header(grid, wanted)
        guarded = is_guarded(header.cells)
        for line in grid.lines:
            _interpret(line, guarded)
        _mark_ragged(grid, header)
        grid.lines = [line for line in grid.lines if line.filled]
    return grid


def _lines(name: str, text: str, separator: str, *, strict: bool = True) -> Iterator[Line]:
    records = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if number > _MAX_LINES:
                check_size(name, number, 0)
            if any(record):
                if len(record) > MAX_COLUMNS:
                    record[MAX_COLUMNS:] = ["".join(record[MAX_COLUMNS:])]
                yield Line(number, [tidy(cell) for cell in record])
    except csv.Error as error:
        raise UsageError(
            f"{name}, line {number + 1}, has a stray quotation mark or an overlong value ({error}). "
            'Put the whole value in quotation marks, and write "" for each one inside it.'
        ) from error


def _choose_separator(name: str, text: str, wanted: Wanted) -> str:
    """Go by the header. Counting characters is misled by decimal commas and by titles."""
    samples = {separator: _sample(name, text, separator) for separator in _SEPARATORS}
    fits = {separator: _fit(sample, wanted) for separator, sample in samples.items()}
    best = max(fits.values())
    chosen = [separator for separator, fit in fits.items() if fit == best]
    if best[-1] <= 1:
        # One column. A separator further down may be part of a value or not, so let it be reported as ragged.
        return next((it for it in chosen if it != "|" and any(line.cells[1:] for line in samples[it].lines)), ",")
    if len(chosen) > 1:
        raise UsageError(
            f"{name} could be separated by {' or by '.join(map(repr, chosen))}. "
            f"Say which in a new first line, such as sep={chosen[0]}"
        )
    return chosen[0]


def _sample(name: str, text: str, separator: str) -> Grid:
    sample = Grid(name)
    with contextlib.suppress(UsageError):
        lines = (line for line in _lines(name, text[:_SAMPLE_LENGTH], separator, strict=False) if line.filled)
        sample.lines.extend(itertools.islice(lines, HEADER_WITHIN))
    return sample


def _fit(sample: Grid, wanted: Wanted) -> tuple[int, ...]:
    """The wanted names in the header, the lines as wide as it, and its width."""
    if not sample.lines:
        return (0, 0, 0, 0)
    header = likeliest_header(sample, wanted)
    width = len(header.cells)
    alike = sum(len(line.cells) >= width and not any(line.cells[width:]) for line in sample.lines) if width > 1 else 0
    return (*wanted.found_in(header), alike, width)


def _interpret(line: Line, guarded: bool) -> None:
    for index, cell in enumerate(line.cells):
        if guarded and cell.startswith("'"):
            line.cells[index] = unguard(cell)
        elif quoted := _TEXT_FORMULA.fullmatch(cell):
            line.cells[index] = tidy(quoted[1])
        elif _ERROR.fullmatch(cell):
            line.faults[index] = f"holds the error {cell}. Correct or clear it."
        elif _SHORTENED.fullmatch(cell):
            line.faults[index] = (
                f"holds {cell}, a long number that a spreadsheet has cut short. "
                "Write it out in full, in a column formatted as text."
            )


def _mark_ragged(grid: Grid, header: Line) -> None:
    """A separator inside an unquoted value moves every later value into the wrong column."""
    width = len(header.cells)
    body = [line for line in grid.lines if line.number > header.number]
    evenly_padded = len({len(line.cells) for line in body}) == 1
    for line in body:
        if any(line.cells[width:]) or (len(line.cells) > width and not evenly_padded):
            line.faults[width] = (
                f"is past the header: line {line.number} has {len(line.cells)} values, and the header {width}. "
                "Put quotation marks around a value that holds the separator, or add the missing header."
            )
        elif len(line.cells) == 1 < header.filled:
            line.faults[0] = (
                f"is alone on line {line.number}, like a note or half of a broken row. "
                "Delete the line, or add its separators."
            )
