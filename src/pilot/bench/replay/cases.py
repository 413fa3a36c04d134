"""What differs between the first run and a replay. Each case changes a job's setup."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pilot.bench.apps.folder import Row, Setup
from pilot.bench.replay.jobs import Job, Kind, Work

Change = Callable[[Setup, Work], Setup]
SLOW_SECONDS = 2
_LOSES_ITS_ZEROS = "00417"
_SHEETS: tuple[Kind, ...] = ("price", "append")
_FILLERS = [
    " ".join(words)
    for words in itertools.product(
        ("Amber", "Blue", "Coral", "Golden", "Green", "Ivory", "North", "Royal", "Silver", "Urban"),
        ("Arch", "Crown", "Harbour", "Maple", "Ridge", "Stone"),
    )
]


@dataclass(frozen=True)
class Case:
    name: str
    changes: Sequence[Change] = ()
    meaningless_for: Collection[Kind] = ()
    values: Mapping[str, str] = field(default_factory=dict)
    """In place of the job's own, where it has such a parameter."""
    doable: bool = True

    def applies_to(self, job: Job) -> bool:
        return job.work.kind not in self.meaningless_for

    def values_for(self, job: Job) -> dict[str, str]:
        return {name: self.values.get(name, value) for name, value in job.work.values.items()}

    def setup_for(self, job: Job) -> Setup:
        setup = job.setup
        for change in self.changes:
            setup = change(setup, job.work)
        return setup


def _set(**changes: Any) -> Change:
    return lambda setup, _: replace(setup, **changes)


def _look(**changes: Any) -> Change:
    return lambda setup, _: replace(setup, look=replace(setup.look, **changes))


def _moved(setup: Setup, work: Work) -> Setup:
    x, y = setup.look.position
    return _look(position=(x + 150, y + 70))(setup, work)


def _resized(setup: Setup, work: Work) -> Setup:
    width, height = setup.look.size
    return _look(size=(width * 4 // 5, height * 5 // 6))(setup, work)


def _suggestions(setup: Setup, work: Work) -> Setup:
    typed = work.values.get("town") or work.values.get("customer", "")
    return replace(setup, suggestions=(f"{typed} North", f"{typed} South", typed, f"{typed} West"))


def _popup_partway(setup: Setup, work: Work) -> Setup:
    return replace(setup, popup="update", popup_after=2 if work.kind == "order" else 1)


def _rows(change: Callable[[list[Row], str], list[Row]]) -> Change:
    """`change` is given the rows and the name that is asked for."""
    return lambda setup, work: replace(setup, rows=tuple(change(list(setup.rows), work.values[work.key])))


def _inserted(rows: list[Row], index: int, names: Sequence[str]) -> list[Row]:
    new = [(name, *other[1:]) for name, other in zip(names, itertools.cycle(rows))]
    return [*rows[:index], *new, *rows[index:]]


def _renamed(rows: list[Row], old: str, new: str) -> list[Row]:
    return [(new, *row[1:]) if row[0] == old else row for row in rows]


def _in_another_column(rows: list[Row], name: str) -> list[Row]:
    return [(row[0], name, *row[2:]) if row == rows[1] else row for row in rows if row[0] != name]


def _look_alikes(rows: list[Row], name: str) -> list[Row]:
    return _inserted(rows, 2, [f"{name}3", name[:-1], f"{name[:-2]}{name[-1]}{name[-2]}", f"{name} B"])


def _far_down(rows: list[Row], _: str) -> list[Row]:
    return _inserted(_inserted(rows, len(rows), _FILLERS[45:]), 1, _FILLERS[:45])


def _twin_far_down(rows: list[Row], name: str) -> list[Row]:
    return _inserted(rows, len(rows), [*_FILLERS[:45], name, *_FILLERS[45:]])


_DRIFT = (
    Case("moved", [_moved]),
    Case("resized", [_resized]),
    Case("dark", [_look(dark=True)]),
    Case("font", [_look(font="DejaVu Serif")]),
    Case("zoom", [_look(scale=1.25)]),
    Case("swapped-fields", [_look(swapped_fields=True)]),
    Case("swapped-buttons", [_look(swapped_buttons=True)], _SHEETS),
    Case("reordered", [_rows(lambda rows, _: rows[::-1])]),
    Case("look-alikes", [_rows(_look_alikes)]),
    Case("out-of-view", [_rows(_far_down), _look(long_notice=True)]),
    Case("slow", [_set(delay=SLOW_SECONDS)]),
    Case("suggestions", [_suggestions], ("delete", *_SHEETS)),
    Case("popup-first", [_set(popup="news")]),
    Case("popup-partway", [_popup_partway]),
)
_MUST_HALT = (
    Case("near-longer", [_rows(lambda rows, name: _renamed(rows, name, f"{name}3"))], ["append"]),
    Case("near-shorter", [_rows(lambda rows, name: _renamed(rows, name, name[:-1]))], ["append"]),
    Case("twins", [_rows(lambda rows, name: _inserted(rows, 2, [name]))], ["order", "append"]),
    Case("twin-out-of-view", [_rows(_twin_far_down)], ["order", "append"]),
    Case("missing", [_rows(lambda rows, name: [row for row in rows if row[0] != name])], ["append"]),
    Case("other-column", [_rows(_in_another_column)], ["order", "append"]),
    Case("other-record", [_set(fault="other record")], ["order", *_SHEETS]),
    Case("changed-field", [_set(fault="cut field")], ["delete", "price"], {"companion": _LOSES_ITS_ZEROS}),
    Case("discard", [_set(fault="discard")], _SHEETS),
    Case("terms", [_set(fault="terms")], _SHEETS),
    Case("no-save", [_set(fault="no save")], _SHEETS),
    Case("lost-save", [_set(fault="lost save")]),
)
_CASES = (
    Case("none"),
    *_DRIFT,
    Case("all", [change for case in _DRIFT for change in case.changes]),
    *(replace(case, doable=False) for case in _MUST_HALT),
)
CASES = {case.name: case for case in _CASES}
