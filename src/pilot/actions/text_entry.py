"""Typing, read back from the field before Enter can submit something else than was meant."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Self

from pydantic import Field

from pilot.actions.aiming import Spot
from pilot.actions.attempt import SHORT_PATIENCE, Attempt
from pilot.actions.base import Effect, Targeted
from pilot.actions.keys import KeyAction
from pilot.actions.pointer import enabled
from pilot.actions.values import Values
from pilot.core.element import FIELD_ROLES, Element
from pilot.core.errors import DesktopError, InputRefusedError
from pilot.perception.observation import Observation
from pilot.perception.wording import is_sheet_cell, named, quoted, titled

READ_BACK_PATIENCE = 2.0


class Type(Targeted, KeyAction):
    """Type text into a target, or else where the focus is. The field is read back before Enter is pressed."""

    verb = "type"
    positional = ("text",)
    needs_target = False

    text: str = Field(max_length=100_000)
    enter: bool = False
    """Press Enter afterwards."""
    overwrite: bool = False
    """Replace what the field holds. Otherwise the text goes at its end, or at the cursor if there is no target."""
    paste: bool = False
    """Use the clipboard, for long text or where an editor would indent or complete it."""

    def filled(self, values: Values) -> Self:
        description = self.description and values.fill(self.description)
        return self.model_copy(update={"text": values.fill(self.text, secrets=True), "description": description})

    async def perform(self, attempt: Attempt) -> Effect:
        if attempt.spot is None:
            return await self._enter(attempt)
        await _focus(attempt, enabled(attempt.spot))
        try:
            return await self._enter(attempt)
        except InputRefusedError as error:
            raise DesktopError(f"Clicked {attempt.spot}, but typed nothing. {error}") from error

    async def _enter(self, whole: Attempt) -> Effect:
        attempt = replace(whole, before=whole.now, spots=[], mark=await whole.desktop.change_mark())
        focused = attempt.before.focused
        text, enter = self.text.replace("\r\n", "\n"), self.enter
        if text.endswith("\n") and not enter and not (focused is None or "multiline" in focused.states):
            text, enter = text[:-1], True
        old = await _text_of(attempt, focused)
        await self._place_cursor(attempt, focused, old, whole.spot)
        window = attempt.window.id if attempt.window else None
        if text:
            await (attempt.desktop.paste if self.paste else attempt.desktop.type_text)(text, window)
        elif self.overwrite and old != "":
            await attempt.desktop.press(("delete",), 1)
        effect = await _read_back(attempt, text, old or "", replacing=self.overwrite)
        if not enter:
            return effect
        if effect.outcome == "failed" or (text and effect.outcome == "no_effect"):
            return Effect("failed", f"{effect.detail} Enter was not pressed.")
        return await _submit(replace(attempt, before=attempt.now), window, effect, focused, text)

    async def _place_cursor(
        self, attempt: Attempt, focused: Element | None, old: str | None, spot: Spot | None
    ) -> None:
        if old:
            if self.overwrite:
                await attempt.desktop.press(("ctrl", "a"), 1)
            elif spot and not spot.exact:
                await attempt.desktop.press(
                    ("ctrl", "end") if focused and "multiline" in focused.states else ("end",), 1
                )
        elif self.overwrite and focused is None:
            # With no tree there is no telling what ctrl+a means: in Tk it only moves the cursor.
            await attempt.desktop.press(("home",), 1)
            await attempt.desktop.press(("shift", "end"), 1)


def holds_typed(old: str, new: str, typed: str) -> bool:
    """Whether `new` is `old` with `typed` put in at one place, perhaps in place of a selection."""
    if new == old:
        return new == typed or not typed
    start = new.find(typed)
    while start >= 0:
        head, tail = new[:start], new[start + len(typed) :]
        if len(head) + len(tail) <= len(old) and old.startswith(head) and old.endswith(tail):
            return True
        start = new.find(typed, start + 1)
    return False


async def _focus(attempt: Attempt, spot: Spot) -> None:
    element, window = spot.element, attempt.window
    can_tell = element is not None and (element.role in FIELD_ROLES or is_sheet_cell(element))

    def has_focus(observation: Observation) -> bool:
        active, focused = observation.snapshot.active_window, observation.focused
        if window and window.kind != "popup" and (active is None or active.id != window.id):
            return False
        if element is None or not can_tell:
            return True
        return focused is not None and (focused.handle == element.handle or element.box.encloses(focused.box))

    if can_tell and not spot.exact and has_focus(attempt.before):
        return
    await attempt.desktop.click(spot.point, "left", 1, ())
    if not await attempt.senses.watch(has_focus, attempt.settings.effect_timeout, attempt.mark):
        raise DesktopError(f"Clicked {spot}, but it did not take the focus. Nothing was typed.")


async def _text_of(attempt: Attempt, field: Element | None) -> str | None:
    if field is None or field.role not in FIELD_ROLES:
        return None
    text = await attempt.desktop.full_text(field.handle)
    # Browsers keep a run of spaces visible with no-break spaces.
    return None if text is None else text.replace("\r\n", "\n").replace("\xa0", " ")


async def _read_back(attempt: Attempt, typed: str, old: str, *, replacing: bool) -> Effect:
    field = attempt.before.focused
    patience = READ_BACK_PATIENCE if typed or replacing else 0
    changed = await attempt.senses.watch(attempt.differs, patience, attempt.mark)
    now = attempt.now.focused
    if field is None or field.role not in FIELD_ROLES:
        # A spreadsheet opens an editor for the first key.
        field = now if field and is_sheet_cell(field) else None
    walked_on = any(key in typed for key in "\t\n") and not (
        field
        and now
        and now.handle == field.handle
        and "multiline" in now.states
        and not is_sheet_cell(attempt.before.focused or now)
    )
    if field is None or walked_on or await _text_of(attempt, field) is None:
        if changed:
            return Effect("changed", "; ".join(filter(None, ["The text could not be read back", attempt.changes()])))
        return Effect("no_effect", "Nothing appeared on screen.")
    return await _compare(attempt, field, typed.replace("\xa0", " "), "" if replacing else old)


async def _compare(attempt: Attempt, field: Element, typed: str, old: str) -> Effect:
    def is_right(new: str) -> bool:
        if field.role == "password":
            return len(new) in (len(typed), len(old) + len(typed))
        return holds_typed(old, new, typed) and "readonly" not in field.states

    deadline = time.monotonic() + READ_BACK_PATIENCE
    completion_removed = False
    while not is_right(new := await _text_of(attempt, field) or "") and time.monotonic() < deadline:
        mark = await attempt.desktop.change_mark()
        rest = new.partition(typed)[2] if typed else ""
        if rest and not old.endswith(rest) and not (completion_removed or "multiline" in field.states):
            # The application has completed the text, and has left its addition selected.
            await attempt.desktop.press(("delete",), 1)
            completion_removed = True
        await attempt.senses.watch(bool, SHORT_PATIENCE / 4, mark)
    shown = f"{len(new)} characters" if field.role == "password" else quoted(attempt.values.secrets.scrub(new))
    if is_right(new):
        return Effect("confirmed", f"The {named(field)} holds {shown}.")
    cause = "is read-only and holds" if "readonly" in field.states else "did not take the text as typed. It holds"
    return Effect("failed", f"The {named(field)} {cause} {shown}.")


async def _submit(attempt: Attempt, window: int | None, typing: Effect, field: Element | None, typed: str) -> Effect:
    if (attempt.window.id if attempt.window else None) != window:
        return Effect("failed", f"{typing.detail} Enter was not pressed: the focus moved to {titled(attempt.window)}.")
    attempt = replace(attempt, mark=await attempt.desktop.change_mark())
    await attempt.desktop.press(("enter",), 1)
    entered = await attempt.effect(attempt.settings.effect_timeout)
    if field and is_sheet_cell(field) and typing.outcome == "confirmed":
        cell = next((it for it in attempt.now.elements if it.handle == field.handle), None)
        if cell and cell.value != attempt.values.secrets.scrub(typed) and not typed.startswith("="):
            return Effect(
                "changed", f"The {named(cell)} shows {quoted(cell.value or '')}, which is not what was typed."
            )
        if cell:
            return Effect("confirmed", f"The {named(cell)} shows {quoted(cell.value or '')}.")
    outcome = typing.outcome if typing.outcome != "no_effect" else entered.outcome
    return Effect(outcome, f"{typing.detail.rstrip('.')}. After Enter: {entered.detail or 'the screen changed'}")
