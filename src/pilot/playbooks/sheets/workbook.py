"""XLSX."""

from __future__ import annotations

import io
import warnings
import zipfile
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl import load_workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import CALENDAR_MAC_1904, to_excel
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.display import BUILT_IN_BY_SYSTEM, UnshowableError, show_number, show_text
from pilot.playbooks.sheets.grid import HEADER_WITHIN, MAX_COLUMNS, MAX_UNPACKED_BYTES, Grid, Line, check_size, tidy
from pilot.playbooks.sheets.header import Wanted, likeliest_header
from pilot.playbooks.sheets.xml_text import unescape_cell


class _Parser(WorkSheetParser):
    """openpyxl's public readers either drop hidden rows' flags and merges, or build every cell of a merged range."""

    def parse_cell(self, element: Element) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        cell["uncomputed"] = cell["value"] is None and not empty_text and element.find(FORMULA_TAG) is not None
        return cell


def read_workbook(name: str, data: bytes, wanted: Wanted) -> Grid:
    if not data:
        return Grid(name)
    try:
        _check_package(name, data)
        with warnings.catch_warnings():
            # They are about parts that would be lost on saving.
            warnings.simplefilter("ignore")
            book = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            grids = {
                sheet.title: _read_worksheet(f"{name} (worksheet {sheet.title})" if visible[1:] else name, book, sheet)
                for sheet in visible
            }
    except UsageError:
        raise
    except Exception as error:  # A damaged file can fail in zipfile, zlib, the XML parser or anywhere in openpyxl.
        raise UsageError(
            f"{name} is damaged or is not an XLSX workbook ({error}). Open it in a spreadsheet and save it again."
        ) from error
    return _choose(name, {title: grid for title, grid in grids.items() if grid.lines}, wanted)


def _check_package(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
            raise UsageError(
                f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Copy the rows to a new file."
            )
        cells = 0
        for part in package.infolist():
            with package.open(part) as file:
                content = file.read(part.file_size)
            if part.filename.endswith((".xml", ".rels")) and b"<!ENTITY" in content:
                raise ValueError("it declares XML entities")
            if "worksheets/" in part.filename:
                # Counting tags gives lower bounds in a fraction of the time that parsing takes.
                cells += content.count(b"</c>")
                check_size(name, content.count(b"</c></row>") - HEADER_WITHIN, cells)


def _choose(name: str, grids: dict[str, Grid], wanted: Wanted) -> Grid:
    if not grids:
        return Grid(name)
    found = {title: wanted.found_in(likeliest_header(grid, wanted)) for title, grid in grids.items()}
    # A worksheet that lacks only optional columns could still be the one that is meant.
    counts = {title: required if wanted.required else optional for title, (required, optional) in found.items()}
    best = [title for title, count in counts.items() if count == max(counts.values())]
    if len(best) > 1 and counts[best[0]] >= len(Wanted(wanted.required, ()).spellings()):
        raise UsageError(
            f"{name} has several worksheets that could hold the rows: {', '.join(best)}. "
            "Hide the others, or save the right one as a file of its own."
        )
    return grids[best[0]]


def _read_worksheet(name: str, book: Any, sheet: Any) -> Grid:
    codes = [_format_code(book, style.numFmtId) for style in book._cell_styles] or ["General"]
    grid = Grid(name)
    with sheet._get_source() as source:
        parser = _Parser(source, sheet._shared_strings, data_only=True)
        for number, cells in parser.parse():
            layout: Any = parser.row_dimensions.pop(str(number), {})
            line = Line(number, [], hidden=layout.get("hidden") in ("1", "true") or layout.get("ht") == "0")
            for cell in cells:
                try:
                    _put(line, cell["column"] - 1, tidy(_show(cell, codes[cell["style_id"] or 0], book)))
                except UnshowableError as error:
                    _put(line, cell["column"] - 1, "?")
                    line.faults[cell["column"] - 1] = str(error)
            grid.add(line)
    if parser.merged_cells:
        _spread_merges(grid, [merge.bounds for merge in parser.merged_cells.mergeCell])
    return grid


def _format_code(book: Any, number: int) -> str | None:
    if number >= BUILTIN_FORMATS_MAX_SIZE:
        return str(book._number_formats[number - BUILTIN_FORMATS_MAX_SIZE])
    return BUILT_IN_BY_SYSTEM.get(number) or BUILTIN_FORMATS.get(number)


def _show(cell: dict[str, Any], code: str | None, book: Any) -> str:
    value = cell["value"]
    if cell["uncomputed"]:
        raise UnshowableError("is a formula with no saved result. Open the file in a spreadsheet and save it again.")
    if value is None:
        return ""
    if cell["data_type"] == "e":
        raise UnshowableError(f"holds the error {value}. Correct or clear it.")
    if isinstance(value, str):
        return show_text(unescape_cell(value), code)
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        value = to_excel(value, book.epoch)  # type: ignore[no-untyped-call]
    return show_number(value, code, from_1904=book.epoch == CALENDAR_MAC_1904)


def _put(line: Line, index: int, text: str) -> None:
    if text or index < len(line.cells):
        line.cells.extend([""] * (index + 1 - len(line.cells)))
        line.cells[index] = text


def _spread_merges(grid: Grid, merges: list[Any]) -> None:
    """A cell merged downwards is shown beside each of its rows, so each has its value."""
    positions = {line.number: position for position, line in enumerate(grid.lines)}
    for left, top, right, bottom in merges:
        if top not in positions or left > MAX_COLUMNS:
            continue
        first = grid.lines[positions[top]]
        text = "".join(first.cells[left - 1 : left])
        if right > left and text:
            first.spans[left - 1] = range(left, right)
        for position in range(positions[top] + 1, len(grid.lines)):
            if grid.lines[position].number > bottom:
                break
            grid.spend(1)
            _put(grid.lines[position], left - 1, text)
