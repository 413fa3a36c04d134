"""Keeps text as text in a CSV, which has no types: a spreadsheet runs `=1+1` and turns `007` into 7."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pilot.playbooks.sheets.sheet import column_key

OUTCOME_COLUMNS = ("status", "reason", "run_id")

_PLAIN_NEGATIVE = re.compile(r"-(0|[1-9]\d{0,10})([.,]\d+)?")
_AT_RISK = re.compile(r"'*(?:[-=+@#\t\r].*|0\d+|\d{12,}|\d+(?:[.,]\d+)?[eE][-+]?\d+)", re.DOTALL)


def guard(text: str) -> str:
    return f"'{text}" if _AT_RISK.fullmatch(text) and not _PLAIN_NEGATIVE.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text == guard(text[1:]) and text.startswith("'") else text


def is_guarded(header: Iterable[str]) -> bool:
    """Only in a file of outcomes is a leading apostrophe Pilot's own."""
    return set(OUTCOME_COLUMNS) <= set(map(column_key, header))
