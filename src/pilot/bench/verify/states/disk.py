"""A folder as a mapping from paths to text, so that documents of every kind are stated and compared alike.

- A path that ends in a slash is an empty folder.
- A workbook has a line `[Name]` for each sheet, and `|` between cells.
- A Writer document has a line for each paragraph, with `# ` before a heading.
- A PDF is only its signature.
- A settings file, under `.config`, is the lines that it must have. Its application adds others as it likes.
"""

from __future__ import annotations

import os
import re
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import openpyxl
from openpyxl.styles import Font

PDF = "%PDF-"
_AGE_SECONDS = 6 * 24 * 3600
_ORDER_DESK_OWN = ("order-desk.pyz", "setup.json", "ready.json")
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_ODT = "application/vnd.oasis.opendocument.text"
_NAMESPACES = (
    f'xmlns:office="{_ODF}:office:1.0" xmlns:text="{_ODF}:text:1.0" xmlns:style="{_ODF}:style:1.0" '
    f'xmlns:fo="{_ODF}:xsl-fo-compatible:1.0" office:version="1.2"'
)
_STYLES = f"""<office:document-styles {_NAMESPACES}><office:styles>
<style:style style:name="Standard" style:family="paragraph"><style:paragraph-properties fo:margin-bottom="3mm"/>
</style:style><style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
style:parent-style-name="Standard" style:default-outline-level="1">
<style:text-properties fo:font-size="16pt" fo:font-weight="bold"/></style:style>
</office:styles></office:document-styles>"""
_MANIFEST = f"""<m:manifest xmlns:m="{_ODF}:manifest:1.0" m:version="1.2">
<m:file-entry m:full-path="/" m:media-type="{_ODT}"/><m:file-entry m:full-path="content.xml" m:media-type="text/xml"/>
<m:file-entry m:full-path="styles.xml" m:media-type="text/xml"/></m:manifest>"""


def write(folder: Path, files: Mapping[str, str]) -> None:
    """The files are dated some days back, as files that were there before a task are."""
    then = time.time() - _AGE_SECONDS
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir()
        elif path.suffix == ".xlsx":
            _write_workbook(path, text)
        elif path.suffix == ".odt":
            _write_document(path, text)
        else:
            path.write_bytes(text.encode())
        os.utime(path, (then, then))


def read(folder: Path) -> dict[str, str]:
    """The user's files, without those that applications keep for themselves."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: _text(path) for name, path in paths.items() if not name.startswith((".", *_ORDER_DESK_OWN))}


def differences(folder: Path, expected: Mapping[str, str]) -> list[str]:
    try:
        found = read(folder)
    except (FileNotFoundError, zipfile.BadZipFile, UnicodeDecodeError):
        return ["a file that is still being written"]
    for name, text in expected.items():
        if name.endswith("/") and (folder / name).is_dir():
            found[name] = text
        elif name.startswith(".config/") and (folder / name).is_file():
            lines = _text(folder / name).splitlines()
            found[name] = "".join(f"{it}\n" for it in text.splitlines() if it in lines)
    return sorted(name for name in {*found, *expected} if found.get(name) != expected.get(name))


def _text(path: Path) -> str:
    if path.suffix == ".xlsx":
        return _read_workbook(path)
    if path.suffix == ".odt":
        return _read_document(path)
    return path.read_bytes()[: len(PDF) if path.suffix == ".pdf" else None].decode()


def _write_workbook(path: Path, text: str) -> None:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, rows in re.findall(r"\[(.+)\]\n([^[]*)", text):
        sheet = book.create_sheet(title)
        for row in rows.splitlines():
            sheet.append([float(it) if re.fullmatch(r"[\d.]+", it) else it or None for it in row.split("|")])
        for cell in sheet[1]:
            cell.font = Font("Calibri", 11, bold=True)
        for letter in "ABCDE":
            sheet.column_dimensions[letter].width = 20
    book.save(path)


def _read_workbook(path: Path) -> str:
    lines = []
    for sheet in openpyxl.load_workbook(path).worksheets:
        rows = ("|".join("" if it is None else str(it) for it in row).rstrip("|") for row in sheet.values)
        lines += [f"[{sheet.title}]", *filter(None, rows)]
    return "".join(f"{it}\n" for it in lines)


def _write_document(path: Path, text: str) -> None:
    body = "".join(
        f'<text:h text:style-name="Heading_20_1" text:outline-level="1">{it[2:]}</text:h>'
        if it.startswith("# ")
        else f'<text:p text:style-name="Standard">{it}</text:p>'
        for it in escape(text).splitlines()
    )
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", _ODT)
        archive.writestr("META-INF/manifest.xml", _MANIFEST)
        archive.writestr("styles.xml", _STYLES)
        archive.writestr("content.xml", f"<office:document-content {_NAMESPACES}>{content}</office:document-content>")


def _read_document(path: Path) -> str:
    marks = {f"{{{_ODF}:text:1.0}}h": "# ", f"{{{_ODF}:text:1.0}}p": ""}
    with zipfile.ZipFile(path) as archive:
        root = ElementTree.fromstring(archive.read("content.xml"))
    return "".join(f"{marks[it.tag]}{''.join(it.itertext())}\n" for it in root.iter() if it.tag in marks)
