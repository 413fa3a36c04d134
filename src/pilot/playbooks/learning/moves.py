"""A run's actions, taken apart so that each does one thing to one element."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from pilot.actions.base import AIM_ARGUMENTS
from pilot.actions.commits import CLICKS, is_commit
from pilot.actions.values import Values
from pilot.core.element import CONTAINER_ROLES, FIELD_ROLES, Element, Snapshot
from pilot.core.events import ActionFinished
from pilot.core.geometry import Point
from pilot.core.keys import parse_chord
from pilot.core.target import Target
from pilot.perception.matcher import target_of
from pilot.perception.observation import Observation
from pilot.perception.widgets import could_be
from pilot.perception.wording import is_sheet_cell, quoted
from pilot.playbooks.learning.lesson import CannotLearnError
from pilot.playbooks.learning.trace import Trace
from pilot.playbooks.spreadsheets import cells_in, column_letters, row_number

_NO_PART_OF_THE_JOB = frozenset({"zoom", "todo_write", "remember", "ask_user", "web_search", "done", "infeasible"})
_KEYS = {"\n": "enter", "\t": "tab"}
_NEAR = 6


@dataclass(frozen=True)
class Place:
    element: Element | None
    point: Point | None = None
    """Set if the point was what was chosen."""


@dataclass
class Move:
    verb: str
    arguments: dict[str, JsonValue]
    before: Observation
    after: Observation
    call: ActionFinished
    places: list[Place] = field(default_factory=list)
    """What it was aimed at."""
    focus: Element | None = None
    """Where keys with no aim went."""

    @property
    def element(self) -> Element | None:
        return self.places[0].element if self.places else self.focus

    @property
    def keys(self) -> tuple[str, ...]:
        return parse_chord(str(self.arguments["key"])) if self.verb == "press" else ()

    @property
    def writes(self) -> bool:
        if self.verb == "bridge":
            return self.call.commit
        return is_commit(
            self.verb, self.arguments, target_of(self.element, self.before.snapshot) if self.element else None
        )

    @property
    def commit(self) -> bool | None:
        """For its step. None where a step's own action and target already say that it does not write."""
        has_enter = self.keys == ("enter",) or "\n" in str(self.arguments.get("text", ""))
        return self.writes or (False if has_enter else None)

    def element_in(self, later: Observation) -> Element | None:
        return self.element and same_in(self.element, later.snapshot)


def same_in(element: Element, snapshot: Snapshot) -> Element | None:
    if element.handle:
        return next((it for it in snapshot.elements if it.handle == element.handle), None)
    alike = (it for it in snapshot.elements if (it.role, it.window) == (element.role, element.window))
    return next((it for it in alike if it.box.contains(element.box.center)), None)


def moves_of(trace: Trace, values: Values) -> list[Move]:
    moves: list[Move] = []
    for call in trace.calls:
        if call.name in _NO_PART_OF_THE_JOB:
            continue
        if call.name == "call_code_agent":
            raise CannotLearnError("The code agent did part of the run, and what it wrote is for that one case.")
        before, after = trace.screen(call.before), trace.screen(call.after)
        arguments = {name: it for name, it in call.arguments.items() if name not in AIM_ARGUMENTS}
        places = [
            _place(*it, before, clicks=call.name in CLICKS) for it in zip(call.targets, call.points, strict=False)
        ]
        move = Move(call.name, arguments, before, after, call, places)
        if call.name in ("press", "hold_key", "type") and not places:
            typed_last = moves[-1].element_in(before) if moves and moves[-1].verb in CLICKS | {"type"} else None
            move.focus = before.focused or (typed_last if typed_last and typed_last.role in FIELD_ROLES else None)
        moves += _typing(move, trace, values) if call.name == "type" else [move]
    return moves


def _place(target: Target, point: Point, screen: Observation, *, clicks: bool) -> Place:
    snapshot, chosen = screen.snapshot, point if target.offset else None
    if target.source == "accessibility":
        return Place(_element_of(target, snapshot), chosen)
    # The pixels have been made into widgets since, and a click seldom lands on the letters themselves.
    under = snapshot.element_at(point)
    # Pixels cannot tell a short list from a field of several lines, so both are listed.
    if under is None or under.role in CONTAINER_ROLES or (clicks and "multiline" in under.states):
        level = [it for it in snapshot.elements if it.source == "ocr" and it.role not in CONTAINER_ROLES]
        beside = [it for it in level if under and it.row and it.box.y - 2 <= point.y <= it.box.bottom + 2]
        near = beside or [it for it in level if it.box.grown(_NEAR).contains(point)]
        under = min(
            near,
            key=lambda it: abs(it.box.center.x - point.x),
            default=None if under is None or under.role in CONTAINER_ROLES else under,
        )
    return Place(under, point)


