"""The file of `--out`: each row, and how it went."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from pilot.core.result import RowResult
from pilot.playbooks.sheets.destination import OUTCOME_SUFFIXES, check_suffix, replace_file
from pilot.playbooks.sheets.grid import column_letters, tidy
from pilot.playbooks.sheets.guarding import OUTCOME_COLUMNS, guard
from pilot.playbooks.sheets.records import as_text
from pilot.playbooks.sheets.sheet import Sheet, column_key
from pilot.playbooks.sheets.xml_text import escape_for_cell

_NOT_RUN = "not_run"
_LONGEST_CELL = 32_767
_CUT = "… (cut short; a .json file holds all of it)"

_Table = list[list[JsonValue]]


def write_outcomes(path: Path, sheet: Sheet, results: Sequence[RowResult]) -> None:
    """Write every row of `sheet`. One that has no result gets the status `not_run`."""
    check_suffix(path, OUTCOME_SUFFIXES)
    outputs = list(dict.fromkeys(name for result in results for name in result.outputs))
    by_number = {result.row: result for result in results}
    table: _Table = [[*_header(sheet.columns, outputs)]]
    for row in sheet.rows:
        result = by_number.get(row.number)
        outcome = [result.status, result.reason, result.run_id] if result else [_NOT_RUN, "", None]
        read = [result.outputs.get(name) if result else None for name in outputs]
        table.append([*(row.values[column] for column in sheet.columns), *outcome, *read])
    encode = {".csv": _as_csv, ".xlsx": _as_workbook, ".json": _as_json}[path.suffix.lower()]
    replace_file(path, encode(table))


def _header(columns: Sequence[str], outputs: Sequence[str]) -> list[str]:
    names, taken = list(columns), {"", *map(column_key, columns)}
    for prefix, added in (("pilot_", OUTCOME_COLUMNS), ("output_", outputs)):
        for name in added:
            while column_key(name) in taken:
                name = prefix + name
            taken.add(column_key(name))
            names.append(name)
    return names


def _cell(value: JsonValue) -> str:
    text = re.sub("[\0\ud800-\udfff]", "\ufffd", as_text(value))
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - len(_CUT)] + _CUT


def _as_csv(table: _Table) -> bytes:
    text = io.StringIO()
    # Quoting all of them keeps a spreadsheet that splits at semicolons from finding a formula inside a value.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([guard(tidy(_cell(value))) for value in row] for row in table)
    # Without the byte-order mark, Excel reads the file in the computer's code page.
    return text.getvalue().encode("utf-8-sig")


def _as_json(table: _Table) -> bytes:
    records = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
    return (json.dumps(records, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")


def _as_workbook(table: _Table) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    worksheet = book.create_sheet("Outcomes")
    worksheet.freeze_panes = "A2"
    for index, column in enumerate(zip(*table[:100], strict=True)):
        worksheet.column_dimensions[column_letters(index)].width = min(max(len(_cell(it)) for it in column) + 2, 60)
    for row in table:
        cells = [WriteOnlyCell(worksheet, escape_for_cell(_cell(value))) for value in row]
        for cell in cells:
            # The type keeps it text now, and the format keeps it text once it is edited.
            cell.data_type, cell.number_format = "s", "@"
        worksheet.append(cells)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
