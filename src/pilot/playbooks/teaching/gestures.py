"""Group single inputs into what a person meant: a double click, a drag, a turn of the wheel, a stretch of typing."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import Literal

from pilot.desktop.protocol import PersonInput

Kind = Literal["click", "drag", "scroll", "typing", "press"]

# As in GTK and Qt.
_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_PIXELS = 0.4, 5
_DRAG_PIXELS = 8
_SCROLL_PAUSE = 0.6
MOST_REPEATS = 200
PASTE = frozenset({"ctrl+v", "ctrl+shift+v", "shift+insert"})
_WITHIN_A_FIELD = frozenset({"backspace", "delete", "left", "right", "home", "end"})
_EDITING_SHORTCUTS = PASTE | {"ctrl+a", "ctrl+z", "ctrl+y", "ctrl+shift+z", "ctrl+x"}


class UnclearError(Exception):
    """What the person did cannot be told for certain."""


@dataclass
class Gesture:
    kind: Kind
    inputs: list[PersonInput]

    @property
    def first(self) -> PersonInput:
        return self.inputs[0]

    @property
    def start(self) -> float:
        return self.inputs[0].at

    @property
    def end(self) -> float:
        return self.inputs[-1].at

    @property
    def count(self) -> int:
        return sum(it.kind != "button_up" for it in self.inputs)

    def is_over(self, now: float) -> bool:
        """Typing is over only once something else is done, however long the person thinks."""
        if self.kind == "typing" or self.inputs[-1].kind == "button_down":
            return False
        return now - self.end > {"click": _DOUBLE_CLICK_SECONDS, "scroll": _SCROLL_PAUSE}.get(self.kind, 0)


def chord_of(key: PersonInput) -> str:
    return "+".join([*key.modifiers, key.name])


def add_input(gestures: deque[Gesture], new: PersonInput) -> None:
    last = gestures[-1] if gestures else None
    if new.kind == "button_up":
        # Keys can overtake the release of a button.
        for gesture in reversed(gestures):
            if (down := gesture.inputs[-1]).kind == "button_down" and down.name == new.name:
                gesture.inputs.append(new)
                if math.dist(down.point, new.point) > _DRAG_PIXELS:
                    gesture.kind = "drag"
                return
    elif last and last.kind == _kind_of(new) and _continues(last, new):
        last.inputs.append(new)
    else:
        gestures.append(Gesture(_kind_of(new), [new]))


def _kind_of(new: PersonInput) -> Kind:
    if new.kind != "key":
        return "scroll" if new.kind == "scroll" else "click"
    edits = new.name in _WITHIN_A_FIELD and set(new.modifiers) <= {"ctrl", "shift"}
    return "typing" if new.text or edits or chord_of(new) in _EDITING_SHORTCUTS else "press"


def _continues(gesture: Gesture, new: PersonInput) -> bool:
    if gesture.kind in ("typing", "press"):
        return gesture.kind == "typing"
    if chord_of(new) != chord_of(gesture.first):
        return False
    distance = math.dist(new.point, gesture.first.point)
    if gesture.kind == "scroll":
        return new.at - gesture.end <= _SCROLL_PAUSE and distance <= 5 * _DRAG_PIXELS and gesture.count < MOST_REPEATS
    last_press = next(it.at for it in reversed(gesture.inputs) if it.kind == "button_down")
    quick = new.at - last_press <= _DOUBLE_CLICK_SECONDS
    return new.name == "left" and quick and distance <= _DOUBLE_CLICK_PIXELS and gesture.count < 3
