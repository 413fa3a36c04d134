"""Get back to the screen on which a job starts, between one row and the next."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pilot.actions.aiming import Spot
from pilot.actions.attempt import SHORT_PATIENCE
from pilot.actions.keys import Press
from pilot.actions.pointer import Click
from pilot.actions.text_entry import Type
from pilot.core.element import CONTROL_ROLES, FIELD_ROLES, Element, Snapshot
from pilot.perception.observation import Observation
from pilot.perception.popups import Popup, popup_over
from pilot.perception.reach import free_points
from pilot.perception.tables import on_the_page
from pilot.playbooks.model import Do, If, Playbook
from pilot.playbooks.obstacles import Obstacles
from pilot.playbooks.stage import Stage

_CANCEL = re.compile(r"cancel", re.I)
# Only what cannot be taken for an order, as "Return item" or the Cancel beside a saved booking could.
_WAYS_BACK = [
    re.compile(it, re.I)
    for it in (
        r"(add|enter|create) another\b.*",
        r"(← ?)?((go )?back|(go back|back|return) to .*)",
        r"new\b[^…]*",
        r"home",
    )
]
_MOST_DIALOGS = 3
_MOST_STEPS_BACK = 3
_LIKENESS = 0.8

Remedy = Callable[["Homing"], Awaitable[bool]]


@dataclass
class Start:
    """The screen on which the first row began."""

    snapshot: Snapshot
    way: Remedy | None = None
    """What led back to it the last time."""


@dataclass
class Homing:
    stage: Stage
    start: Start
    playbook: Playbook | None
    needs_blank: bool
    """The next row would not replace all that the last one has entered."""
    _is_unfinished: bool = False

    async def go(self, *, after_trouble: bool) -> bool:
        senses = self.stage.senses
        self._is_unfinished = after_trouble
        await senses.glance()
        if after_trouble:
            await self._close_dialogs()
            # A page that is loaded anew has lost its complaint, which the next row would otherwise not see as new.
            if self.start.snapshot.url and await self._reload() and await self._arrives():
                return True
        if self._is_there(senses.now):
            return True
        for way in dict.fromkeys(filter(None, (self.start.way, Homing._wait, Homing._reload, Homing._step_back))):
            if await way(self) and await self._arrives():
                self.start.way = way
                return True
        return False

    def finds_leftovers(self, now: Observation | None = None) -> bool:
        return self.needs_blank and not _held((now or self.stage.senses.now).snapshot) <= _held(self.start.snapshot)

    def _is_there(self, now: Observation) -> bool:
        was, live = self.start.snapshot, now.snapshot
        if self.finds_leftovers(now):
            return False
        first = next((it for it in self.playbook.steps if not isinstance(it, If)), None) if self.playbook else None
        if isinstance(first, Do) and first.verb == "open":
            return True
        mark = (first.target or first.focus) if isinstance(first, Do) else None
        if mark and mark.role and not (mark.picture or mark.new_row):
            matcher = self.stage.matcher(mark)
            found = matcher.find(live)
            if isinstance(first, Do) and first.given.empty and any(it.value for it in found):
                return False
            if matcher.rows(live) if mark.row else found:
                return True
        controls = _controls(was)
        return bool(was.windows) and len(controls & _controls(live)) >= _LIKENESS * len(controls)

    async def _arrives(self) -> bool:
        return await self.stage.senses.watch(self._is_there, self.stage.settings.execution.effect_timeout)

    async def _wait(self) -> bool:
        await self._close_dialogs()
        return await self.stage.senses.watch(self._is_there, SHORT_PATIENCE)

    async def _reload(self) -> bool:
        senses, url = self.stage.senses, self.start.snapshot.url
        if not (url and url.startswith(("http:", "https:", "file:")) and senses.now.url):
            return False

        def in_address_bar(now: Observation) -> bool:
            return bool(
                now.focused and now.focused.role in FIELD_ROLES and not on_the_page([now.focused], now.snapshot)
            )

        await self.stage.send(Press(key="ctrl+l"))
        if not await senses.watch(in_address_bar, SHORT_PATIENCE):
            return False
        entered = (await self.stage.send(Type(text=url, overwrite=True, enter=True))).result.ok
        await senses.rest()
        return entered

    async def _step_back(self) -> bool:
        for _ in range(_MOST_STEPS_BACK):
            now = await self.stage.senses.rest()
            if self._is_there(now):
                return True
            active = now.snapshot.active_window
            own = [it for it in on_the_page(now.elements, now.snapshot) if active and it.window == active.id]
            if not await self._click_one_of(own, [_CANCEL] * self._is_unfinished + _WAYS_BACK):
                return False
        return True

    async def _close_dialogs(self) -> None:
        stage, was = self.stage, self.start.snapshot
        for _ in range(_MOST_DIALOGS):
            live = (await stage.senses.rest()).snapshot
            popup = popup_over(
                live, [it for it in live.windows if was.window(it.id) or (it.kind == "normal" and not was.windows)]
            )
            if any(it.kind == "popup" for it in live.windows):
                await stage.send(Press(key="escape"))
            elif popup is None or not await self._close(popup):
                return

    async def _close(self, popup: Popup) -> bool:
        closed = await Obstacles(self.stage).dismiss(popup, of_a_complaint=True)
        return closed or await self._click_one_of(list(popup.elements), [_CANCEL])

    async def _click_one_of(self, elements: list[Element], captions: list[re.Pattern[str]]) -> bool:
        buttons = [
            it for it in elements if it.role in ("button", "link") and not it.row and "disabled" not in it.states
        ]
        fitting = ([it for it in buttons if caption.fullmatch(it.caption)] for caption in captions)
        if (button := next((found[0] for found in fitting if len(found) == 1), None)) is None:
            return False
        stage, shown = self.stage, self.stage.senses.now
        await stage.send(
            Click(description=f"{button.role} {button.caption}"), Spot(free_points(button, shown.snapshot)[0], button)
        )
        return await stage.senses.watch(
            lambda it: it.fingerprint != shown.fingerprint, stage.settings.execution.effect_timeout
        )


def _own(snapshot: Snapshot) -> list[Element]:
    active = snapshot.active_window
    return [it for it in on_the_page(snapshot.elements, snapshot) if active and it.window == active.id and not it.row]


def _controls(snapshot: Snapshot) -> set[tuple[str, str]]:
    return {(it.role, it.caption) for it in _own(snapshot) if it.role in CONTROL_ROLES | {"heading"} and it.caption}


def _held(snapshot: Snapshot) -> set[tuple[str, str]]:
    fields = {(it.caption, it.value) for it in _own(snapshot) if it.role in FIELD_ROLES and it.value and it.caption}
    return fields | {(it.caption, "checked") for it in _own(snapshot) if "checked" in it.states}
