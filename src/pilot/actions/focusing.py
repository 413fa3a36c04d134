"""Give a target the focus, and make sure that it has it before any text is sent."""

from __future__ import annotations

import time

from pilot.actions.aiming import Spot
from pilot.actions.attempt import SHORT_PATIENCE, Attempt
from pilot.actions.keys import in_terminal
from pilot.core.element import FIELD_ROLES, Element
from pilot.core.errors import DesktopError
from pilot.core.geometry import Box
from pilot.perception.observation import Observation
from pilot.perception.wording import is_sheet_cell

# Longer than one blink of a caret.
_CARET_PATIENCE = 1.5
_CARET_POLL = 0.1


async def take_focus(attempt: Attempt, spot: Spot) -> None:
    element, window = spot.element, attempt.window
    can_tell = element is not None and (element.role in FIELD_ROLES or is_sheet_cell(element))

    def has_focus(observation: Observation) -> bool:
        active, focused = observation.snapshot.active_window, observation.focused
        if window and window.kind != "popup" and (active is None or active.id != window.id):
            return False
        if element is None or not can_tell:
            # A label may hand the focus to its field. One that does not leaves it in some other field.
            stayed = focused if focused and focused.role in FIELD_ROLES and focused == attempt.before.focused else None
            return stayed is None or _is_level(stayed.box, spot)
        return focused is not None and (focused.handle == element.handle or element.box.encloses(focused.box))

    if can_tell and not spot.exact and has_focus(attempt.before):
        return
    await attempt.desktop.click(spot.point, "left", 1, ())
    if element and attempt.senses.brisk and await says_it_has_the_focus(attempt, element, SHORT_PATIENCE):
        attempt.senses.note_focus(element)
        return
    took_it = await attempt.senses.watch(has_focus, attempt.settings.effect_timeout, attempt.mark)
    if took_it and attempt.now.focused is None and element and element.source == "ocr" and not in_terminal(attempt):
        took_it = await _caret_appears(attempt, spot)
    if not took_it:
        raise DesktopError(f"Clicked {spot}, but it did not take the focus, so nothing was typed. Aim at the field.")


async def says_it_has_the_focus(attempt: Attempt, field: Element, patience: float) -> bool:
    """The short way, which leaves whatever is at all unusual to a proper look."""
    window = attempt.window
    if not (field.role in ("textbox", "spinbutton") and window and window.active):
        return False
    try:
        return await attempt.desktop.gains_focus(field.handle, patience)
    except DesktopError:
        return False  # A desktop that an earlier release started.


async def _caret_appears(attempt: Attempt, spot: Spot) -> bool:
    """OCR cannot tell a field's text from its label, but only a field repaints its line when it is clicked."""
    deadline = time.monotonic() + _CARET_PATIENCE
    while not any(_is_level(box, spot) for box in await attempt.desktop.changed_boxes(attempt.mark)):
        if time.monotonic() > deadline:
            return False
        await attempt.desktop.settle(await attempt.desktop.change_mark(), _CARET_POLL, _CARET_POLL)
    return True


def _is_level(box: Box, spot: Spot) -> bool:
    return box.y <= spot.point.y < box.bottom
