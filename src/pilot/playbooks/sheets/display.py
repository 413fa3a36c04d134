"""A value as its cell's format shows it."""

from __future__ import annotations

import re
from decimal import Decimal

from openpyxl.styles.numbers import is_date_format
from xlfmt import format_value

# A spreadsheet keeps 15 digits. Any beyond them are the noise of binary fractions.
_DIGITS = 15
_LAST_DAY = 2_958_465
_LOCALE = re.compile(r"\[\$[^\]-]*-([^\]]+)\]")
_ENGLISH = re.compile(r"[0-9a-f]{0,2}[048c]09|[048c]?09|en(-\w+)?", re.IGNORECASE)
_OTHER_CALENDAR = re.compile(r"0*(?!10)[1-9a-f][0-9a-f]{4,}|.*,.*", re.IGNORECASE)
_LITERAL = r'"[^"]*"|[\\_*].|\[[^\]]*\]'

# These follow the settings of whichever computer opens the file. ISO 8601 is the one spelling that no reader
# takes for another day.
_BY_SYSTEM = {"f800": "yyyy-mm-dd", "x-sysdate": "yyyy-mm-dd", "f400": "hh:mm:ss", "x-systime": "hh:mm:ss"}
BUILT_IN_BY_SYSTEM = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"}


class UnshowableError(Exception):
    """The message goes on from the name of the cell."""


def show_text(text: str, code: str | None) -> str:
    return text if code is None or code in ("General", "@") or not text else _apply(text, code, False)


def show_number(value: float, code: str | None, *, from_1904: bool) -> str:
    if code is None:
        raise UnshowableError("has a format that depends on the computer's region. Give it a format of its own.")
    symbols = re.sub(_LITERAL, "", code).casefold()
    if not abs(value) < 10**_DIGITS and not re.search("e[-+]", symbols):
        raise UnshowableError(
            f"holds a number of more than {_DIGITS} digits, of which a spreadsheet loses the last. "
            "Format the column as text and enter it again."
        )
    exact = Decimal(f"{value or 0:.{_DIGITS}g}")
    if code.casefold() in ("general", "@", ""):
        return f"{exact:f}"
    if is_date_format(code):
        return _apply(exact, _date_code(value, code, 0 if from_1904 else 1), from_1904)
    # General would shorten a long number to 1.23457E+11.
    return _apply(exact, _replace_symbol(code, "general", "0" if value % 1 == 0 else "0." + "#" * 20), from_1904)


def _apply(value: Decimal | str, code: str, from_1904: bool) -> str:
    try:
        # xlfmt takes a bare language tag for a dollar sign.
        shown = str(format_value(value, re.sub(r"\[\$-[^\]]*\]", "", code), date1904=from_1904))
    except (ValueError, ArithmeticError, LookupError) as error:
        raise UnshowableError(f"has the format {code}, which Pilot cannot apply. Choose a simpler one.") from error
    if value and not shown:
        raise UnshowableError(f"has a value that its format, {code}, hides. Clear the value or the format.")
    return shown


def _date_code(day: float, code: str, first_day: int) -> str:
    locale = found[1].casefold() if (found := _LOCALE.search(code)) else "en"
    code = _BY_SYSTEM.get(locale, code)
    symbols = re.sub(_LITERAL, "", code).casefold()
    if not (first_day if re.search("[dy]", symbols) else 0) <= day < _LAST_DAY + 1:
        raise UnshowableError("is formatted as a date or time, but holds none. Correct its value or its format.")
    foreign = not _ENGLISH.fullmatch(locale) and (re.search("mmm|ddd", symbols) or _OTHER_CALENDAR.fullmatch(locale))
    if foreign or re.search("aaa|[bge]", symbols.split(";")[0]):
        raise UnshowableError("shows a date in another language or calendar. Give it a format such as dd.mm.yyyy.")
    # xlfmt drops a bare full stop from a date.
    return _replace_symbol(code, r"\.(?!0)", r"\.")


def _replace_symbol(code: str, symbol: str, replacement: str) -> str:
    return re.sub(f"({_LITERAL})|{symbol}", lambda found: found[1] or replacement, code, flags=re.IGNORECASE)
