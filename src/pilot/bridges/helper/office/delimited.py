"""How to load a CSV so that no cell is taken for a number that it does not spell."""

from __future__ import annotations

import csv
import re
from pathlib import Path

from pilot.bridges.helper.methods import Refusal, quote

_ENGLISH, _GERMAN = 1033, 1031
_NUMERIC = re.compile(r"[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_MOST_DIGITS = 15


def reading_options(file: Path) -> str:
    """No formula is evaluated. A column stays text if it has a figure such as 007, +4930, 1E5 or a card's number."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            delimiter = max(",;\t", key=next((it for it in lines if re.search("[,;\t]", it)), "").count)
            lines.seek(0)
            cells = (cell for row in csv.reader(lines, delimiter=delimiter) for cell in enumerate(row, start=1))
            figures = {(column, text.strip()) for column, text in cells if _NUMERIC.fullmatch(text.strip())}
    except (UnicodeDecodeError, csv.Error):
        raise Refusal(f"{quote(file.name)} is not CSV in UTF-8. Save it as that, or open it.") from None
    telling = [it for _, it in figures if not _EITHER_WAY.fullmatch(it)]
    marks = [mark for mark in ".," if any(mark in it and _is_number(it, mark) for it in telling)]
    mark = marks[0] if marks else "."
    is_known = len(marks) == 1 or (delimiter == "," and not marks)
    codes = {at for at, it in figures if not _is_number(it, mark) or (not is_known and _EITHER_WAY.fullmatch(it))}
    as_text = "/".join(f"{column}/2" for column in sorted(codes))
    language = _GERMAN if mark == "," else _ENGLISH
    return f"{ord(delimiter)},34,76,1,{as_text},{language},false,false,false,false,false,0,false"


def _is_number(text: str, mark: str) -> bool:
    """`mark` is the decimal one."""
    whole = rf"0|[1-9]\d{{0,{_MOST_DIGITS - 1}}}|[1-9]\d{{0,2}}([{',' if mark == '.' else '.'}]\d{{3}}){{1,4}}"
    return re.fullmatch(rf"-?({whole})?([{mark}]\d+([eE]\d+)?)?([eE][-+]\d+)?", text) is not None
