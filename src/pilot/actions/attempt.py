"""What an action has to work with, and how it finds out whether anything came of it."""

from __future__ import annotations

from dataclasses import dataclass

from pilot.actions.aiming import Aimer, Spot
from pilot.actions.base import Effect
from pilot.actions.person import Person
from pilot.actions.senses import Senses
from pilot.actions.values import Values
from pilot.core.element import CONTAINER_ROLES, PICTURE_ROLES, Window
from pilot.core.geometry import Box
from pilot.core.settings import ExecutionSettings
from pilot.desktop.protocol import Desktop
from pilot.perception.changes import changes_between, repainted_area
from pilot.perception.fingerprint import is_clock
from pilot.perception.observation import Observation

# Seconds to wait on an action that often changes nothing, such as a hover or ctrl+c.
SHORT_PATIENCE = 1.0
_CARET_WIDTH = 3
# Focus rings and shadows reach a little past a control's box.
_HALO = 6


@dataclass(frozen=True)
class Attempt:
    desktop: Desktop
    senses: Senses
    aimer: Aimer
    person: Person
    values: Values
    settings: ExecutionSettings
    before: Observation
    spots: list[Spot]
    mark: int
    """The change mark from just before the action."""

    @property
    def spot(self) -> Spot | None:
        return self.spots[0] if self.spots else None

    @property
    def window(self) -> Window | None:
        """The window that the input goes to."""
        snapshot = self.before.snapshot
        return snapshot.window_at(self.spot.point) if self.spot else snapshot.active_window

    @property
    def now(self) -> Observation:
        return self.senses.latest or self.before

    async def effect(self, patience: float) -> Effect:
        """Wait for the screen to answer, and say how it did."""
        if await self.senses.watch(self.differs, patience, self.mark):
            return Effect("changed", self.changes())
        return Effect("no_effect", f"Nothing changed within {patience:g} s.")

    def changes(self) -> str:
        changes = changes_between(self.before.snapshot, self.now.snapshot)
        if self.senses.restless:
            changes.append(f"the screen was still changing after {self.settings.settle_timeout:g} s")
        return "; ".join(changes)

    def differs(self, after: Observation) -> bool:
        """Whether the screen holds something new. A button that merely lights up has not done anything yet."""
        if after.fingerprint != self.before.fingerprint:
            return True
        area = repainted_area(self.before.image, after.image, self._passing_looks(after))
        if area is None:
            return False
        # A caret counts only where it was just put.
        return area.width > _CARET_WIDTH or any(area.y <= spot.point.y <= area.bottom for spot in self.spots)

    def _passing_looks(self, after: Observation) -> list[Box]:
        """Where pixels change with the pointer, the focus or the time."""
        boxes = []
        for snapshot in (self.before.snapshot, after.snapshot):
            boxes += [window.frame for window in snapshot.windows if window.kind == "tooltip"]
            boxes += [element.box.grown(_HALO) for element in snapshot.elements if is_clock(element)]
        if self.spots:
            for element in (self.before.focused, *(spot.element for spot in self.spots)):
                if (
                    element
                    and element.source != "ocr"
                    and element.role not in {"terminal", *CONTAINER_ROLES, *PICTURE_ROLES}
                ):
                    boxes.append(element.box.grown(_HALO))
        return boxes
