"""Sorting, filtering, summing up and charting a table: a range whose first row holds headings."""

from __future__ import annotations

import itertools
from typing import Literal

from pilot.bridges.helper.calc import values as block
from pilot.bridges.helper.calc.addresses import Area, area_at, area_of, column_of, sheet_of
from pilot.bridges.helper.calc.layout import calc_add_sheet
from pilot.bridges.helper.methods import Facts, Name, Refusal, edits, quote
from pilot.bridges.helper.office.bindings import Uno, enum, members, options, struct, typed
from pilot.bridges.helper.office.documents import Document

_OPERATORS = {"=": 2, "!=": 3, ">": 4, ">=": 5, "<": 6, "<=": 7, "contains": 12}
_DIAGRAMS = {"column": "Bar", "bar": "Bar", "line": "Line", "pie": "Pie", "area": "Area", "scatter": "XY"}
_CHART_WIDTH, _CHART_HEIGHT = 14_000, 8_000
_MOST_PIVOT_ROWS_SHOWN = 30


@edits
def calc_sort_column(
    doc: Document, column_name: Name, ascending: bool = True, range: Name | None = None, sheet: Name | None = None
) -> Facts:
    """Sort the table's whole rows by one column. To leave out a row of totals, give the `range` with its headings."""
    table = area_of(doc, range, sheet)
    key = struct("table.TableSortField", Field=column_of(table, column_name), IsAscending=ascending)
    keys = typed("[]com.sun.star.table.TableSortField", (key,))
    table.cells.sort(options(SortFields=keys, ContainsHeader=True, BindFormatsToContent=True))
    return {"range": str(table)}


@edits
def calc_set_filter(
    doc: Document,
    column_name: Name,
    value: str | float,
    operator: Literal["=", "!=", ">", ">=", "<", "<=", "contains"] = "=",
    range: Name | None = None,
    sheet: Name | None = None,
) -> Facts:
    """Show only the rows that match. It adds to the filters on other columns."""
    table = area_of(doc, range, sheet)
    column = column_of(table, column_name)
    condition = struct("sheet.TableFilterField2", Field=column, Operator=_OPERATORS[operator])
    number = _number_in(table.part(column, 0, height=table.height), value) if operator != "contains" else None
    condition.IsNumeric, condition.NumericValue = number is not None, number or 0
    condition.StringValue = f"{value:.15g}" if isinstance(value, float) else value
    others = [it for it in table.cells.createFilterDescriptor(False).getFilterFields2() if it.Field != column]
    _filter(table, (*others, condition))
    shown = table.part(0, 0, height=table.height).cells.queryVisibleCells().getRangeAddresses()
    return {"rows_shown": sum(it.EndRow - it.StartRow + 1 for it in shown) - 1}


@edits
def calc_clear_filter(doc: Document, range: Name | None = None, sheet: Name | None = None) -> None:
    _filter(area_of(doc, range, sheet), ())


@edits
def calc_create_pivot_table(
    doc: Document,
    row_fields: list[Name],
    value_field: Name,
    function: Literal["sum", "count", "average", "min", "max"] = "sum",
    column_fields: list[Name] | None = None,
    target_sheet: Name = "Pivot",
    range: Name | None = None,
    sheet: Name | None = None,
) -> Facts:
    """The fields are columns. It goes on `target_sheet`, which must be new or empty."""
    table = area_of(doc, range, sheet, may_be_protected=True)
    roles = [(it, "ROW") for it in row_fields] + [(it, "COLUMN") for it in column_fields or ()]
    fields = [(column_of(table, name), role) for name, role in (*roles, (value_field, "DATA"))]
    if not doc.model.Sheets.hasByName(target_sheet):
        calc_add_sheet(doc, target_sheet)
    target = sheet_of(doc, target_sheet)
    if target.queryContentCells(block.CONTENTS).Count:
        raise Refusal(f"The sheet {quote(target_sheet)} is not empty. Give another target_sheet.")
    pivots = target.getDataPilotTables()
    plan = pivots.createDataPilotDescriptor()
    plan.setSourceRange(table.cells.getRangeAddress())
    plan.ShowFilterButton = False
    for column, role in fields:
        field = plan.getDataPilotFields().getByIndex(column)
        field.Orientation = enum("sheet.DataPilotFieldOrientation", role)
        if role == "DATA":
            field.Function = enum("sheet.GeneralFunction", function.upper())
    pivots.insertNewByName("", target.getCellByPosition(0, 0).getCellAddress(), plan)
    made = area_at(target, pivots.getByIndex(0).getOutputRange())
    first = made.part(0, 0, made.width, min(made.height, _MOST_PIVOT_ROWS_SHOWN))
    return {"sheet": target.Name, "range": str(made), "first_rows": block.read(doc, first)}


@edits
def calc_insert_chart(
    doc: Document,
    chart_type: Literal["column", "bar", "line", "pie", "area", "scatter"],
    columns: list[Name] | None = None,
    title: str | None = None,
    range: Name | None = None,
    sheet: Name | None = None,
) -> None:
    """Chart the table, or some of its `columns`, beside it. The first column gives the labels."""
    table = area_of(doc, range, sheet)
    areas = [table.part(column_of(table, it), 0, height=table.height) for it in columns or ()] or [table]
    charts = table.sheet.Charts
    taken = {name for it in members(doc.model.Sheets) for name in it.Charts.getElementNames()}
    name = next(it for number in itertools.count(1) if (it := f"Chart {number}") not in taken)
    corner = table.part(table.width + 1, 0).cells.Position
    top = corner.Y + charts.Count * _CHART_HEIGHT
    place = struct("awt.Rectangle", X=corner.X, Y=top, Width=_CHART_WIDTH, Height=_CHART_HEIGHT)
    has_labels = chart_type != "scatter" and sum(it.width for it in areas) > 1
    charts.addNewByName(name, place, tuple(it.cells.getRangeAddress() for it in areas), True, has_labels)
    chart = charts.getByName(name).getEmbeddedObject()
    chart.setDiagram(chart.createInstance(f"com.sun.star.chart.{_DIAGRAMS[chart_type]}Diagram"))
    if chart_type == "bar":
        chart.getDiagram().Vertical = True
    if title:
        chart.HasMainTitle = True
        chart.getTitle().String = title


def _number_in(column: Area, value: str | float) -> float | None:
    """A text is compared as a number with a column of numbers, because a playbook's values are all text."""
    try:
        return float(value) if isinstance(value, float) or column.cells.queryContentCells(1).Count else None
    except ValueError:
        return None


def _filter(table: Area, conditions: tuple[Uno, ...]) -> None:
    plan = table.cells.createFilterDescriptor(True)
    plan.ContainsHeader = True
    plan.setFilterFields2(conditions)
    table.cells.filter(plan)
