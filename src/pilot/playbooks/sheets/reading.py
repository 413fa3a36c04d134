"""Opens the file of `--rows`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import webencodings

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.delimited import read_delimited
from pilot.playbooks.sheets.grid import MAX_FILE_BYTES, Grid
from pilot.playbooks.sheets.header import Wanted
from pilot.playbooks.sheets.records import read_records
from pilot.playbooks.sheets.sheet import Sheet
from pilot.playbooks.sheets.table import tabulate

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_sheet(path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> Sheet:
    """Read each value as the sheet shows it, or raise `UsageError` where that is in doubt.

    The names in `required` and `optional` point to the header, and the columns that match them take their spelling.
    """
    wanted = Wanted(required, optional)
    return tabulate(path, _read_grid(path, wanted), wanted)


def _read_grid(path: Path, wanted: Wanted) -> Grid:
    name, suffix = str(path), path.suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise UsageError(f"Pilot does not read {suffix} files. Save {name} as .xlsx or as CSV UTF-8.")
    data = _read_bytes(path)
    if data.startswith(_COMPOUND_FILE):
        raise UsageError(f"{name} has a password or is in the old .xls format. Save it as .xlsx with no password.")
    if data.startswith(_ZIP) or suffix in (".xlsx", ".xlsm"):
        from pilot.playbooks.sheets.workbook import read_workbook

        return read_workbook(name, data, wanted)
    text = _decode(name, data)
    return read_records(name, text) if suffix == ".json" else read_delimited(name, text, wanted)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Pilot cannot read {path}: {error.strerror}. Give --rows a CSV or XLSX file.") from error
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files.")
    return data


def _decode(name: str, data: bytes) -> str:
    """A byte-order mark names the encoding. A guess at a code page would put wrong letters into names."""
    fix = "Save it as CSV UTF-8 or as .xlsx."
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}, line {line}, is not {error.encoding.upper()} text. {fix}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(f"{name}, line {line}, holds a zero byte, as UTF-16 without a byte-order mark does. {fix}")
    return text
