"""The recent past of a screen, on the same clock as the person's input.

Reading the tree and the pixels is quick, and is done at each change. OCR is slow, and waits until a look is needed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

from pilot.core.element import Element, Snapshot, State
from pilot.core.geometry import Box
from pilot.core.secrets import Secrets
from pilot.core.settings import PerceptionSettings
from pilot.desktop.protocol import Desktop, Update
from pilot.desktop.updates import Sight, Updates
from pilot.perception.observation import Observation
from pilot.perception.observer import Observer

# A browser's tree can be this many seconds behind its screen.
TREE_LAG = 0.8
# Seconds for which every look is kept, since an input that needs it may still be on its way.
_RECENT = 2.0


@dataclass(eq=False)
class Look:
    start: float
    end: float
    sight: Sight
    rested: bool
    """The application had dealt with all input before it."""
    developed: tuple[Secrets, Observation] | None = None

    @cached_property
    def snapshot(self) -> Snapshot:
        """The tree alone, with any secret that it shows."""
        return Snapshot(self.sight.frame.size, self.sight.windows, self.sight.tree.elements)

    def element(self, handle: str) -> Element | None:
        return next((it for it in self.sight.tree.elements if it.handle == handle), None)

    def focused_on(self, receiver: Element | None) -> Look:
        """With the focus where it is known to have gone since, or else nowhere, since an old one would mislead."""
        focused = self.snapshot.focused
        if (focused and focused.handle) == (receiver and receiver.handle):
            return self

        def corrected(element: Element) -> Element:
            states: set[State] = set(element.states) - {"focused"}
            if receiver and element.handle == receiver.handle:
                states.add("focused")
            return replace(element, states=tuple(sorted(states)))

        tree = replace(self.sight.tree, elements=tuple(map(corrected, self.sight.tree.elements)))
        return Look(self.start, self.end, self.sight._replace(tree=tree), self.rested)


class Film:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.repaints: list[tuple[float, Box]] = []
        self.passwords: set[str] = set()
        """The handles of password fields. One that is switched to show its text becomes a textbox."""

    def add(self, look: Look) -> None:
        self.looks.append(look)
        self.passwords.update(it.handle for it in look.sight.tree.elements if it.role == "password")

    def before(self, moment: float) -> Look:
        return next((it for it in reversed(self.looks) if it.end < moment), self.looks[0])

    def after(self, moment: float) -> Look:
        return next((it for it in self.looks if it.start > moment), self.looks[-1])

    def rested_after(self, moment: float) -> Look:
        return next((it for it in self.looks if it.start > moment and it.rested), self.looks[-1])

    def between(self, first: Look, last: Look) -> list[Look]:
        return [it for it in self.looks if first.start <= it.start <= last.start]

    def repainted(self, start: float, end: float) -> list[Box]:
        return [box for at, box in self.repaints if start <= at < end]

    def trim(self, moments: Sequence[float]) -> None:
        """Keep only the latest looks, and those around the moments that have yet to be explained."""
        needed = {find(it) for it in moments for find in (self.before, self.after, self.rested_after)}
        needed.update(self.before(self.before(it).start - TREE_LAG / 2) for it in moments)
        needed.update(self.after(it + TREE_LAG) for it in moments)
        recent = self.before(self.looks[-1].start - _RECENT)
        self.looks = [it for it in self.looks if it in needed or it.start >= recent.start]
        self.repaints = [it for it in self.repaints if it[0] >= self.looks[0].start]


class Darkroom:
    """Turns a look into the observation that an agent would have got, by standing in for an observer's desktop."""

    def __init__(self, desktop: Desktop, settings: PerceptionSettings, secrets: Secrets):
        self.settle, self.full_text = desktop.settle, desktop.full_text
        self._settings = settings
        self._updates = Updates()
        self.hide(secrets)

    def hide(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self._observer = Observer(cast(Desktop, self), self._settings, secrets)

    async def develop(self, look: Look) -> Observation:
        if look.developed is None or look.developed[0] is not self.secrets:
            self._sight = look.sight
            look.developed = self.secrets, await self._observer.observe()
        return look.developed[1]

    async def update(self, after: int | None) -> Update:
        return self._updates.telling(self._sight, after)
