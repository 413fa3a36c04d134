"""Characters that XML cannot hold."""

from __future__ import annotations

import re

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_CODE = r"x((?i:00[01][0-9a-f]|005f|fff[ef]))_"


def replace_forbidden(text: str) -> str:
    return re.sub(_FORBIDDEN, "\ufffd", text)


def escape_for_cell(text: str) -> str:
    """A workbook spells such a character `_x001B_`, so an underscore that would start that spelling needs it too."""
    return re.sub(rf"{_FORBIDDEN}|_(?=x[0-9A-Fa-f]{{4}})", lambda found: f"_x{ord(found[0]):04X}_", text)


def unescape_cell(text: str) -> str:
    return re.sub(f"_{_CODE}", lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
