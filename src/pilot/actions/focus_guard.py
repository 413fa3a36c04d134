"""Keys without a target go only where their author believed the focus to be."""

from __future__ import annotations

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, RefusedError
from pilot.core.element import FIELD_ROLES, Snapshot
from pilot.perception.wording import named, titled


class FocusGuard:
    def __init__(self, seen: Snapshot | None = None):
        self._expected = seen
        self._has_acted = False

    def check(self, live: Snapshot) -> None:
        if self._expected is None:
            return
        was, now = self._expected.active_window, live.active_window
        if (was and was.id) != (now and now.id):
            raise RefusedError(f"The focus has moved from {titled(was)} to {titled(now)}. Look again first.")
        old, new = self._expected.focused, live.focused
        # After Pilot's own input, a late report of the focus is that input's effect, unless it leaves a field.
        if old and new and old.handle != new.handle and (old.role in FIELD_ROLES or not self._has_acted):
            raise RefusedError(f"The focus has moved from {named(old)} to {named(new)}. Look again first.")

    def follow(self, action: Action, attempt: Attempt) -> None:
        """Expect the focus where an action has left it, unless something else plainly put it there."""
        before, now = attempt.before.snapshot, attempt.now.snapshot
        own, active = attempt.window, now.active_window
        if own and active and own.id == active.id:
            field = before.focused
            still_there = field and field.role in FIELD_ROLES and any(it.handle == field.handle for it in now.elements)
            strayed = action.focus_reach == "none" and bool(still_there)
        else:
            is_stranger = own and active and active.pid != own.pid and before.window(active.id) is None
            strayed = action.focus_reach != "anywhere" and bool(is_stranger)
        self._expected = (self._expected or before) if strayed else now
        self._has_acted = True
