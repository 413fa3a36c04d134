"""Choose the screen that shows what came of a step. A playbook learns from it what to expect."""

from __future__ import annotations

from pilot.core.element import Element
from pilot.perception.wording import named
from pilot.playbooks.teaching.film import TREE_LAG, Film, Look
from pilot.playbooks.teaching.gestures import UnclearError
from pilot.playbooks.teaching.scribe import Step


def note_effect(step: Step, film: Film, end: float, next_start: float) -> None:
    """It is the last look before the person went on, unless that is too early to show a box ticked."""
    step.after = max(film.before(next_start), step.before, key=lambda it: it.start)
    step.was_seen = step.after.rested and step.after.start > end
    box = step.spots[0].element if step.action.verb == "click" else None
    if box is None or not box.handle or not (box.role == "checkbox" or (box.role == "radio" and not _is_checked(box))):
        return
    if shown := next((it for it in film.between(step.after, film.looks[-1]) if _has_toggled(box, it)), None):
        step.after = shown
    elif step.after.start - end < TREE_LAG:
        raise UnclearError(f"The {named(box)} was not seen to change. Pause for a moment after you click it.")


def _has_toggled(box: Element, look: Look) -> bool:
    now = look.element(box.handle)
    return now is not None and _is_checked(now) != _is_checked(box)


def _is_checked(box: Element) -> bool:
    return "checked" in box.states
