"""The price list that Calc edits, and its writes: how the saved file differs from the one that was opened.

As a program it is the jobs' check: `python -m pilot.bench.replay.workbook FOLDER` prints the writes.
"""

from __future__ import annotations

import itertools
import shutil
import sys
from pathlib import Path

import openpyxl
from openpyxl.styles import Font

from pilot.bench.apps.folder import SEPARATOR, Row, Setup, Write

COLUMNS = ("Product", "Sold with", "Price", "Stock")
DOCUMENT, _ORIGINAL = "prices.xlsx", "original.xlsx"


def create(folder: Path, setup: Setup) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.sheet_view.zoomScale = "Prices", round(100 * setup.look.scale)
    order = (1, 0, 3, 2) if setup.look.swapped_fields else (0, 1, 2, 3)
    rows: list[tuple[str | float, ...]] = [
        (name, other, float(price), int(stock)) for name, other, price, stock in setup.rows
    ]
    for number, row in enumerate([COLUMNS, *rows], 1):
        for column, index in enumerate(order, 1):
            sheet.cell(number, column, row[index]).font = Font(setup.look.font, 10, bold=number == 1)
    for letter in "ABCD":
        sheet.column_dimensions[letter].width = 18
    book.save(folder / _ORIGINAL)
    shutil.copy(folder / _ORIGINAL, folder / DOCUMENT)


def writes(folder: Path) -> list[Write]:
    found: list[Write] = []
    blank: Row = ("",)
    for old, new in itertools.zip_longest(_rows(folder / _ORIGINAL), _rows(folder / DOCUMENT), fillvalue=blank):
        if not any(old):
            found += [("append", *new)] if any(new) else []
            continue
        cells = itertools.zip_longest(COLUMNS, old, new, fillvalue="")
        found += [("update", old[0], title, after) for title, before, after in cells if before != after]
    return found


def _rows(path: Path) -> list[Row]:
    """With the columns in the order of `COLUMNS`, and anything outside them last."""
    header, *rest = (
        ["" if it is None else str(it) for it in row] for row in openpyxl.load_workbook(path).worksheets[0].values
    )
    order = sorted(range(len(header)), key=lambda it: (*COLUMNS, header[it]).index(header[it]))
    return [tuple(row[it] for it in order) for row in (header, *rest)]


if __name__ == "__main__":
    for write in writes(Path(sys.argv[1])):
        print(SEPARATOR.join(write))
