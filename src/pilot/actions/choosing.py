"""Typing into a drop-down list that takes no text means choosing the option of that name."""

from __future__ import annotations

from collections.abc import Callable

from pilot.actions.attempt import SHORT_PATIENCE, Attempt
from pilot.actions.base import Effect
from pilot.core.element import Element, Snapshot
from pilot.desktop.protocol import Direction
from pilot.perception.observation import Observation
from pilot.perception.wording import named, quoted

_MOST_NAMED = 12
_MOST_SCROLLS = 100
_MOST_NOTCHES = 16


def is_fixed_list(element: Element, snapshot: Snapshot) -> bool:
    has_field = any(it.role == "textbox" and element.box.encloses(it.box) for it in snapshot.elements)
    return element.role == "combobox" and "editable" not in element.states and not has_field


async def choose(attempt: Attempt, combobox: Element, wanted: str) -> Effect:
    earlier = {it.handle for it in attempt.before.elements}
    patience = attempt.settings.effect_timeout

    def options(observation: Observation) -> list[Element]:
        popups = {it.id for it in observation.snapshot.windows if it.kind == "popup"}
        read = [it for it in observation.elements if it.source == "ocr" and it.window in popups]
        return [
            it for it in observation.elements if it.role in ("option", "menuitem") and it.handle not in earlier
        ] or read

    def is_chosen(observation: Observation) -> bool:
        now = next((it for it in observation.elements if it.handle == combobox.handle), None)
        return bool(now and _same(now.value or "", wanted)) and not options(observation)

    if not is_chosen(attempt.before):
        await attempt.desktop.click(combobox.box.center, "left", 1, ())
        offered = await attempt.senses.watch(options, patience, attempt.mark)
        if not offered:
            return Effect("failed", f"Clicked the {named(combobox)}, but no options came up.")
        fitting = await _scroll_to(attempt, options, wanted)
        if len(fitting) != 1:
            names = ", ".join(quoted(it.name, 40) for it in offered[:_MOST_NAMED])
            problem = f"{len(fitting) or 'no'} options are {quoted(wanted)}"
            return Effect("failed", f"The {named(combobox)} is now open, but {problem}. Some that it has: {names}.")
        mark = await attempt.desktop.change_mark()
        await attempt.desktop.click(fitting[0].box.center, "left", 1, ())
        if not await attempt.senses.watch(is_chosen, patience, mark):
            return Effect("failed", f"Clicked {quoted(wanted)}, but the {named(combobox)} does not show it.")
    return Effect("confirmed", f"The {named(combobox)} shows {quoted(wanted)}.")


async def _scroll_to(attempt: Attempt, options: Callable[[Observation], list[Element]], wanted: str) -> list[Element]:
    directions: list[Direction] = ["down", "up"]
    notches = 1
    for _ in range(_MOST_SCROLLS):
        visible = options(attempt.now)
        fitting = [it for it in visible if _same(it.name, wanted) and "disabled" not in it.states]
        if fitting or not (visible and directions):
            return fitting
        mark = await attempt.desktop.change_mark()
        await attempt.desktop.scroll(visible[len(visible) // 2].box.center, directions[0], notches)
        was = {it.name: it.box.y for it in visible}
        await attempt.senses.watch_at_rest(bool, SHORT_PATIENCE, mark)
        now = {it.name: it.box.y for it in options(attempt.now)}
        if now == was:
            directions.pop(0)
        # A notch is three lines in a browser and half of one in a GTK menu. No option may be passed over.
        elif 4 * len(was.keys() - now.keys()) <= len(was):
            notches = min(2 * notches, _MOST_NOTCHES)
    return []


def _same(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()
