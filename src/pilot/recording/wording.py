"""How a run's text and figures read, the same in a terminal and in a report."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

Tone = Literal["good", "bad", "doubt", "neutral"]

_TONES: dict[str, Tone] = {
    **dict.fromkeys(["succeeded", "confirmed", "passed"], "good"),
    **dict.fromkeys(["failed", "infeasible", "stuck", "out_of_budget", "error", "refused", "rejected"], "bad"),
    **dict.fromkeys(["unverified", "halted", "stopped", "no_effect", "in_doubt", "undecided"], "doubt"),
}
# These would reorder the text around them.
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Text that is safe to print. Line breaks and tabs stay; other control characters are spelled out."""
    text = _DIRECTION_CONTROLS.sub("", text.replace("\r\n", "\n"))
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= limit else line[: limit - 3].rstrip() + "..."


def tone(word: str) -> Tone:
    """How a status, an outcome or a verdict should strike the reader."""
    return _TONES.get(word, "neutral")


def verdict(passed: bool | None) -> str:
    return {True: "passed", False: "rejected", None: "undecided"}[passed]


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def value_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Grid:
    header: list[str]
    """Empty when the columns have no names."""
    rows: list[list[str]]


def as_grid(value: JsonValue) -> Grid | None:
    """An output that is a list of records or a list of rows, with every row equally long."""
    if not isinstance(value, list) or not any(value):
        return None
    records = [item for item in value if isinstance(item, dict)]
    if len(records) == len(value):
        header = list(dict.fromkeys(key for record in records for key in record))
        return Grid(header, [[_cell(record.get(key)) for key in header] for record in records])
    rows = [item for item in value if isinstance(item, list)]
    if len(rows) == len(value):
        width = max(map(len, rows))
        return Grid([], [[*map(_cell, row), *[""] * (width - len(row))] for row in rows])
    return None


def _cell(value: JsonValue) -> str:
    return "" if value is None else value_text(value)
