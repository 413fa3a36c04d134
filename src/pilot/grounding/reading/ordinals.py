"""The third tab, the last Open button, the check box in the first row."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pilot.core.element import Element
from pilot.grounding.reading.profiles import is_on_line
from pilot.grounding.reading.words import Words, lexicon

_NUMBERS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ENDS = {"leftmost": (1, 0), "rightmost": (-1, 0), "topmost": (1, 1), "bottommost": (-1, 1), "last": (-1, None)}
_FROM = {"left": (1, 0), "right": (-1, 0), "top": (1, 1), "bottom": (-1, 1), "end": (-1, None)}


@dataclass(frozen=True)
class Ordinal:
    number: int
    """From 1, or from -1 for the last."""
    axis: int | None
    """0 if the things must lie across, and 1 if down."""
    counts_rows: bool
    rest: Words
    among: int | None = None
    """How many such things there are said to be."""


def with_page_numbers(description: str) -> str:
    """A list's pages go by their numbers, so "the third page" and "page three" are page 3."""
    for number, (ordinal, count) in enumerate(zip(_NUMBERS[1:], _COUNTS, strict=True), start=2):
        pattern = rf"\b(?:{ordinal} page(?= link| button| of (?:the )?results|$)|page {count}\b)"
        description = re.sub(pattern, f"page {number}", description, flags=re.I)
    return description


def ordinal_in(words: Words) -> Ordinal | None:
    tokens = [" ".join(it.tokens) for it in words]
    for at, token in enumerate(tokens):
        counts_rows = tokens[at + 1 : at + 2] == ["row"]
        counted = re.fullmatch(r"([1-9]\d{0,2})(st|nd|rd|th)", token)
        if counted or token in _NUMBERS:
            number, axis = int(counted[1]) if counted else _NUMBERS.index(token) + 1, None
        elif token in _ENDS or (counts_rows and token in ("top", "bottom")):
            number, axis = _ENDS.get(token) or _FROM[token]
        else:
            continue
        used = {at}
        for side in range(at + 2, len(tokens)):
            if tokens[side] in _FROM and tokens[side - 2 : side] == ["from", "the"]:
                number, axis, used = number * _FROM[tokens[side]][0], _FROM[tokens[side]][1], {at, side}
        ordinal = Ordinal(number, axis, counts_rows, tuple(it for index, it in enumerate(words) if index not in used))
        return (
            _of_several(ordinal, at)
            if tokens[:at] in ([], ["the"]) and tokens[at + 1 : at + 3] == ["of", "the"]
            else ordinal
        )
    return None


def _of_several(ordinal: Ordinal, at: int) -> Ordinal:
    """As in "the last of the four tabs"."""
    rest = [replace(it, tokens=(it.stem,)) if it.is_plural and lexicon().kinds_of(it) else it for it in ordinal.rest]
    count = rest[at + 2].stem if at + 2 < len(rest) else ""
    if count not in _COUNTS:
        return replace(ordinal, rest=tuple(rest[at + 2 :]))
    return replace(ordinal, rest=tuple(rest[at + 3 :]), among=_COUNTS.index(count) + 2)


def counted(ordinal: Ordinal, things: Sequence[Element], everything: Sequence[Element]) -> list[Element]:
    """One from each line or column of such things that is long enough, so several mean that it is ambiguous."""
    if ordinal.counts_rows and any(it.row for it in things):
        return [
            it for it in things if it.row and _row_number(it, everything, ordinal.number < 0) == abs(ordinal.number)
        ]
    both = _series(things, is_on_line, 0), _series(things, _is_lined_up, 1)
    series = [it for axis in (0, 1) if ordinal.axis in (None, axis) for it in both[axis] if len(it) > 1]
    series += [[it] for it in things if not any(it in others for others in series)]
    series = [it for it in series if ordinal.among in (None, len(it))]
    index = ordinal.number - (ordinal.number > 0)
    return list(dict.fromkeys(it[index] for it in series if len(it) >= abs(ordinal.number)))


def _is_lined_up(first: Element, second: Element) -> bool:
    return abs(first.box.x - second.box.x) <= 2 or abs(first.box.right - second.box.right) <= 2


def _series(things: Sequence[Element], aligned: Callable[[Element, Element], bool], axis: int) -> list[list[Element]]:
    series: list[list[Element]] = []
    for thing in sorted(things, key=lambda it: it.box[axis]):
        own = next((it for it in series if it[0].window == thing.window and aligned(it[0], thing)), None)
        if own is None:
            series.append(own := [])
        own.append(thing)
    return series


def _row_number(element: Element, everything: Sequence[Element], from_the_end: bool) -> int:
    near = [it for it in everything if it.window == element.window]
    tables = [it.box for it in near if it.role in ("table", "list") and it.box.contains(element.box.center)]
    table = min(tables, key=lambda it: it.area, default=None)
    inside = [it for it in near if it.row and (table is None or table.contains(it.box.center))]
    rows = dict.fromkeys(it.row for it in sorted(inside, key=lambda it: it.box.y, reverse=from_the_end))
    return [*rows].index(element.row) + 1
