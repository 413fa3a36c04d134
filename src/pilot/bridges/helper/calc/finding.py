"""Find the table on a sheet that also has a title, totals or notes, so that none of those is taken for a record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pilot.bridges.helper.calc.addresses import Area, area_at, area_of, column_letters, used_area
from pilot.bridges.helper.calc.values import CONTENTS
from pilot.bridges.helper.methods import Refusal
from pilot.bridges.helper.office.bindings import Uno, members
from pilot.bridges.helper.office.documents import Document

_FIRST_ROWS, _LAST_ROWS = 30, 8
_TOTAL = re.compile(r"\s*(grand |sub-?)?totals?:?\s*", re.I)
_SUMMING = re.compile(r"=.*\b(SUM|SUBTOTAL|AVERAGE|COUNTA?)\(")


@dataclass(frozen=True)
class Table:
    area: Area
    """The headings and the records."""
    totals: Area | None
    has_more_below: bool
    """After an empty row or a total come rows that may be further records, or another table."""


def headed(used: Area, heading: str = "") -> Area:
    """What a sheet holds from its row of headings down. A `heading` that is asked for helps to tell that row."""
    first = used.part(0, 0, used.width, min(used.height, _FIRST_ROWS)).cells.getDataArray()
    rows = [[str(it).strip().casefold() for it in row if it != ""] for row in first]
    widest = max(map(len, rows))
    likely = next(at for at, row in enumerate(rows) if len(row) >= max(min(2, widest), widest / 2))
    possible = [likely, *reversed(range(likely)), *(at for at in range(likely + 1, len(rows)) if not rows[at - 1])]
    found = next((at for at in possible if heading.strip().casefold() in rows[at]), likely)
    return replace(used, top=used.top + found)


def table_in(rest: Area) -> Table:
    """`rest` starts at the headings. The table ends at an empty column, an empty row or its totals."""
    sheet = rest.sheet
    start = next((at for at, it in enumerate(rest.part(0, 0, rest.width).cells.getDataArray()[0]) if it != ""), 0)
    cursor = sheet.createCursorByRange(rest.part(start, 0).cells)
    cursor.collapseToCurrentRegion()
    area = replace(area_at(sheet, cursor.getRangeAddress()), top=rest.top)
    first = max(area.top + 2, area.bottom + 1 - _LAST_ROWS)
    rows = _rows(replace(area, top=first, bottom=min(rest.bottom, area.bottom + _LAST_ROWS)))
    total = next((number for number, row in rows.items() if _is_total(row, area.left, number)), None)
    if total is not None and any(any(row) for number, row in rows.items() if area.bottom < number < total):
        total = None
    # Tax and a grand total follow a subtotal, and are no records either.
    end = area.bottom if total is None else max(total, area.bottom)
    below = _rows(replace(area, top=end + 1, bottom=min(rest.bottom, end + _FIRST_ROWS)))
    has_more = any(sum(map(bool, row)) >= min(2, area.width) for row in below.values())
    has_more = has_more or _has_content(replace(area, top=end + _FIRST_ROWS + 1, bottom=rest.bottom))
    if total is None:
        return Table(area, None, has_more)
    has_more = has_more or any(_is_record(rows[it], rows[total]) for it in range(total + 1, end + 1))
    records = replace(area, bottom=min(area.bottom, total - 1))
    return Table(records, replace(area, top=total, bottom=total), has_more)


def table_of(doc: Document, range: str | None, sheet: str | None, heading: str = "", *, reads: bool = False) -> Area:
    """Refuses where it could only guess, since a sort of too few columns, or of too many, tears rows apart."""
    area = area_of(doc, range, sheet, may_be_protected=reads)
    if range is not None:
        return area if re.search(r"\d$", range.strip()) else _within(area, heading)
    rest = headed(area, heading)
    table = table_in(rest)
    found, records = table.area, replace(rest, top=rest.top + 1, bottom=table.area.bottom)
    beside = replace(records, right=found.left - 1), replace(records, left=found.right + 1)
    if table.has_more_below or (any(map(_has_content, beside)) and not _is_declared(doc, found)):
        raise Refusal(f"The table may be {found}, or reach further within {rest}. Give its range, with the headings.")
    return found


def _within(columns: Area, heading: str) -> Area:
    """Whole columns, as in A:D, say nothing of where the rows start and end."""
    rest = headed(columns, heading)
    table = table_in(replace(used_area(columns.sheet), top=rest.top, left=rest.left))
    return rest if table.has_more_below else replace(rest, bottom=table.area.bottom)


def _rows(area: Area) -> dict[int, tuple[str, ...]]:
    return dict(enumerate(area.cells.getFormulaArray(), area.top)) if area.height > 0 else {}


def _has_content(area: Area) -> bool:
    return area.width > 0 and area.height > 0 and bool(area.cells.queryContentCells(CONTENTS).Count)


def _is_total(row: tuple[str, ...], left: int, number: int) -> bool:
    """It is labelled so, or sums up its own column. A range like A$2:A7 is a running count, which a record may have."""
    for column, text in enumerate(row, left):
        own = rf"\$?{column_letters(column)}"
        above = re.search(rf"[(;]{own}(\$?)\d+:{own}\1(\d+)\)", text)
        if _SUMMING.match(text) and ((above and int(above[2]) <= number) or re.match(r"=SUBTOTAL\(.*\[", text)):
            return True
    return bool(_TOTAL.fullmatch(next(filter(None, row), "")))


def _is_record(row: tuple[str, ...], totals: tuple[str, ...]) -> bool:
    """Of a row below a total. A line for tax is worked out, and hardly fuller than the total's."""
    filled = sum(map(bool, row))
    return filled > sum(map(bool, totals)) + 1 or (filled > 1 and not any(it.startswith("=") for it in row))


def _is_declared(doc: Document, table: Area) -> bool:
    """As a named table, or by the buttons of a filter."""
    declared = (it for it in known_ranges(doc, table.sheet) if it.AutoFilter or not it.Name.startswith("__"))
    areas = (area_at(table.sheet, it.getDataArea()) for it in declared)
    return any((it.left, it.top, it.right) == (table.left, table.top, table.right) for it in areas)


def known_ranges(doc: Document, sheet: Uno) -> Iterator[Uno]:
    """The named tables, and the range that was last sorted or filtered."""
    index, unnamed = sheet.getRangeAddress().Sheet, doc.model.getPropertyValue("UnnamedDatabaseRanges")
    yield from (it for it in members(doc.model.DatabaseRanges) if it.getDataArea().Sheet == index)
    if unnamed.hasByTable(index):
        yield unnamed.getByTable(index)
