"""Turn gestures into steps. All that a person does to fill in one field, or to choose from one list, is one step."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pilot.actions.aiming import Spot
from pilot.actions.apps import FocusWindow
from pilot.actions.base import Action
from pilot.actions.choosing import is_fixed_list
from pilot.actions.keys import Press
from pilot.actions.pointer import Click, DoubleClick, DragTo, Hover, MiddleClick, RightClick, Scroll, TripleClick
from pilot.actions.text_entry import Type
from pilot.core.element import CONTROL_ROLES, FIELD_ROLES, Element, Snapshot, Window
from pilot.core.events import Noticed
from pilot.perception.wording import named, titled
from pilot.playbooks.teaching.cells import Cells
from pilot.playbooks.teaching.effects import note_effect
from pilot.playbooks.teaching.entries import Entry, Stretch
from pilot.playbooks.teaching.film import Darkroom, Film, Look
from pilot.playbooks.teaching.gestures import Gesture, UnclearError, chord_of
from pilot.playbooks.teaching.line import lines_of
from pilot.playbooks.teaching.menus import as_clicks, opened_by_hovering
from pilot.playbooks.teaching.passwords import Passwords
from pilot.playbooks.teaching.pointing import QUIET_ROLES, screen_clicked
from pilot.playbooks.teaching.scribe import Scribe, Step
from pilot.playbooks.teaching.strokes import as_corrected, as_pressed

_CLICKS = {(it.button, it.count): it for it in (Click, DoubleClick, TripleClick, RightClick, MiddleClick)}
_TABS = ("tab", "shift+tab")
_SWITCHES = ("alt+tab", "shift+alt+tab", "super+tab")


class Transcript:
    def __init__(self, film: Film, darkroom: Darkroom, scribe: Scribe, passwords: Passwords, own: Collection[int]):
        """`own` are the windows of the terminal in which Pilot runs."""
        self._film = film
        self._darkroom = darkroom
        self._scribe = scribe
        self._passwords = passwords
        self._own = own
        self._held: list[Step] = []
        self._open_list: Element | None = None
        self._previous: Gesture | None = None
        self._steps: list[Step] = []
        """Those of the previous gesture."""
        self._stirred = -math.inf
        self._last_click: tuple[float, int | None] = (-math.inf, None)
        self._window: int | None = None
        """The one in which a replay would be by now."""
        self._left = ""
        self._cells = Cells()
        self._menus_passed: set[str] = set()
        self._typed_at: dict[str, float] = {}
        self._blind_windows: set[int] = set()

    async def add(self, gesture: Gesture, until: float) -> None:
        """`until` is when the next gesture began, if one has."""
        *earlier, last = as_clicks(gesture, self._film)
        for part in earlier:
            await self._add(part, last.start)
        await self._add(last, until)

    async def _add(self, gesture: Gesture, until: float) -> None:
        if self._steps and self._previous:
            note_effect(self._steps[-1], self._film, self._previous.end, gesture.start)
        is_keys = gesture.kind in ("typing", "press")
        steps = await (self._keys(gesture, until) if is_keys else self._pointer(gesture, until))
        for step in steps:
            await self._write(step)
        is_tab = chord_of(gesture.first) in _TABS
        left = self._steps[-1].receiver if is_tab and self._steps else None
        self._left = left.handle if left and "multiline" not in left.states else ""
        if not (is_tab or gesture.kind == "typing" or (steps and _stays_put(steps[-1]))):
            self._stirred = gesture.end
        self._previous, self._steps = gesture, steps

    async def close(self, last: Look) -> None:
        for step in self._steps[-1:]:
            step.after, step.was_seen = last, True
        await self._release()
        await self._scribe.finish()

    async def _write(self, step: Step) -> None:
        if self._held and self._held[0].field != step.field:
            await self._release()
        if step.field:
            self._held.append(step)
        else:
            await self._scribe.begin(step)

    async def _release(self) -> None:
        while self._held:
            await self._scribe.begin(self._held.pop(0))

    def _take_back(self, handle: str) -> list[Step]:
        taken = self._held if self._held and self._held[0].field == handle else []
        self._held = [] if taken else self._held
        return taken

    async def _pointer(self, gesture: Gesture, until: float) -> list[Step]:
        point, after = gesture.first.point, self._film.rested_after(gesture.end)
        try:
            look = await screen_clicked(self._film, self._darkroom, gesture.first, self._stirred)
        except UnclearError:
            # What a list shows afterwards says which option was clicked.
            if (choice := await self._choice(None, gesture, until)) is not None:
                return choice
            if gesture.kind != "scroll":
                raise
            look = self._film.before(gesture.start)
        seen = (await self._darkroom.develop(look)).snapshot
        window, element = seen.window_at(point), seen.element_at(point)
        if gesture.kind != "scroll":
            self._last_click = gesture.end, window.id if window else None
        if window is None or window.id in self._own or not window.box.contains(point) or _moves(gesture, window, after):
            return self._aside(gesture, look, window)
        if window.kind != "popup" and gesture.kind != "scroll":
            self._window = window.id
        option = element if element and element.role in ("option", "menuitem") else None
        chooses = gesture.kind != "scroll" and (option or window.kind == "popup")
        if chooses and (choice := await self._choice(option, gesture, until)) is not None:
            return choice
        spots = [Spot(point, element, exact=True)]
        if gesture.kind == "drag":
            spots.append(Spot(end := gesture.inputs[-1].point, seen.element_at(end), exact=True))
        step = Step(_pointer_action(gesture), look, after, spots, field=self._field_under(gesture, seen))
        return [*self._hovers(element, seen, look), step]

    def _hovers(self, element: Element | None, seen: Snapshot, look: Look) -> list[Step]:
        if not any(it.kind == "popup" for it in seen.windows):
            self._menus_passed.clear()
        if element is None:
            return []
        menus = opened_by_hovering(element, seen, self._menus_passed)
        self._menus_passed.update(it.handle for it in (*menus, element))
        spots = [Spot(it.box.center, it) for it in menus]
        return [Step(Hover(x=it.point.x, y=it.point.y), look, look, [it]) for it in spots]

    def _field_under(self, gesture: Gesture, seen: Snapshot) -> str:
        if gesture.kind == "scroll":
            return self._open_list.handle if self._open_list else ""
        point = gesture.first.point
        top = seen.element_at(point)
        under = [it for it in seen.elements if top and it.window == top.window and it.box.contains(point)]
        left = gesture.first.name == "left"
        self._open_list = next((it for it in under if left and is_fixed_list(it, seen)), None)
        field = self._open_list or (top if left and top and top.role in FIELD_ROLES else None)
        return field.handle if field else ""

    def _aside(self, gesture: Gesture, look: Look, window: Window | None) -> list[Step]:
        """Outside the job, a click still closes an open menu."""
        if gesture.kind == "scroll":
            return []
        if window and window.id not in self._own:
            self._scribe.emit(Noticed(text=f"Left out: a {gesture.kind} on the frame of the {titled(window)}."))
        self._open_list = None
        if any(it.kind == "popup" for it in look.snapshot.windows):
            return [Step(Press(key="escape"), look, self._film.rested_after(gesture.end))]
        return []

    async def _choice(self, option: Element | None, gesture: Gesture, until: float) -> list[Step] | None:
        """One step for all that was done with the open list. None if there is none, or it cannot be read."""
        if (opened := self._open_list) is None:
            return None
        after = self._film.rested_after(gesture.end)
        now = after.element(opened.handle)
        still_open = any(it.kind == "popup" for it in after.snapshot.windows) and after.end < until
        if option and option.name:
            text = option.name
        elif now and now.value and not still_open and (now.value != opened.value or after.end < until):
            text = now.value
        else:
            return None
        taken, self._open_list = self._take_back(opened.handle), None
        look = taken[0].before if taken else self._film.before(gesture.start)
        step = await self._typed_into(opened, look, after, text=text)
        return [replace(step, field="")]

    async def _keys(self, gesture: Gesture, until: float) -> list[Step]:
        look, after = self._film.before(gesture.start), self._film.rested_after(gesture.end)
        window, chord = look.snapshot.active_window, chord_of(gesture.first)
        clicked_at, clicked = self._last_click
        if clicked and not (look.rested and look.start > clicked_at):
            window = look.snapshot.window(clicked) or window
        if (window and window.id in self._own) or chord in _SWITCHES:
            return []
        if self._open_list:
            return await self._keys_in_list(gesture, until, self._open_list.handle)
        steps = await (self._typing(gesture, until, window) if gesture.kind == "typing" else self._press(gesture))
        if window and window.kind != "popup" and steps:
            # Windows that the person switched between outside the job.
            if not self._steps and not steps[0].spots and self._window not in (None, window.id) and window.title:
                steps.insert(0, Step(FocusWindow(title=window.title), look, after))
            self._window = window.id
        return steps

    async def _keys_in_list(self, gesture: Gesture, until: float, handle: str) -> list[Step]:
        chord = chord_of(gesture.first)
        if chord in ("enter", "space", *_TABS) and (choice := await self._choice(None, gesture, until)):
            return choice
        if chord in ("enter", "escape", *_TABS):
            self._open_list = None
        look, after = self._film.before(gesture.start), self._film.rested_after(gesture.end)
        return [Step(action, look, after, field=handle) for action in as_pressed(gesture.inputs)]

    async def _press(self, gesture: Gesture) -> list[Step]:
        look, after = self._film.before(gesture.start), self._film.rested_after(gesture.end)
        chord, seen = chord_of(gesture.first), (await self._darkroom.develop(look)).snapshot
        known = look.rested and (self._previous is None or look.start > self._previous.end)
        focused = seen.focused if known else self._steps[-1].receiver if self._just_typed else None
        sightings = (it.element(focused.handle) for it in reversed(self._film.between(look, after)) if focused)
        now = next(filter(None, sightings), None)
        if focused and now and now.value and now.value != focused.value and chord in ("up", "down"):
            fixed = is_fixed_list(focused, seen)
            if fixed or focused.role == "spinbutton":
                return [await self._entered(Entry(now, focused.value or "", now.value, look), after, "")]
        # In a chat's box, Enter sends the text and empties the box.
        edits = chord in ("up", "down") or (chord.endswith("enter") and now and "\n" in (now.value or ""))
        field = focused.handle if focused and "multiline" in focused.states and edits else ""
        return [Step(Press(key=chord), look.focused_on(focused), after, receiver=focused, field=field)]

    @property
    def _just_typed(self) -> bool:
        return bool(self._steps and self._previous and self._previous.kind == "typing")

    async def _typing(self, gesture: Gesture, until: float, window: Window | None) -> list[Step]:
        look, after = self._film.before(gesture.start), self._film.rested_after(gesture.end)
        stretch = Stretch(
            self._film, gesture, self._previous.end if self._previous else -math.inf, until, self._typed_at
        )
        last = self._steps[-1] if self._steps else None
        clicked = last.spots[0].element if last and last.field and last.spots else None
        entries = stretch.entries(clicked, self._left)
        self._typed_at |= {it.field.handle: gesture.end for it in entries}
        if changed := [it for it in entries if it.value != it.old or lines_of(gesture.inputs)[-1].text]:
            return await self._entered_all(changed, gesture, after)
        focused = stretch.focused
        if focused and focused.role in CONTROL_ROLES - FIELD_ROLES - {"terminal"} and gesture.first.text == " ":
            actions: list[Type | Press] = [Press(key=chord_of(key)) for key in gesture.inputs]
        else:
            actions = as_pressed(gesture.inputs) if focused or stretch.in_sheet else as_corrected(gesture.inputs)
        self._guard_blind_typing(actions, look, window)
        field = entries[0].field.handle if entries else ""
        look = look.focused_on(focused)
        receiver = await self._as_observed(focused, look)
        steps = [Step(action, look, after, receiver=receiver, field=field) for action in actions]
        for index, action in enumerate(actions):
            if isinstance(action, Type) and stretch.in_sheet and not clicked:
                cell = self._cells.taker_of(action.text, stretch.looks, None if index else focused)
                steps[index] = replace(await self._typed_into(cell, look, after, text=action.text), field="")
        return steps

    def _guard_blind_typing(self, actions: list[Type | Press], look: Look, window: Window | None) -> None:
        texts = [it.text for it in actions if isinstance(it, Type)]
        secrets = self._darkroom.secrets.values.values()
        if len(texts) > 1 and any(len(text) > 2 and text in value for text in texts for value in secrets):
            raise UnclearError("A secret was typed in pieces, which cannot be hidden. Type it in one go.")
        own = [it for it in look.snapshot.elements if window and it.window == window.id]
        blind = not own or any(it.role == "terminal" and "focused" in it.states for it in own)
        if texts and window and blind and window.id not in self._blind_windows:
            self._blind_windows.add(window.id)
            self._scribe.emit(
                Noticed(
                    text=f"The {titled(window)} has no fields that can be read, so a password cannot be told from "
                    "other text. What you type there is stored, unless it is the value of a --secret."
                )
            )

    async def _entered_all(self, entries: list[Entry], gesture: Gesture, after: Look) -> list[Step]:
        line, steps = lines_of(gesture.inputs)[-1], []
        rest = line.text if line.exact else ""
        for entry in entries:
            typed, rest = (rest, "") if entry is entries[-1] else (rest[: len(entry.value)], rest[len(entry.value) :])
            steps.append(await self._entered(entry, after, typed))
        return steps

    async def _entered(self, entry: Entry, after: Look, typed: str) -> Step:
        field, text = entry.field, entry.value
        taken = self._take_back(field.handle)
        look = next((it.before for it in taken if it.before.element(field.handle)), entry.seen)
        old = next((it.old for it in taken if it.old is not None), entry.old)
        if field.handle in self._film.passwords and text:
            # Only keys that account for the whole of a hidden value say what it is.
            value = text if field.role != "password" else typed if len(typed) == len(text) else ""
            observed = await self._as_observed(field, look)
            name = self._passwords.name_for(field.handle, (observed or field).caption, value)
            self._darkroom.hide(self._passwords.secrets)
            arguments: dict[str, Any] = {"text": "{{" + name + "}}", "overwrite": True}
        elif is_fixed_list(field, look.snapshot):
            arguments = {"text": text}
        elif "multiline" in field.states and old and text.startswith(old) and text != old:
            # The rest is the document as it happened to be, and no part of the job.
            arguments = {"text": text.removeprefix(old)}
        else:
            arguments = {"text": text, "overwrite": True}
        return replace(await self._typed_into(field, look, after, **arguments), old=old)

    async def _typed_into(self, field: Element, look: Look, after: Look, **arguments: Any) -> Step:
        if (element := await self._as_observed(field, look)) is None:
            raise UnclearError(f"The {named(field)} came and went too quickly to be described.")
        x, y = point = element.box.center
        action = Type(**arguments, x=x, y=y)
        return Step(action, look, after, [Spot(point, element)], element, field.handle)

    async def _as_observed(self, element: Element | None, look: Look) -> Element | None:
        """With its number and its label."""
        elements = (await self._darkroom.develop(look)).elements
        return next((it for it in elements if element and it.handle == element.handle), None)


def _pointer_action(gesture: Gesture) -> Action:
    first, end = gesture.first, gesture.inputs[-1].point
    where: dict[str, Any] = {"x": first.point.x, "y": first.point.y}
    if gesture.kind == "scroll":
        return Scroll.model_validate({"direction": first.name, "amount": gesture.count, **where})
    if first.modifiers:
        where["modifiers"] = list(first.modifiers)
    if gesture.kind == "click":
        return next(it for key, it in _CLICKS.items() if key == (first.name, gesture.count))(**where)
    if first.name != "left":
        raise UnclearError(f"Pilot cannot drag with the {first.name} button. Click, and then click what appears.")
    return DragTo(**where, to_x=end.x, to_y=end.y)


def _stays_put(step: Step) -> bool:
    """Whether it is sure to bring up no other screen."""
    if not step.spots:
        return bool(step.field and step.receiver)
    return step.spots[0].element is not None and step.spots[0].element.role in QUIET_ROLES


def _moves(gesture: Gesture, window: Window, after: Look) -> bool:
    """Some applications draw their own title bar and borders, inside the window."""
    now = after.snapshot.window(window.id)
    return gesture.kind == "drag" and now is not None and now.box != window.box
