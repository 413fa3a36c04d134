"""Formulas as people write them, and those among them that reach outside the workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pilot.bridges.helper.calc.addresses import column_index, column_letters
from pilot.bridges.helper.methods import listed
from pilot.bridges.helper.office.bindings import members
from pilot.bridges.helper.office.connection import Office

_TEXT = r'"[^"]*"'
_TOKEN = re.compile(rf"{_TEXT}|(?P<sheet>'(?:[^']|'')+'|(?<!\w)\w+)!(?=\$?\w)|'[^']*'|[{{}},;]")
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_REFERENCE = re.compile(
    rf"{_TEXT}|'[^']*'|(?<![\w$])(?<![0-9]\.(?=E))({_COLUMN}{_ROW}|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.!]|\s*\()",
    re.I,
)
_FUNCTION = re.compile(r"(?<![\w.])([^\W\d][\w.]*)\s*\(")
_OTHER_FILE = re.compile(r"'\s*#|\[[^\]]*\][^-+*/&,;()]*!")
# INDIRECT can put a reference to another file together.
_REACHING_OUT = frozenset({"WEBSERVICE", "DDE", "HYPERLINK", "INDIRECT"})
_ENGLISH, _FUNCTIONS = 2, 32


def native(formula: str) -> str:
    """Excel's commas and `Sheet!A1` become the semicolons and `$Sheet.A1` of the office, which are left as they are."""
    in_array = False
    has_commas = "," in re.sub(_TEXT, "", formula)

    def respelt(token: re.Match[str]) -> str:
        nonlocal in_array
        in_array = token[0] == "{" or (in_array and token[0] != "}")
        if token["sheet"]:
            return f"${token['sheet']}."
        return {",": ";", ";": "|" if in_array and has_commas else ";"}.get(token[0], token[0])

    return "=" + _TOKEN.sub(respelt, formula.strip().removeprefix("="))


def shifted(formula: str, across: int, down: int) -> str:
    """As a copy that far away has it. The office's own fill is no use: undoing it ends LibreOffice 7.4."""

    def moved(part: re.Match[str]) -> str:
        if part[0][0] == "$":
            return part[0]
        return str(int(part[0]) + down) if part[0].isdigit() else column_letters(column_index(part[0]) + across)

    return _REFERENCE.sub(lambda it: re.sub(r"\$?[A-Za-z]+|\$?[0-9]+", moved, it[1]) if it[1] else it[0], formula)


def extended(formula: str, last_row: int, count: int) -> str:
    """The ranges of this sheet that end at `last_row` take in `count` more rows."""
    ending = re.compile(rf"{_TEXT}|'[^']*'|(?<![\w$.])({_COLUMN}{_ROW}:{_COLUMN}\$?){last_row}(?!\d)")
    return ending.sub(lambda it: f"{it[1]}{last_row + count}" if it[1] else it[0], formula)


def formulas_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "formula" in value:
        yield str(value["formula"])
    elif isinstance(value, dict | list):
        for it in value.values() if isinstance(value, dict) else value:
            if isinstance(it, dict | list):
                yield from formulas_in(it)


def risk_of_formulas(office: Office) -> str | None:
    """A function that is not built in may be a macro."""
    # A sheet's name may hold a quotation mark, which must not hide what follows it.
    bare = [re.sub(rf"{_TEXT}|'[^']*'", lambda it: it[0][0] * 2, it) for it in formulas_in(office.call.params)]
    if any(map(_OTHER_FILE.search, bare)):
        return "writes a formula that reads another file"
    used = {name.upper() for formula in bare for name in _FUNCTION.findall(formula)}
    if outward := used & _REACHING_OUT:
        return f"writes a formula with {listed(sorted(outward))}, which can reach outside the workbook"
    mapped = office.service("sheet.FormulaOpCodeMapper").getAvailableMappings(_ENGLISH, _FUNCTIONS)
    if unknown := used - {it.Name.upper() for it in mapped}:
        described = members(office.service("sheet.FunctionDescriptions"))
        unknown -= {it.Value for function in described for it in function if it.Name == "Name"}
    return f"writes a formula with {listed(sorted(unknown))}, which may be a macro" if unknown else None
