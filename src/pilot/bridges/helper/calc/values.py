"""Move a block of values to or from a sheet in a few round trips, whatever its size."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pilot.bridges.helper.calc.addresses import Area, area_at, merges_in
from pilot.bridges.helper.calc.formulas import native
from pilot.bridges.helper.methods import Limits, Refusal, quote
from pilot.bridges.helper.office.bindings import Uno, members, parts, struct
from pilot.bridges.helper.office.documents import Document

Marked = Annotated[dict[Literal["formula", "date", "number"], str], Limits(min_length=1, max_length=1)]
Cell = Annotated[str, Limits(strict=True)] | bool | float | Marked | None
Rows = Annotated[list[list[Cell]], Limits(min_length=1)]

MOST_CELLS = 1_000_000
CONTENTS = 1 | 2 | 4 | 16
# The kinds of number format, as flags.
_DATE, _TIME, _LOGICAL = 2, 4, 1024
_FORMAT_CODES = {_DATE: "YYYY-MM-DD", _DATE | _TIME: "YYYY-MM-DD HH:MM:SS", _LOGICAL: "BOOLEAN"}
_ERROR_RESULT = 4
_MOST_ERRORS_NAMED = 100
# Bad syntax, and an unknown name.
_UNREADABLE = frozenset({501, *range(507, 513), 525})
_EXACT = 2**53
_DAY = timedelta(days=1)


def require_within_limit(area: Area) -> None:
    if area.width * area.height > MOST_CELLS:
        raise Refusal(f"{area} is past the limit of {MOST_CELLS:,} cells for one call. Give a smaller range.")


def read(doc: Document, area: Area) -> list[list[Any]]:
    require_within_limit(area)
    cells = area.cells
    rows = [[_tidy(it) for it in row] for row in cells.getDataArray()]
    epoch = _epoch(doc)
    for alike in members(cells.getUniqueCellFormatRanges()):
        kind = _kind_of_format(doc, alike.NumberFormat)
        for address in alike.getRangeAddresses() if kind & (_DATE | _LOGICAL) else ():
            for row, column in _places(area, area_at(area.sheet, address)):
                if isinstance(number := rows[row][column], int | float):
                    rows[row][column] = bool(number) if kind & _LOGICAL else _date(epoch, number)
    for cell in itertools.islice(_errors_in(cells), _MOST_ERRORS_NAMED):
        address = cell.getCellAddress()
        rows[address.Row - area.top][address.Column - area.left] = {"error": cell.getString()}
    return rows


def write(doc: Document, corner: Area, rows: Sequence[Sequence[Cell]]) -> Area:
    width = len(rows[0])
    if not width or any(len(row) != width for row in rows):
        raise Refusal("Give each row the same number of values, with None for an empty cell.")
    area = corner.part(0, 0, width, len(rows))
    require_within_limit(area)
    _require_shown(area, rows)
    epoch = _epoch(doc)
    special = [
        (column, row, *_special(it, epoch))
        for row, line in enumerate(rows)
        for column, it in enumerate(line)
        if isinstance(it, dict | bool)
    ]
    plain: list[list[Any]] = [["" if it is None else it for it in line] for line in rows]
    for column, row, kind, value in special:
        plain[row][column] = "" if kind == "formula" else value
    data, cells = tuple(map(tuple, plain)), area.cells
    formulas: list[tuple[Uno, Any]] = []

    def fill() -> None:
        cells.setDataArray(data)
        for run, texts in formulas:
            run.setFormulaArray(texts)

    # A text that looks like a number gets the text format, unrecorded. This harmless change records the formats.
    cells.setPropertyToDefault("UserDefinedAttributes")
    for kind, run, values in _runs(area, special):
        if kind == "formula":
            formulas.append((run.cells, tuple((it,) for it in values)))
        elif kind and not _kind_of_format(doc, run.cells.NumberFormat) & kind:
            run.cells.NumberFormat = format_key(doc, _FORMAT_CODES[kind])
    try:
        fill()
    except Exception:
        if area.sheet.isProtected():
            raise Refusal(f"{area} has cells that are protected.") from None
        raise
    finally:
        # The office's own undo brings back what was overwritten, but leaves what went into empty cells.
        doc.on_undo(lambda: cells.clearContents(CONTENTS), fill)
    if formulas:
        require_readable(cells)
    return area


def require_readable(cells: Uno) -> None:
    for cell in itertools.islice(_errors_in(cells), _MOST_ERRORS_NAMED):
        if cell.getError() in _UNREADABLE:
            raise Refusal(
                f"The formula {quote(cell.getFormula())} gives {cell.getString()}. Check its syntax and names."
            )


def format_key(doc: Document, code: str) -> int:
    english, own = struct("lang.Locale", Language="en", Country="US"), struct("lang.Locale")
    try:
        return int(doc.model.getNumberFormats().addNewConverted(code, english, own))
    except Exception:
        raise Refusal(f"{quote(code)} is not a number format. Write it like #,##0.00, 0% or YYYY-MM-DD.") from None


def _require_shown(area: Area, rows: Sequence[Sequence[Cell]]) -> None:
    for merged in merges_in(area):
        for row, column in itertools.islice(_places(area, merged), 1, None):
            if 0 <= row < area.height and 0 <= column < area.width and rows[row][column] not in (None, ""):
                raise Refusal(f"{area.part(column, row)} is hidden in the merged cells {merged}. Write to their first.")


def _errors_in(cells: Uno) -> Iterator[Uno]:
    return parts(cells.queryFormulaCells(_ERROR_RESULT).getCells())


def _tidy(value: str | float | None) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < _EXACT else float(f"{value:.15g}")
    return {"error": "#ERROR"} if value is None else value


def _epoch(doc: Document) -> datetime:
    day = doc.model.NullDate
    return datetime(day.Year, day.Month, day.Day)


def _kind_of_format(doc: Document, key: int) -> int:
    return int(doc.model.getNumberFormats().getByKey(key).Type)


def _date(epoch: datetime, days: float) -> Any:
    try:
        return {"date": (epoch + timedelta(seconds=round(days * 86400))).isoformat(" ").removesuffix(" 00:00:00")}
    except OverflowError:
        return days


def _places(area: Area, part: Area) -> Iterator[tuple[int, int]]:
    rows = range(part.top - area.top, part.bottom - area.top + 1)
    return itertools.product(rows, range(part.left - area.left, part.right - area.left + 1))


def _special(cell: Marked | bool, epoch: datetime) -> tuple[Any, str | float]:
    """Its kind, which is "formula" or the format that it needs, and its value."""
    if isinstance(cell, bool):
        return _LOGICAL, float(cell)
    ((kind, text),) = cell.items()
    if not text.strip():
        return 0, ""
    if kind == "formula":
        return kind, native(text)
    try:
        number = float(text) if kind == "number" else (datetime.fromisoformat(text.strip()) - epoch) / _DAY
    except (ValueError, TypeError):
        number = math.nan
    if not math.isfinite(number):
        example = "1234.5" if kind == "number" else "2026-01-31 or 2026-01-31 14:30"
        raise Refusal(f"{quote(text)} is not a {kind}. Write it like {example}.")
    return 0 if kind == "number" else _DATE if number.is_integer() else _DATE | _TIME, number


def _runs(area: Area, special: list[tuple[int, int, Any, Any]]) -> Iterator[tuple[Any, Area, list[Any]]]:
    """Cells of one kind that lie below each other."""
    ordered = enumerate(sorted(special, key=lambda it: it[:2]))
    for (column, _, kind), run in itertools.groupby(ordered, lambda it: (it[1][0], it[1][1] - it[0], it[1][2])):
        cells = [cell for _, cell in run]
        yield kind, area.part(column, cells[0][1], height=len(cells)), [cell[3] for cell in cells]
