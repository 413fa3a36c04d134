"""The screens that are measured: their documents, what is known to show on them, and what is done on them."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

COLUMNS = "ABCDEFGHIJ"
FIELDS = ("Customer", "Email", "Street", "Town", "Postcode", "Phone")
# These fit on a screen of 1920x1080 with room to spare, at the heights that the documents set.
SHEET_ROWS_SHOWN, PAGE_ROWS_SHOWN, FILES = 40, 25, 12


@dataclass(frozen=True)
class Scene:
    name: str
    program: str
    document: str
    write: Callable[[Path], None]
    shows: tuple[str, ...]
    """Words that are on screen, known from the document and not from any reader."""
    ready: str
    """An action that returns once the document is on screen."""
    arrange: tuple[str, ...]
    """The actions that lead on to the screen whose reading is timed. A key then typed goes into a field."""
    round: Callable[[int], list[str]]
    """Mixed actions that start and end at the opened document."""


def mousepad() -> Scene:
    names = tuple(f"letter{number:02}.txt" for number in range(FILES))

    def write(path: Path) -> None:
        path.write_text("".join(f"Line {number} of the notes\n" for number in range(200)))
        for name in names:
            path.with_name(name).touch()

    def round_of(number: int) -> list[str]:
        return [
            f'type("Note {number} ")',
            'press("enter")',
            'scroll("down")',
            'click(description="Search menu")',
            'press("escape")',
            'press("pagedown")',
            'press("ctrl+shift+s")',
            f'type("copy{number}", overwrite=True)',
            'click(description="Cancel button")',
            'press("ctrl+home")',
        ]

    shows = (*names, "Name", "Size", "Modified", "Cancel", "Save")
    arrange = ('press("ctrl+shift+s")', f'wait(30, until_text="{names[-1]}")')
    return Scene("Mousepad", "mousepad", "notes.txt", write, shows, _until("Line 1 of"), arrange, round_of)


def calc(rows: int = 200) -> Scene:
    def round_of(number: int) -> list[str]:
        row = 2 + number % 30
        return [
            f'click(description="cell C{row}")',
            f'type("{number + 100}", enter=True)',
            'press("right")',
            'scroll("down", amount=3)',
            'click(description="Insert menu")',
            'press("escape")',
            'press("pagedown")',
            'press("ctrl+h")',
            'click(description="Close button")',
            'press("ctrl+home")',
        ]

    shows = sheet_words(range(1, SHEET_ROWS_SHOWN + 1))
    arrange = ('click(description="cell L2")', 'type("q")')
    write = lambda path: _write_sheet(path, rows)  # noqa: E731
    return Scene("Calc", "soffice", f"sheet{rows}.xlsx", write, shows, _until("r9c9"), arrange, round_of)


def chromium(rows: int = 200) -> Scene:
    def round_of(number: int) -> list[str]:
        return [
            'click(description="Express checkbox")',
            f'type("Buyer {number}", description="Customer field", overwrite=True)',
            'press("tab")',
            'click(description="Country combobox")',
            'press("escape")',
            'click(description="Terms button")',
            'click(description="Agree button")',
            'scroll("down")',
            'press("pagedown")',
            'press("home")',
        ]

    cells = (_word(row, column) for row in range(1, PAGE_ROWS_SHOWN + 1) for column in range(1, 6))
    shows = (*FIELDS, "Country", "Express", "Terms", *cells)
    arrange = ('click(description="Customer field")',)
    write = lambda path: _write_page(path, rows)  # noqa: E731
    return Scene("Chromium", "chromium", f"form{rows}.html", write, shows, _until("r9c5"), arrange, round_of)


SCENES: dict[str, Callable[[], Scene]] = {"mousepad": mousepad, "calc": calc, "chromium": chromium}


def sheet_words(rows: range) -> tuple[str, ...]:
    return tuple(_word(row, column) for row in rows for column in range(1, len(COLUMNS) + 1))


def _word(row: int, column: int) -> str:
    return f"r{row}c{column}"


def _until(text: str) -> str:
    return f'wait(90, until_text="{text}")'


def _write_sheet(path: Path, rows: int) -> None:
    schemas = "http://schemas.openxmlformats.org"
    main, links = f'xmlns="{schemas}/spreadsheetml/2006/main"', f"{schemas}/officeDocument/2006/relationships"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml"

    def link(relation: str, target: str) -> str:
        one = f'<Relationship Id="one" Type="{links}/{relation}" Target="{target}"/>'
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{one}</Relationships>'

    with zipfile.ZipFile(path, "w") as book:
        book.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{schemas}/package/2006/content-types">'
            f'<Override PartName="/xl/workbook.xml" ContentType="{kind}.sheet.main+xml"/>'
            f'<Override PartName="/xl/sheet.xml" ContentType="{kind}.worksheet+xml"/></Types>',
        )
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml"))
        sheets = '<sheets><sheet name="Data" sheetId="1" r:id="one"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{links}">{sheets}</workbook>')
        with book.open("xl/sheet.xml", "w") as sheet:
            sheet.write(f"<worksheet {main}><sheetData>".encode())
            for row in range(1, rows + 1):
                cells = "".join(f'<c t="str"><v>{it}</v></c>' for it in sheet_words(range(row, row + 1)))
                sheet.write(f'<row r="{row}" ht="12.8" customHeight="1">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")


def _write_page(path: Path, rows: int) -> None:
    fields = "".join(f"<label>{name} <input autocomplete=off spellcheck=false></label> " for name in FIELDS)
    lines = ("".join(f"<td>{_word(row, column)}" for column in range(1, 6)) for row in range(1, rows + 1))
    path.write_text(
        "<!doctype html><title>Orders</title><style>body{font:14px sans-serif} td{height:20px;width:200px}</style>"
        f"<h1>Orders</h1><form>{fields}<p><label>Country <select><option>Chile<option>Ghana</select></label> "
        "<label><input type=checkbox> Express</label> <button type=button onclick=terms.showModal()>Terms</button>"
        "</form><dialog id=terms><p>Payment is due in 30 days.</p><button onclick=terms.close()>Agree</button></dialog>"
        f"<table border=1>{''.join(f'<tr>{it}' for it in lines)}</table>"
    )
