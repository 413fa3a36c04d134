"""Whether some input is the input that was recorded, however it was worded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pydantic import JsonValue

from pilot.core.element import FIELD_ROLES, Element, Snapshot
from pilot.core.errors import InputRefusedError
from pilot.core.geometry import Point
from pilot.core.keys import parse_chord
from pilot.recording.archive import Step

AIMS = ("element", "x", "y", "description", "to_element", "to_x", "to_y", "to_description")
CLICKS = ("click", "double_click", "triple_click", "right_click", "middle_click")
_DEFAULTS: dict[str, dict[str, JsonValue]] = {
    **{name: {"modifiers": []} for name in (*CLICKS, "drag_to")},
    "type": {"enter": False, "overwrite": False, "paste": False},
    "press": {"repeat": 1},
    "scroll": {"amount": 5},
    "shell": {"background": False},
    "wait": {"seconds": None, "until_text": None, "until_file": None},
}
_KEY_ARGUMENTS = {"press": "key", "hold_key": "keys"}
# Every point of these does the same. That is not so for a canvas, a slider or a field with text in it.
_UNIFORM_ROLES = frozenset({"button", "checkbox", "radio", "link", "menu", "menuitem", "tab", "option", "cell", "text"})


def is_same_input(
    step: Step, then: Snapshot, name: str, arguments: Mapping[str, JsonValue], points: Sequence[Point], now: Snapshot
) -> bool:
    """`then` is the screen that the step's points refer to."""
    if name != step.name or len(points) != len(step.points):
        return False
    if _meaning(name, arguments, bool(points)) != _meaning(name, step.arguments, bool(points)):
        return False
    return all(
        old == new or (name != "drag_to" and _is_same_control(then.element_at(old), now.element_at(new)))
        for old, new in zip(step.points, points, strict=True)
    )


def is_same_screen(first: Snapshot, second: Snapshot, *, with_focus: bool) -> bool:
    """A fingerprint leaves out the focus, which decides where keys go."""
    return first.fingerprint == second.fingerprint and (not with_focus or _focus_of(first) == _focus_of(second))


def _meaning(name: str, arguments: Mapping[str, JsonValue], aimed: bool) -> dict[str, object]:
    has_aims = aimed or name in ("type", "scroll")
    given = {key: it for key, it in arguments.items() if not (has_aims and key in AIMS and (aimed or it is None))}
    meaning: dict[str, object] = {**_DEFAULTS.get(name, {}), **given}
    if key := _KEY_ARGUMENTS.get(name):
        with suppress(InputRefusedError):
            meaning[key] = parse_chord(str(meaning.get(key)))
    return meaning


def _is_same_control(old: Element | None, new: Element | None) -> bool:
    if old is None or new is None or (old.role, old.name, old.box) != (new.role, new.name, new.box):
        return False
    return old.role in _UNIFORM_ROLES or (old.role in FIELD_ROLES - {"spinbutton"} and not old.value)


def _focus_of(snapshot: Snapshot) -> object:
    window, element = snapshot.active_window, snapshot.focused
    return window and window.id, element and (element.role, element.box)
