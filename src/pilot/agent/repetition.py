"""Notice an agent that does again, on the same screen, what it has already done there."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Sequence

from pilot.actions.apps import Wait
from pilot.actions.performer import Performed
from pilot.agent.mind import Done

STUCK_AFTER = 4
_REMEMBERED_STEPS = 12
_JITTER = 8


class Repetition:
    def __init__(self) -> None:
        self.streak = 0
        """How many steps in a row have repeated an earlier one."""
        self._steps: deque[tuple[Hashable, list[int]]] = deque(maxlen=_REMEMBERED_STEPS)

    def note(self, fingerprint: str, performed: Sequence[Performed]) -> None:
        # Waiting is patience, and a rejected claim has its own limit.
        deeds = [it for it in performed if not isinstance(it.action, Wait | Done)]
        if not deeds:
            return
        what = (fingerprint, tuple(map(_without_coordinates, deeds)))
        where = [number for it in deeds for aim in it.action.aims() for number in aim.point or ()]
        repeats = any(
            what == earlier and all(abs(a - b) <= _JITTER for a, b in zip(where, there, strict=True))
            for earlier, there in self._steps
        )
        self.streak = self.streak + 1 if repeats else 0
        self._steps.append((what, where))


def _without_coordinates(performed: Performed) -> Hashable:
    action = performed.action
    arguments = {name: None if name in ("x", "y", "to_x", "to_y") else it for name, it in action.arguments.items()}
    # A command or a tool that answers differently each time is making progress that the screen does not show.
    return action.verb, repr(arguments), "" if action.uses_screen else performed.effect.detail
