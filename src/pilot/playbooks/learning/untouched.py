"""A value that no step follows may be one that the first record happened to have already. The next may not."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pilot.core.element import FIELD_ROLES, Element
from pilot.perception.tables import on_the_page
from pilot.playbooks.learning.marking import Marker
from pilot.playbooks.learning.moves import Move, Place
from pilot.playbooks.model import Do, Then
from pilot.playbooks.showing import held_by


def secure(commit: Do, move: Move, earlier: Sequence[Move], frozen: Mapping[str, str], marker: Marker) -> list[Do]:
    """Make a commit require what the form held without being touched. Returns the steps that can see to it."""
    snapshot, active = move.before.snapshot, move.before.snapshot.active_window
    touched = {(it.element.role, it.element.caption) for it in earlier if it.element}
    controls = [
        it
        for it in on_the_page(snapshot.elements, snapshot)
        if active and it.window == active.id and it.caption and not it.row and (it.role, it.caption) not in touched
    ]
    boxes = [it for it in controls if it.role == "checkbox" and {"checked", "unchecked"} & set(it.states)]
    chosen = [it for it in controls if it.role in FIELD_ROLES or (it.role == "radio" and "checked" in it.states)]
    steps = []
    for name, example in frozen.items():
        own_boxes = [it for it in boxes if _shares_a_word(name, it.caption)]
        own = [it for it in chosen if _shares_a_word(name, f"{it.caption} {it.section}") or _shows(it, example)]
        for box in own_boxes:
            state = Then(state="checked" if "checked" in box.states else "unchecked")
            steps.append(Do(do="click()", target=marker.mark(Place(box), move.before), then=state))
        for control in own or ([] if own_boxes else boxes):
            commit.given.holds = commit.given.holds | {control.caption: held_by(control)}
    return steps


def _shows(control: Element, example: str) -> bool:
    return bool(example.strip()) and example.casefold() == (control.value or control.caption).casefold()


def _shares_a_word(name: str, caption: str) -> bool:
    words = (set(re.findall(r"[^\W_]{3,}", it.casefold())) for it in (name, caption))
    return bool(set.intersection(*words))
