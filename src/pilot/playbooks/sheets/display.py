"""A number as its cell's format shows it."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from openpyxl.styles.numbers import is_date_format
from xlfmt import format_value

# A spreadsheet keeps 15 digits. Any beyond them are the noise of binary fractions.
_DIGITS = 15
_LAST_DAY = 2_958_465
_LOCALE = re.compile(r"\[\$[^\]-]*-([^\]]+)\]")
_ENGLISH = re.compile(r"[0-9a-f]{0,2}[048c]09|[048c]?09|en(-\w+)?", re.IGNORECASE)
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')

# These follow the settings of whichever computer opens the file. ISO 8601 is the one spelling that no reader
# takes for another day.
_BY_SYSTEM = {"f800": "yyyy-mm-dd", "x-sysdate": "yyyy-mm-dd", "f400": "hh:mm:ss", "x-systime": "hh:mm:ss"}
BUILT_IN_BY_SYSTEM = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"}


class UnshowableError(Exception):
    """The message goes on from the name of the cell."""


def show_number(value: float, code: str | None, *, from_1904: bool) -> str:
    if code is None:
        raise UnshowableError("has a format that depends on the computer's region. Give it a format of its own.")
    if not abs(value) < 10**_DIGITS and not re.search("E[-+]", code, re.IGNORECASE):
        raise UnshowableError(
            f"holds a number of more than {_DIGITS} digits, of which a spreadsheet loses the last. "
            "Format the column as text and enter it again."
        )
    if code.casefold() in ("general", "@", ""):
        return f"{Decimal(f'{value + 0:.{_DIGITS}g}'):f}" if value else "0"
    if is_date_format(code):
        code = _date_code(value, code)
    try:
        return str(format_value(value, code, date1904=from_1904))
    except (ValueError, ArithmeticError, LookupError) as error:
        raise UnshowableError(f"has the format {code}, which Pilot cannot apply. Choose a simpler one.") from error


def _date_code(value: float, code: str) -> str:
    if not 0 <= math.floor(value) <= _LAST_DAY:
        raise UnshowableError(f"is formatted as a date or time, but {value} is none. Correct its value or its format.")
    if not (locale := _LOCALE.search(code)):
        return code
    if locale[1].casefold() in _BY_SYSTEM:
        return _BY_SYSTEM[locale[1].casefold()]
    in_words = re.search("mmm|ddd|aaa|[bge]", _LITERALS.sub("", code), re.IGNORECASE)
    other_calendar = re.fullmatch(r"0*(?!10)[1-9a-f][0-9a-f]{4,}|.*,.*", locale[1], re.IGNORECASE)
    if (in_words or other_calendar) and not _ENGLISH.fullmatch(locale[1]):
        raise UnshowableError("shows a date in another language or calendar. Give it a format such as dd.mm.yyyy.")
    return code
