"""Clear away what lies between a step and its target: popups, lists of suggestions and other windows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pilot.actions.aiming import Spot
from pilot.actions.keys import Press
from pilot.actions.pointer import Click
from pilot.core.element import FIELD_ROLES, Element, Window
from pilot.core.errors import DesktopError
from pilot.core.geometry import Box
from pilot.perception.matcher import look_alike
from pilot.perception.observation import Observation
from pilot.perception.popups import Popup, popup_over
from pilot.perception.reach import free_points
from pilot.perception.wording import is_sheet_cell
from pilot.playbooks.stage import Stage

MOST_POPUPS = 10
_LONGEST_LIST = 400


@dataclass
class Typed:
    """The latest typing, which may have brought up suggestions."""

    field: Element
    text: str
    before: Observation
    keys_to_try: tuple[str, ...] = ("escape", "tab")


class Obstacles:
    def __init__(self, stage: Stage):
        self.typed: Typed | None = None
        self.dismissed = 0
        self.worked_in: set[int] = set()
        """The windows that steps have used, which are no surprise."""
        self._stage = stage

    def dialog_over(self, own: Sequence[Window], now: Observation) -> Popup | None:
        """A window, in front of `own`, that no step accounts for."""
        popup = popup_over(now.snapshot, own)
        return popup if popup and popup.window and popup.window.id not in self.worked_in else None

    async def dismiss(self, popup: Popup, *, of_a_complaint: bool = False) -> bool:
        button = popup.way_out(of_a_complaint=of_a_complaint)
        if button is None or self.dismissed >= MOST_POPUPS:
            return False
        stage = self._stage
        self.dismissed += 1
        stage.notice(f"Closing a {popup}.")
        spot = Spot(free_points(button, stage.senses.now.snapshot)[0], button)
        await stage.send(Click(description=f"{button.caption} button of the popup"), spot)
        await stage.senses.watch(
            lambda now: all((it.caption, it.box) != (button.caption, button.box) for it in now.elements),
            stage.settings.execution.effect_timeout,
        )
        await stage.senses.rest()
        return True

    async def bring_forward(self, own: Sequence[Window]) -> bool:
        """Only where it is plain which window is meant."""
        windows = [it for it in own if it.kind != "popup"]
        windows = [it for it in windows if it.id in self.worked_in] or windows
        if len(windows) != 1 or windows[0].active:
            return False
        with suppress(DesktopError):
            await self._stage.desktop.focus_window(windows[0].id)
        active = (await self._stage.senses.rest()).snapshot.active_window
        return active is not None and active.id == windows[0].id

    async def leave_cell(self, cell: Element, now: Observation) -> bool:
        """Typing that a popup has cut short leaves the cell's editor open, with half of the text in it."""
        editor = now.focused
        if not (is_sheet_cell(cell) and editor and editor.role == "textbox" and editor.name == f"Cell {cell.name}"):
            return False
        if cell.window not in self.worked_in:
            return False  # What is being typed there is a person's.
        await self._stage.send(Press(key="escape"))
        await self._stage.senses.rest()
        return True

    def suggests(self, now: Observation, target: Element | None) -> bool:
        """Whether suggestions are in the way of `target`, or are on screen at all if there is none."""
        if (typed := self.typed) is None:
            return False
        earlier = typed.before.snapshot
        lists = [it for it in now.snapshot.windows if it.kind == "popup" and earlier.window(it.id) is None]
        if lists:
            return target is None or all(it.id != target.window for it in lists)
        known = {(it.role, it.caption) for it in earlier.elements}
        under = Box(typed.field.box.x, typed.field.box.bottom, typed.field.box.width, _LONGEST_LIST)
        new = [it for it in now.elements if (it.role, it.caption) not in known and under.intersection(it.box)]
        offers = [
            it
            for it in new
            if it.role in ("option", "list") or (it.role not in FIELD_ROLES and typed.text in it.name.casefold())
        ]
        if target is None:
            return bool(offers)
        return target not in new and any(it.box.intersection(target.box) for it in offers)

    def may_cover(self, now: Observation, target: Element) -> bool:
        """Whether its pixels have changed since the latest typing began."""
        if self.typed is None:
            return False
        return not look_alike(*(it.image.crop(target.box.corners) for it in (self.typed.before, now)))

    async def close_suggestions(self) -> bool:
        if self.typed is None or not self.typed.keys_to_try:
            return False
        key, self.typed.keys_to_try = self.typed.keys_to_try[0], self.typed.keys_to_try[1:]
        await self._stage.send(Press(key=key))
        await self._stage.senses.rest()
        return True
