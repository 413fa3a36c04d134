"""Reading and writing cells."""

from __future__ import annotations

from typing import Annotated, Any

from pilot.bridges.helper.calc import values as block
from pilot.bridges.helper.calc.addresses import Area, area_of, column_of, headings_of, hidden_rows, sheet_of, used_area
from pilot.bridges.helper.calc.finding import headed, table_in
from pilot.bridges.helper.calc.formulas import extended, shifted
from pilot.bridges.helper.calc.values import Cell, Rows
from pilot.bridges.helper.methods import Facts, Limits, Listing, Name, Ordinal, Refusal, edits, given, reads
from pilot.bridges.helper.office.bindings import members
from pilot.bridges.helper.office.documents import Document

_RESULTS_SHOWN = 5
_HIDDEN_SHOWN = 200


@reads
def calc_get_workbook_info(doc: Document) -> Listing:
    """The sheets, each with its used range and headings."""
    sheets = []
    for sheet in members(doc.model.Sheets):
        used = used_area(sheet)
        rest = headed(used)
        extras = given(
            headings_row=rest.top + 1 if rest.top else None,
            hidden=not sheet.IsVisible or None,
            protected=sheet.isProtected() or None,
            charts=sheet.Charts.Count or None,
            pivot_tables=sheet.DataPilotTables.Count or None,
        )
        sheets.append({"sheet": sheet.Name, "range": str(used), "headings": headings_of(rest), **extras})
    return Listing(sheets, {"document": doc.title, "active_sheet": doc.view.getActiveSheet().Name})


@reads
def calc_get_active_sheet_data(doc: Document) -> Listing:
    """Every row of the active sheet, by its number."""
    return calc_read_range(doc)


@reads
def calc_read_range(doc: Document, range: Name | None = None, sheet: Name | None = None) -> Listing:
    area = area_of(doc, range, sheet)
    return _listing(area, block.read(doc, area))


@reads
def calc_read_cell(doc: Document, cell: Name, sheet: Name | None = None) -> Any:
    area = area_of(doc, cell, sheet)
    if area.width * area.height > 1:
        raise Refusal(f"{area} is more than one cell. Use calc_read_range.")
    value = block.read(doc, area)[0][0]
    return value.get("date", value) if isinstance(value, dict) else value


@reads
def calc_read_formulas(doc: Document, range: Name | None = None, sheet: Name | None = None) -> Listing:
    """Like `calc_read_range`, with formulas in place of their results."""
    area = area_of(doc, range, sheet)
    rows = block.read(doc, area)
    for row, texts in zip(rows, area.cells.getFormulaArray(), strict=True):
        row[:] = [
            {"formula": text} if text[:1] == "=" and text != it else it for it, text in zip(row, texts, strict=True)
        ]
    return _listing(area, rows)


@edits
def calc_write_range(doc: Document, range: Name, values: Rows, sheet: Name | None = None) -> Facts:
    """`values` is a list of rows. `range` may be just the top left cell."""
    area = area_of(doc, range, sheet, may_be_protected=True)
    if area.width * area.height > 1 and (area.height, area.width) != (len(values), len(values[0])):
        raise Refusal(
            f"{area} has {area.height} rows of {area.width}, but values has {len(values)} of {len(values[0])}."
        )
    return _written(block.write(doc, area, values))


@edits
def calc_append_rows(doc: Document, values: Rows, sheet: Name | None = None) -> Facts:
    """Add rows to the end of the table. They go above its totals, which then take them in."""
    used = area_of(doc, None, sheet, may_be_protected=True)
    if not used.cells.queryContentCells(block.CONTENTS).Count:
        return _written(block.write(doc, used, values))
    table = table_in(headed(used))
    records, count = table.area, len(values)
    if table.has_more_below:
        return _written(block.write(doc, used.part(records.left - used.left, used.height), values))
    below = records.part(0, records.height, max(records.width, len(values[0])), used.bottom - records.bottom + 1)
    if below.cells.queryContentCells(block.CONTENTS).Count:
        sheet_of(doc, sheet).Rows.insertByIndex(below.top, count)
    if table.totals:
        totals = table.totals.part(0, count, table.totals.width)
        for column, old in enumerate(totals.cells.getFormulaArray()[0]):
            if old.startswith("=") and (new := extended(old, records.bottom + 1, count)) != old:
                totals.cells.getCellByPosition(column, 0).setFormula(new)
    return _written(block.write(doc, below, values))


@edits
def calc_set_column_values(
    doc: Document,
    column_name: Name,
    values: Annotated[list[Cell], Limits(min_length=1)],
    start_row: Ordinal | None = None,
    sheet: Name | None = None,
) -> Facts:
    """Write downwards, by default from below the heading."""
    table = headed(area_of(doc, None, sheet, may_be_protected=True), column_name)
    column = column_of(table, column_name, spare=26)
    corner = table.part(column, 1 if start_row is None else start_row - 1 - table.top)
    if start_row is None and (totals := table_in(table).totals) and corner.top + len(values) > totals.top:
        raise Refusal(f"{len(values)} values would reach the totals in row {totals.top + 1}. Insert rows first.")
    return _written(block.write(doc, corner, [[it] for it in values]))


@edits
def calc_set_formula(doc: Document, range: Name, formula: Name, sheet: Name | None = None) -> Facts:
    """Give the first cell's formula. It is filled over the range, with its relative references moving along."""
    area = area_of(doc, range, sheet)
    block.require_within_limit(area)
    block.write(doc, area, _filled(formula, area))
    first = area.part(0, 0, min(area.width, _RESULTS_SHOWN), min(area.height, _RESULTS_SHOWN))
    return _written(area) | {"first_results": block.read(doc, first)}


@edits
def calc_clear_range(doc: Document, range: Name, sheet: Name | None = None) -> None:
    """Empty the cells, and keep their formats."""
    area_of(doc, range, sheet).cells.clearContents(block.CONTENTS)


def _filled(formula: str, area: Area) -> list[list[Cell]]:
    return [[{"formula": shifted(formula, x, y)} for x in range(area.width)] for y in range(area.height)]


def _listing(area: Area, rows: list[list[Any]]) -> Listing:
    spans = [f"{it[0]}-{it[-1]}" if it[1:] else str(it[0]) for it in hidden_rows(area)]
    hidden = ", ".join(spans[:_HIDDEN_SHOWN]) + " and more" * (len(spans) > _HIDDEN_SHOWN)
    return Listing(rows, given(sheet=area.sheet.Name, range=str(area), hidden_rows=hidden or None), first=area.top + 1)


def _written(area: Area) -> Facts:
    return {"sheet": area.sheet.Name, "written": str(area)}
