"""Close a harmless popup that has come up unasked, so that it costs no step. Any other is left to the agent."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pilot.actions.aiming import Spot, View
from pilot.actions.base import Aim
from pilot.actions.performer import Cue, Performer
from pilot.actions.pointer import Click
from pilot.core.element import Element, Snapshot, Window
from pilot.core.events import EventStream, Reflected
from pilot.core.prompts import prompt
from pilot.llm import LLM
from pilot.perception.observation import Observation
from pilot.perception.popups import Popup, button_caption, declines, popup_over
from pilot.perception.wording import quoted

MOST_POPUPS = 10
_TELLING_WORD = re.compile(r"[^\W\d_]{5,}")
_STEM = 5


@dataclass
class Interruptions:
    performer: Performer
    events: EventStream
    task: str
    llm: LLM | None
    """For a popup whose words the rules do not know."""
    known: Snapshot | None = None
    """The screen as the model saw it, or as its last action left it."""
    dismissed: int = 0

    async def clear(self, now: Observation) -> list[str]:
        """Returns what the model has to be told."""
        popup = self._unasked(now.snapshot)
        if popup is None or self.dismissed == MOST_POPUPS or self._bears_on_the_task(popup):
            return []
        if (button := self._by_rules(popup, now.snapshot) or await self._by_model(popup)) is None:
            return []

        async def found() -> tuple[Observation, list[Spot]]:
            self.performer.show(View(now.snapshot))
            return await self.performer.aimer.find([Aim(element=button.id)])

        self.dismissed += 1
        click = Click(description=f"{button_caption(button)} button of the popup")
        if not (await self.performer.perform(click, Cue(found, is_tidying=True))).result.ok:
            return []
        text = f"A {popup} came up, and was closed with {quoted(button_caption(button), 60)}."
        self.events.emit(Reflected(source="popups", text=text))
        return [text]

    def _unasked(self, now: Snapshot) -> Popup | None:
        popup = popup_over(now, _main_windows(now))
        if popup is None or self.known is None:
            return popup
        was_there = (
            self.known.window(popup.window.id) if popup.window else any(it.in_dialog for it in self.known.elements)
        )
        return None if was_there else popup

    def _bears_on_the_task(self, popup: Popup) -> bool:
        said = " ".join([popup.message, *(it.caption for it in popup.elements if it.role == "button")])
        return bool(_stems(said) & _stems(self.task))

    def _by_rules(self, popup: Popup, now: Snapshot) -> Element | None:
        """The application's own OK may stand under the very answer that the model is waiting for."""
        button = popup.way_out()
        is_foreign = popup.window and all(it.pid != popup.window.pid for it in now.windows if it != popup.window)
        return button if button and (declines(button_caption(button)) or (is_foreign and self.known)) else None

    async def _by_model(self, popup: Popup) -> Element | None:
        if self.llm is None or not (choices := popup.undecisive_choices()):
            return None
        question = prompt(__package__, "popup", popup=popup, choices=[quoted(button_caption(it), 60) for it in choices])
        answer = re.fullmatch(r"\W*(\d{1,2})\W*", (await self.llm.complete(question, role="vision")).text)
        return choices[int(answer[1]) - 1] if answer and 0 < int(answer[1]) <= len(choices) else None


def _main_windows(snapshot: Snapshot) -> list[Window]:
    """A window that is much smaller than one behind it may be a popup that does not say so."""
    normal = [it for it in snapshot.windows if it.kind == "normal" and not it.minimized]
    return [it for it in normal if not (it.active and any(2 * it.box.area < other.box.area for other in normal))]


def _stems(text: str) -> set[str]:
    return {it[:_STEM] for it in _TELLING_WORD.findall(text.casefold())}
