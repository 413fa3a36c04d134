"""Read what office files hold. A model's check is given `cells`, `formulas` and `text_of`."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

MOST_BYTES = 20 << 20
_MOST_REPEATS = 1000
Sheet = dict[str, tuple[str, str]]
"""Each filled cell's address, with its value and its formula."""


def cells(path: str, sheet: str | None = None) -> dict[str, str]:
    return {address: value for address, (value, _) in _sheet(path, sheet).items() if value}


def formulas(path: str, sheet: str | None = None) -> dict[str, str]:
    return {address: formula for address, (_, formula) in _sheet(path, sheet).items() if formula}


def text_of(path: str) -> str:
    """A line for each paragraph of a document, or for each row of a workbook."""
    path = str(Path(path).expanduser())
    if not zipfile.is_zipfile(path):
        with Path(path).open("rb") as file:
            data = file.read(MOST_BYTES)
        if b"\0" in data[:2000]:
            return f"(binary data that starts with {data[:16]!r})"
        return data.decode("utf-8-sig", "replace")
    if sheets := _sheets(path):
        return "\n".join(line for name, sheet in sheets.items() for line in (f"Sheet {name}", *_rows(sheet)))
    with zipfile.ZipFile(path) as package:
        names = sorted(package.namelist(), key=lambda it: (len(it), it))
        bodies = [it for it in names if re.fullmatch(r"content\.xml|word/document\.xml|ppt/slides/\w+\.xml", it)]
        blocks = [it for name in bodies for it in _part(package, name).iter() if _tag(it) in ("p", "h")]
        return "\n".join(map(_words, blocks) if bodies else ["(a zip archive)", *names])


def _sheet(path: str, name: str | None) -> Sheet:
    if not (sheets := _sheets(path)):
        raise ValueError(f"{path} is not an XLSX or ODS workbook")
    return next(iter(sheets.values())) if name is None else sheets[name]


def _sheets(path: str) -> dict[str, Sheet]:
    with zipfile.ZipFile(Path(path).expanduser()) as package:
        if "xl/workbook.xml" in package.namelist():
            return dict(_of_xlsx(package))
        if "mimetype" in package.namelist() and b"spreadsheet" in package.read("mimetype"):
            tables = _part(package, "content.xml").iterfind(".//{*}table")
            return {_attribute(it, "name"): dict(_of_ods(it)) for it in tables}
    return {}


def _of_xlsx(package: zipfile.ZipFile) -> Iterator[tuple[str, Sheet]]:
    has_strings = "xl/sharedStrings.xml" in package.namelist()
    strings = list(map(_words, _part(package, "xl/sharedStrings.xml"))) if has_strings else []
    places = {it.get("Id"): it.get("Target", "") for it in _part(package, "xl/_rels/workbook.xml.rels")}
    for entry in _part(package, "xl/workbook.xml").iterfind(".//{*}sheet"):
        sheet: Sheet = {}
        place = places[_attribute(entry, "id")].removeprefix("/xl/")
        for cell in _part(package, f"xl/{place}").iterfind(".//{*}c"):
            value, formula = cell.findtext("{*}v", ""), cell.findtext("{*}f")
            if cell.get("t") in ("s", "inlineStr"):
                value = strings[int(value)] if value else _words(cell)
            if value or formula is not None:
                sheet[cell.get("r", "")] = value, "" if formula is None else f"={formula}"
        yield entry.get("name", ""), sheet


def _of_ods(table: Element) -> Iterator[tuple[str, tuple[str, str]]]:
    number = 0
    for row in table.iterfind(".//{*}table-row"):
        filled: list[tuple[int, tuple[str, str]]] = []
        column = 0
        for cell in row:
            across = int(_attribute(cell, "number-columns-repeated") or 1)
            value = _attribute(cell, "value") or "\n".join(map(_words, cell.iterfind("{*}p")))
            formula = re.sub(r"^of:|\[\.|\]|(?<=:)\.", "", _attribute(cell, "formula"))
            filled += [(column + it, (value, formula)) for it in range(min(across, _MOST_REPEATS)) if value or formula]
            column += across
        down = int(_attribute(row, "number-rows-repeated") or 1)
        for offset in range(1, min(down, _MOST_REPEATS) + 1):
            yield from ((f"{_letters(index)}{number + offset}", content) for index, content in filled)
        number += down


def _rows(sheet: Sheet) -> list[str]:
    rows: dict[str, list[str]] = {}
    for address, (value, formula) in sheet.items():
        rows.setdefault(re.sub(r"\D", "", address), []).append(f"{address}: {value}{formula and f' ({formula})'}")
    return [" | ".join(row) for row in rows.values()]


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _words(block: Element) -> str:
    spacing = {"s": " " * int(_attribute(block, "c") or 1), "tab": "\t", "br": "\n", "line-break": "\n"}
    inner = "".join(_words(it) + (it.tail or "") for it in block if not _tag(it).endswith("Pr"))
    return spacing.get(_tag(block), "") + (block.text or "") + inner


def _part(package: zipfile.ZipFile, name: str) -> Element:
    if package.getinfo(name).file_size > MOST_BYTES:
        raise ValueError(f"its part {name} is past the limit of {MOST_BYTES >> 20} MB")
    return fromstring(package.read(name))


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
