"""Notice an agent that goes round in circles or keeps failing, name its dead end, and in the end give up."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Sequence

from pilot.actions.apps import Wait
from pilot.actions.performer import Performed
from pilot.agent.ending import RunEnded
from pilot.agent.mind import MindAction
from pilot.perception.wording import quoted

REPEATS_TO_BE_STUCK = 4
FAILURES_TO_RECOVER, FAILURES_TO_BE_STUCK = 2, 10
REPETITION_HINT = "You have done this before on this same screen, and it led nowhere. Try another way."
RECOVERY_HINT = (
    "That is {} steps in a row that did not work. Say why before you act, and then take another way: "
    "look for what is in the way, or try another control, a menu or the keyboard."
)
_REMEMBERED_STEPS = 12
_JITTER = 8
_FRUITLESS = ("no_effect", "refused", "failed")


class Recovery:
    def __init__(self) -> None:
        self.repeats = 0
        """How many steps in a row have repeated an earlier one."""
        self.failures = 0
        """How many in a row have ended in an action that did nothing."""
        self._steps: deque[tuple[Hashable, list[int]]] = deque(maxlen=_REMEMBERED_STEPS)
        self._latest: deque[Performed] = deque(maxlen=2)

    @property
    def hint(self) -> str | None:
        if self.repeats:
            return REPETITION_HINT
        return RECOVERY_HINT.format(self.failures) if self.failures >= FAILURES_TO_RECOVER else None

    @property
    def dead_end(self) -> str:
        tries = (f"{_in_words(it)} ({it.effect.outcome}: {it.effect.detail[:150].rstrip('.')})" for it in self._latest)
        return f"{'Going round with' if self.repeats else 'Tried in vain:'} {' and '.join(dict.fromkeys(tries))}."

    def note(self, fingerprint: str, performed: Sequence[Performed]) -> bool:
        """True where trouble has just begun. Raises `RunEnded` where it has gone on too long."""
        # Waiting is patience, and a rejected claim has its own limit.
        deeds = [it for it in performed if not isinstance(it.action, Wait) and it.action.verb != "done"]
        if not deeds:
            return False
        had_trouble = self.hint is not None
        self.repeats = self.repeats + 1 if self._is_repeat(fingerprint, deeds) else 0
        if acts := [it for it in deeds if not isinstance(it.action, MindAction)]:
            self.failures = self.failures + 1 if all(it.effect.outcome in _FRUITLESS for it in acts) else 0
        self._latest.append(deeds[-1])
        if self.repeats >= REPEATS_TO_BE_STUCK:
            raise RunEnded("stuck", f"The model kept repeating itself with no progress, lastly with {deeds[0].action}.")
        if self.failures >= FAILURES_TO_BE_STUCK:
            raise RunEnded("stuck", f"{self.failures} steps in a row did not work, lastly {deeds[-1].action}.")
        return self.hint is not None and not had_trouble

    def _is_repeat(self, fingerprint: str, deeds: list[Performed]) -> bool:
        what = (fingerprint, tuple(map(_without_coordinates, deeds)))
        where = [number for it in deeds for aim in it.action.aims() for number in aim.point or ()]
        repeats = any(
            what == earlier and all(abs(a - b) <= _JITTER for a, b in zip(where, there, strict=True))
            for earlier, there in self._steps
        )
        self._steps.append((what, where))
        return repeats


def _in_words(performed: Performed) -> str:
    """Without its element number, which will not hold at the next step."""
    action, target = performed.action, performed.target
    if target and "element" in action.arguments:
        return f"{action.verb} on {target.role} {quoted(target.name or target.label, 60)}"
    return str(action)[:150]


def _without_coordinates(performed: Performed) -> Hashable:
    action = performed.action
    arguments = {name: None if name in ("x", "y", "to_x", "to_y") else it for name, it in action.arguments.items()}
    # A command or a tool that answers differently each time is making progress that the screen does not show.
    return action.verb, repr(arguments), "" if action.uses_screen else performed.effect.detail
