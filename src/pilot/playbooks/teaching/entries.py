"""Find the field that a stretch of keys went to, and what it held in the end.

A quick typist has left a field before its application reports the focus, so the evidence is in the values: the keys
went to the field whose value followed them.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pilot.actions.read_back import holds_typed
from pilot.core.element import FIELD_ROLES, Element
from pilot.perception.wording import is_sheet_cell, named
from pilot.playbooks.teaching.film import TREE_LAG, Film, Look
from pilot.playbooks.teaching.gestures import Gesture, UnclearError
from pilot.playbooks.teaching.line import lines_of

_SLOW_DOWN = "Pause for a moment before you leave a field."


@dataclass(frozen=True)
class Entry:
    field: Element
    old: str
    value: str
    """For a password, bullets."""
    seen: Look
    """The earliest look that has the field."""


class _Trace(NamedTuple):
    keys: int
    """How many of the keys a field's value accounts for."""
    hidden: bool
    field: Element


class Stretch:
    def __init__(self, film: Film, typing: Gesture, since: float, until: float, typed_at: Mapping[str, float]):
        """`since` is when the gesture before it ended, and `until` when the next one began.

        `typed_at` is when each field was last typed into.
        """
        self._film = film
        self._lines = lines_of(typing.inputs)
        self._before = film.before(typing.start)
        lag = 0 if self._before.rested else TREE_LAG
        self._unsettled = {handle for handle, at in typed_at.items() if self._before.start < at + lag}
        """The fields whose old value may have been read before earlier keys had arrived."""
        last = film.before(until)
        self._final = last if last.rested and last.start > typing.end else None
        self._is_final_sure = self._final is not None and last.start - typing.end >= TREE_LAG
        enough = max(film.rested_after(typing.end), film.after(typing.end + TREE_LAG), key=lambda it: it.start)
        self.looks = film.between(self._before, last if self._is_final_sure else enough)
        settled = [it for it in self.looks if it.rested and since < it.start and it.end < until]
        self._first_focus = settled[0].snapshot.focused if settled else None
        self._last_focus = settled[-1].snapshot.focused if settled else None

    @property
    def focused(self) -> Element | None:
        """What had the focus as the keys began, if that is known."""
        return self._first_focus

    @property
    def in_sheet(self) -> bool:
        """There the first key opens an editor over the cell, and a formula bar follows it. Neither is the target."""
        seen, focused = self._before.snapshot, self.focused
        cells = [it for it in seen.elements if is_sheet_cell(it)]
        if focused:
            return any(it.window == focused.window and it.box.intersection(focused.box) for it in cells)
        active = {look.snapshot.active_window for look in self.looks}
        return bool(cells) and all(it and it.id == cells[0].window for it in active)

    def entries(self, clicked: Element | None, left: str) -> list[Entry]:
        """Empty if the keys went to no field that can be read.

        `clicked` is the field that was clicked just before, and `left` the handle of one that was just tabbed out of.
        """
        if (self.in_sheet and not clicked) or (self.focused and self.focused.role == "terminal"):
            return []
        if spread := self._spread():
            return spread
        traces = [self._trace(it) for look in self.looks for it in _fields(look) if it.handle != left]
        best = max(traces, key=lambda it: it[:2], default=None)
        # A focus that is still on the field that was left is only late.
        focus = clicked or (self._last_focus if self._last_focus and self._last_focus.handle != left else None)
        field = focus if focus and focus.role in FIELD_ROLES and focus.value is not None else None
        if field and self._has_changed(field) and field.handle not in self._unsettled:
            return self._entry(field, best)
        if best and best.keys:
            return self._entry(best.field, best)
        is_sure = clicked or self._is_final_sure or (field and field.role == "password")
        if not is_sure and self._lines[-1].text.strip() and self._near_a_password():
            raise UnclearError(f"It is not certain whether you typed into a password field. {_SLOW_DOWN}")
        return self._entry(field, best) if field else []

    def _spread(self) -> list[Entry]:
        """The entries of a form that moves the focus on by itself, as those for card numbers and codes do."""
        fields = [it for it in _fields(self._final) if not self._old(it) and it.value] if self._final else []
        typed, shown = self._lines[-1].text, "".join(it.value or "" for it in fields)
        fits = len(typed) == len(shown) and all(it in (key, "•") for key, it in zip(typed, shown, strict=True))
        if len(fields) < 2 or not fits:
            return []
        return [Entry(it, "", it.value or "", self._first_look(it)) for it in fields]

    def _entry(self, field: Element, best: _Trace | None) -> list[Entry]:
        shown = [it for look in self.looks if (it := look.element(field.handle))]
        if not shown or any("truncated" in it.states for it in shown):
            return []
        trace = best if best and best.keys and best.field.handle == field.handle else None
        value = "•" * len(self._lines[-1].text) if field.role == "password" else self._value(field, trace)
        if field.role == "password" and self._final and (final := self._final.element(field.handle)):
            value = value if self._lags(final) else final.value or ""
        if value is None and field.handle in self._film.passwords:
            raise UnclearError(f"The {named(field)} was gone before it could be read. {_SLOW_DOWN}")
        return [] if value is None else [Entry(shown[-1], self._old(field), value, self._first_look(field))]

    def _value(self, field: Element, trace: _Trace | None) -> str | None:
        """None if it was gone before it could be read."""
        line, old = self._lines[-1], self._old(field)
        final = self._final and self._final.element(field.handle)
        if final and not self._lags(final):
            return final.value or ""
        knows_old = field.handle not in self._unsettled
        if line.exact and (line.is_whole or (knows_old and not old)):
            return line.text
        if line.exact and knows_old and trace and not line.strayed:
            value, typed = trace.field.value or "", self._lines[trace.keys].text
            kept = max(length for length in range(len(old) + 1) if value.startswith(old[:length]))
            head, _, tail = value[: kept + len(typed)].rpartition(typed)
            return head + line.text + tail + value[kept + len(typed) :]
        # What came next may have covered the field, or sent the form and emptied it.
        values = [it.value for look in self.looks if (it := look.element(field.handle)) and it.value]
        last = self.looks[-1].element(field.handle)
        if line.exact and not line.strayed and values and values[-1].count(line.text) > old.count(line.text):
            return values[-1]
        if last and last.value and last.value != old and (line.text in last.value or not line.exact):
            return last.value
        return final.value if final and final.value != old else None

    def _lags(self, final: Element) -> bool:
        """Whether the last look before the next gesture came too soon to show the last keys."""
        partial = final.value == self._old(final) or 0 < self._trace(final).keys < len(self._lines) - 1
        return not self._is_final_sure and (partial or not self._lines[-1].exact)

    def _trace(self, field: Element) -> _Trace:
        old, value, hidden = self._old(field), field.value or "", field.role == "password"
        for keys in range(len(self._lines) - 1, 0, -1) if value != old else ():
            typed = "•" * len(self._lines[keys].text) if hidden else self._lines[keys].text
            gained = field.handle in self._unsettled and value.count(typed) > old.count(typed)
            if typed and (gained or holds_typed(old, value, typed)):
                return _Trace(keys, hidden, field)
        return _Trace(0, hidden, field)

    def _old(self, field: Element) -> str:
        earlier = self._before.element(field.handle)
        return (earlier and earlier.value) or ""

    def _has_changed(self, field: Element) -> bool:
        return any((it.value or "") != self._old(field) for look in self.looks if (it := look.element(field.handle)))

    def _first_look(self, field: Element) -> Look:
        return next(it for it in self.looks if it.element(field.handle))

    def _near_a_password(self) -> bool:
        active = {window.id for look in self.looks for window in look.snapshot.windows if window.active}
        fields = [it for look in self.looks for it in _fields(look)]
        return any(it.handle in self._film.passwords and it.window in active for it in fields)


def _fields(look: Look) -> list[Element]:
    return [it for it in look.snapshot.elements if it.role in FIELD_ROLES and it.value is not None]