def _element_of(target: Target, snapshot: Snapshot) -> Element | None:
    alike = [
        it
        for it in snapshot.elements
        if (it.role, it.name, it.label, it.section) == (target.role, target.name, target.label, target.section)
    ]
    return next((it for it in alike if it.box == target.box), alike[0] if len(alike) == 1 else None)


def _typing(move: Move, trace: Trace, values: Values) -> Iterator[Move]:
    """Keys that move on or submit become steps of their own, and each text gets the field that it went to."""
    text, screens = str(move.arguments["text"]).replace("\r\n", "\n"), trace.between(move.before, move.after)
    receivers = [
        next(filter(None, (_element_of(it, screen.snapshot) for screen in (move.before, *screens))), None)
        for it in move.call.receivers
    ]
    first = move.element if move.element and move.element.role in FIELD_ROLES else None
    first = first or (receivers[0] if receivers else None) or move.element
    if first and is_sheet_cell(first):
        yield from _in_cells(move, first, text)
        return
    by_pixels = move.before.focused is None and any(it.role in FIELD_ROLES for it in _pixel_elements(move.before))
    one_line = by_pixels if first is None or first.role not in FIELD_ROLES else "multiline" not in first.states
    parts = re.split(r"([\n\t])", text) if one_line else [text]
    pieces = list(zip(parts[::2], [*map(_KEYS.get, parts[1::2]), None], strict=True))
    if move.arguments.get("enter") and not (one_line and text.endswith("\n")):
        pieces[-1] = pieces[-1][0], "enter"
    filled = screens[-2] if len(screens) > 1 and pieces[-1][1] == "enter" else move.after
    for index, (piece, key) in enumerate(pieces):
        receiver = first if index == 0 else receivers[index] if index < len(receivers) else None
        if by_pixels and (receiver is None or receiver.role not in FIELD_ROLES) and piece:
            receiver = _field_that_took(values.fill(piece), move.before, filled)
        if receiver is None and index and piece:
            raise CannotLearnError(f"There is no telling which field {quoted(piece)} went to.")
        is_aimed = bool(move.places and not index) or (by_pixels and bool(piece))
        places = [Place(receiver, move.places[0].point if move.places and not index else None)] if is_aimed else []
        arguments = {name: it for name, it in move.arguments.items() if name != "enter"} | {"text": piece}
        if piece or (not index and move.arguments.get("overwrite")):
            yield replace(move, arguments=arguments, after=filled, places=places, focus=None if places else receiver)
        if key:
            on = receiver and same_in(receiver, filled.snapshot)
            yield Move(
                "press", {"key": key}, filled, filled if key == "tab" else move.after, move.call, focus=on or receiver
            )


def _in_cells(move: Move, first: Element, text: str) -> Iterator[Move]:
    cells = cells_in(move.before.elements)
    columns = list(dict.fromkeys(column_letters(it) for it in sorted(cells, key=lambda it: it.box.x)))
    by_name = {it.name: it for it in cells}
    for down, line in enumerate(text.split("\n")):
        for across, piece in enumerate(line.split("\t"), columns.index(column_letters(first))):
            cell = by_name.get(f"{columns[across]}{row_number(first) + down}") if across < len(columns) else None
            if piece and cell is None:
                raise CannotLearnError(f"{quoted(piece)} went to a cell that was out of view.")
            if piece:
                yield replace(move, arguments={"text": piece, "enter": True}, places=[Place(cell)], focus=None)


def _pixel_elements(screen: Observation) -> list[Element]:
    active = screen.snapshot.active_window
    return [it for it in screen.elements if it.source == "ocr" and active and it.window == active.id]


def _field_that_took(text: str, before: Observation, after: Observation) -> Element:
    fields = [(it, same_in(it, after.snapshot)) for it in _pixel_elements(before) if it.role in FIELD_ROLES]
    changed = [(was, now) for was, now in fields if now and now.value != was.value]
    fitting = (
        [was for was, now in changed if could_be(now.value or "", text)] if changed[1:] else [it for it, _ in changed]
    )
    if len(fitting) != 1:
        raise CannotLearnError(f"There is no telling from the pixels which field {quoted(text)} went to.")
    return fitting[0]
