"""Work out from the keys alone what was typed, for a field that cannot be read or was gone too soon."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pilot.desktop.protocol import PersonInput
from pilot.playbooks.teaching.gestures import chord_of


@dataclass(frozen=True)
class Line:
    """The typed text only. Whatever the field held before is not part of it."""

    text: str = ""
    cursor: int = 0
    anchor: int = 0
    """The other end of the selection."""
    exact: bool = True
    """No key was pressed whose effect differs between applications, such as undo or a jump by a word."""
    strayed: bool = False
    """A key reached past the typed text, which matters if the field held more."""
    selects_all: bool = False
    is_whole: bool = False
    """It has replaced whatever the field held."""

    def after(self, key: PersonInput) -> Line:
        chord, (low, high) = chord_of(key), sorted((self.cursor, self.anchor))
        if key.text:
            return self._with(key.text, low, high)
        if chord == "ctrl+a":
            return replace(self, anchor=0, cursor=len(self.text), selects_all=True)
        if chord in ("backspace", "shift+backspace", "delete"):
            if low == high and not self.selects_all:
                low, high = (low, high + 1) if chord == "delete" else (low - 1, high)
            outside = low < 0 or high > len(self.text)
            return replace(self, strayed=True) if outside else self._with("", low, high)
        goals = {"left": self.cursor - 1, "right": self.cursor + 1, "home": -1, "end": len(self.text) + 1}
        if key.name not in goals or set(key.modifiers) - {"shift"}:
            return replace(self, exact=False)
        goal = {"left": low, "right": high}.get(chord, goals[key.name]) if low != high else goals[key.name]
        cursor = min(max(goal, 0), len(self.text))
        anchor = self.anchor if key.modifiers else cursor
        strayed = self.strayed or self.selects_all or cursor != goal
        return replace(self, cursor=cursor, anchor=anchor, strayed=strayed, selects_all=False)

    def _with(self, text: str, start: int, end: int) -> Line:
        cursor, whole, new = (
            start + len(text),
            self.is_whole or self.selects_all,
            self.text[:start] + text + self.text[end:],
        )
        return replace(self, text=new, cursor=cursor, anchor=cursor, selects_all=False, is_whole=whole)


def lines_of(keys: Iterable[PersonInput]) -> list[Line]:
    """Before the first key, and after each."""
    lines = [Line()]
    for key in keys:
        lines.append(lines[-1].after(key))
    return lines
