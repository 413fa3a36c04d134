"""A table of text, whatever kind of file it came from."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    number: int
    """Counted from 1, without the header and blank lines."""
    line: int
    """Its number in the sheet, as a spreadsheet shows it."""
    values: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def column_key(name: str) -> str:
    """The same for two spellings of one header, such as `Order No` and `order_no`."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(character for character in folded if unicodedata.category(character) != "Cf")
    return re.sub(r"[\s_]+", "_", visible).strip("_")
