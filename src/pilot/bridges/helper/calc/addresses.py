"""Sheets, ranges and columns, from the names that people give them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from pilot.bridges.helper.methods import Refusal, listed, named, quote
from pilot.bridges.helper.office.bindings import Uno, members
from pilot.bridges.helper.office.documents import Document

_CORNER = r"\$?([A-Z]{1,3})?\$?([1-9][0-9]{0,7})?"
_RANGE = re.compile(rf"(?:\$?('(?:[^']|'')+'|[^'!]+)[!.])?{_CORNER}(?::{_CORNER})?", re.I | re.A)


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    return sum((ord(it) - ord("A") + 1) * 26**place for place, it in enumerate(reversed(letters.upper()))) - 1


@dataclass(frozen=True)
class Area:
    """Counted from 0, with both ends included."""

    sheet: Uno
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def cells(self) -> Uno:
        columns, rows = self.sheet.Columns.Count, self.sheet.Rows.Count
        if self.right >= columns or self.bottom >= rows:
            raise Refusal(f"{self} is outside the sheet, which ends at {column_letters(columns - 1)}{rows}.")
        return self.sheet.getCellRangeByPosition(self.left, self.top, self.right, self.bottom)

    def part(self, column: int, row: int, width: int = 1, height: int = 1) -> Area:
        left, top = self.left + column, self.top + row
        return Area(self.sheet, left, top, left + width - 1, top + height - 1)

    def __str__(self) -> str:
        first, last = f"{column_letters(self.left)}{self.top + 1}", f"{column_letters(self.right)}{self.bottom + 1}"
        return first if first == last else f"{first}:{last}"


def area_at(sheet: Uno, address: Uno) -> Area:
    return Area(sheet, address.StartColumn, address.StartRow, address.EndColumn, address.EndRow)


def sheet_of(doc: Document, name: str | None, *, may_be_protected: bool = False) -> Uno:
    sheets = doc.model.Sheets
    if name is None:
        sheet = doc.view.getActiveSheet()
    else:
        sheet = sheets.getByName(named(name, [(it, it) for it in sheets.getElementNames()], "sheet"))
    if doc.is_being_edited and not may_be_protected and sheet.isProtected():
        raise Refusal(f"The sheet {quote(sheet.Name)} is protected.")
    return sheet


def used_area(sheet: Uno) -> Area:
    """What has content. Formats alone do not count."""
    filled = sheet.queryContentCells(1 | 2 | 4 | 16).getRangeAddresses()
    if not filled:
        return Area(sheet, 0, 0, 0, 0)
    left, top = min(it.StartColumn for it in filled), min(it.StartRow for it in filled)
    return Area(sheet, left, top, max(it.EndColumn for it in filled), max(it.EndRow for it in filled))


def area_of(doc: Document, text: str | None, sheet_name: str | None, *, may_be_protected: bool = False) -> Area:
    """Whole columns and rows, as in B:D, end where the content does."""
    if text is None:
        return used_area(sheet_of(doc, sheet_name, may_be_protected=may_be_protected))
    found = _RANGE.fullmatch(text.strip())
    prefix, *corners = found.groups("") if found else [""] * 5
    if not any(corners[2:]) and all(corners[:2]):
        corners[2:] = corners[:2]
    first_column, first_row, last_column, last_row = corners
    if not any(corners) or bool(first_column) != bool(last_column) or bool(first_row) != bool(last_row):
        raise Refusal(f"{quote(text)} is not a range. Write it like B2, A1:C10, B:B or Sheet2!A1:C10.")
    if prefix:
        sheet_name = prefix[1:-1].replace("''", "'") if prefix[0] == "'" else prefix
    sheet = sheet_of(doc, sheet_name, may_be_protected=may_be_protected)
    columns = sorted(column_index(it) for it in (first_column, last_column) if it) or [0, used_area(sheet).right]
    rows = sorted(int(it) - 1 for it in (first_row, last_row) if it) or [0, used_area(sheet).bottom]
    return Area(sheet, columns[0], rows[0], columns[1], rows[1])


def merges_in(area: Area) -> list[Area]:
    """The merged cells that it touches. Where there are none, that takes a few round trips at any size."""
    whole = _with_merged(area).cells
    if not whole.getIsMerged():
        return []
    # Only the first cell of a merge has that format.
    alike = (it for it in members(whole.getUniqueCellFormatRanges()) if it.getByIndex(0).getIsMerged())
    firsts = [area_at(area.sheet, it) for ranges in alike for it in ranges.getRangeAddresses()]
    return [_with_merged(it.part(x, y)) for it in firsts for x in range(it.width) for y in range(it.height)]


def _with_merged(area: Area) -> Area:
    cursor = area.sheet.createCursorByRange(area.cells)
    cursor.collapseToMergedArea()
    return area_at(area.sheet, cursor.getRangeAddress())


def hidden_rows(area: Area) -> list[range]:
    """By their numbers, whether a filter or a person has hidden them."""
    across = replace(area, left=0, right=area.sheet.Columns.Count - 1)
    shown = sorted({(it.StartRow, it.EndRow) for it in across.cells.queryVisibleCells().getRangeAddresses()})
    ends = [area.top - 1, *(it for span in shown for it in span), area.bottom + 1]
    return [it for last, first in zip(ends[::2], ends[1::2], strict=True) if (it := range(last + 2, first + 1))]


def headings_of(table: Area) -> list[str]:
    row = table.part(0, 0, table.width).cells
    values = row.getDataArray()[0]
    return [it if isinstance(it, str) else row.getCellByPosition(at, 0).getString() for at, it in enumerate(values)]


def column_of(table: Area, name: str, *, spare: int = 0) -> int:
    """Counted from the table's first. A heading goes before a letter, which may name `spare` columns past the table."""
    headings = headings_of(table)
    if any(it.strip().casefold() == name.strip().casefold() for it in headings):
        return named(name, [(it, index) for index, it in enumerate(headings) if it], "column")
    # Or "Qty" would be taken for column QTY.
    if re.fullmatch("[A-Z]{1,3}", name) and 0 <= column_index(name) - table.left < table.width + spare:
        return column_index(name) - table.left
    raise Refusal(
        f"There is no column {quote(name)}. The headings in row {table.top + 1} are: {listed(filter(None, headings))}. "
        f"The letters are {column_letters(table.left)} to {column_letters(table.right + spare)}."
    )
