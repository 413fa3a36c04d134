"""Filters, including those that a person has set with a heading's button."""

from __future__ import annotations

from typing import Literal

from pilot.bridges.helper.calc.addresses import Area, area_at, column_of, hidden_rows, sheet_of
from pilot.bridges.helper.calc.finding import known_ranges, table_of
from pilot.bridges.helper.methods import Facts, Name, Refusal, edits
from pilot.bridges.helper.office.bindings import Uno, struct
from pilot.bridges.helper.office.documents import Document

_OPERATORS = {"=": 2, "!=": 3, ">": 4, ">=": 5, "<": 6, "<=": 7, "contains": 12}
_BY_NUMBER, _BY_TEXT = 0, 1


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
    table = table_of(doc, range, sheet, column_name)
    column = column_of(table, column_name)
    number = _number_in(table.part(column, 0, height=table.height), value) if operator != "contains" else None
    text = f"{value:.15g}" if isinstance(value, float) else value
    wanted = struct("sheet.FilterFieldValue", IsNumeric=number is not None, NumericValue=number or 0, StringValue=text)
    condition = struct("sheet.TableFilterField3", Field=column, Operator=_OPERATORS[operator], Values=(wanted,))
    starts = (table.left, table.top)
    known = next((it for it, area in _filtered(doc, table.sheet) if (area.left, area.top) == starts), None)
    others = [it for it in _conditions_of(known) if it.Field != column] if known else []
    if any(it.Values[1:] for it in others):
        _refilter(doc, known, table, (*others, condition))
    else:
        _filter(table, (*others, condition))
    return {"rows_shown": table.height - 1 - sum(map(len, hidden_rows(table)))}


@edits
def calc_clear_filter(doc: Document, range: Name | None = None, sheet: Name | None = None) -> None:
    for table in [table_of(doc, range, sheet)] if range else [it for _, it in _filtered(doc, sheet_of(doc, sheet))]:
        _filter(table, ())


def _number_in(column: Area, value: str | float) -> float | None:
    """A text is compared as a number with a column of numbers, because a playbook's values are all text."""
    try:
        return float(value) if isinstance(value, float) or column.cells.queryContentCells(1).Count else None
    except ValueError:
        return None


def _filtered(doc: Document, sheet: Uno) -> list[tuple[Uno, Area]]:
    return [(it, area_at(sheet, it.getDataArea())) for it in known_ranges(doc, sheet) if _conditions_of(it)]


def _conditions_of(known: Uno) -> tuple[Uno, ...]:
    return tuple(known.getFilterDescriptor().getFilterFields3())


def _set_conditions(plan: Uno, conditions: tuple[Uno, ...]) -> None:
    for condition in conditions:
        # The office gives a value's kind in one field, and takes it from another.
        values = condition.Values
        for it in values:
            it.FilterType = it.FilterType or (_BY_NUMBER if it.IsNumeric else _BY_TEXT)
        condition.Values = values
    plan.setFilterFields3(conditions)


def _filter(table: Area, conditions: tuple[Uno, ...]) -> None:
    plan = table.cells.createFilterDescriptor(True)
    plan.ContainsHeader = True
    _set_conditions(plan, conditions)
    table.cells.filter(plan)


def _refilter(doc: Document, known: Uno, table: Area, conditions: tuple[Uno, ...]) -> None:
    """A range's own `filter` keeps only the first of the values that are ticked in a column's list."""
    area = area_at(table.sheet, known.getDataArea())
    if conditions[-1].Field >= area.width or table.bottom > area.bottom:
        raise Refusal(f"The filter on {area} does not cover all of {table}. Clear it first.")

    def apply(wanted: tuple[Uno, ...]) -> None:
        with doc.unrecorded():
            _set_conditions(known.getFilterDescriptor(), wanted)

    old = _conditions_of(known)
    doc.on_undo(lambda: apply(old), lambda: apply(conditions))
    apply(conditions)
    before = area.cells.getFormulaArray()
    known.refresh()
    if area.cells.getFormulaArray() != before:
        raise Refusal(f"Adding to this filter would also repeat the last sort of {area}. Sort again, or clear it.")
