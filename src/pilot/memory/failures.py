"""Notice what keeps failing in an application, and warn of it where its target is in view."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pilot.core.element import FIELD_ROLES, Snapshot
from pilot.memory.episodic import Step, site_of
from pilot.memory.words import storable
from pilot.perception.wording import quoted
from pilot.storage.failures import Failure, FailurePattern, FailureStore, Move

_MOST_WARNINGS = 3
_LONGEST_NAME, _LONGEST_DETAIL = 200, 160
_CLICKS = ("click", "double_click", "right_click", "middle_click")
_SHORTCUT = re.compile(r"(?!ctrl\+[ac]$)((ctrl|alt|super)\+.+|f\d+)", re.I)
_QUOTATION = re.compile(r'"(?:[^"\\]|\\.)*"?|\d+')


def note_failures(store: FailureStore, run_id: str, steps: Sequence[Step]) -> None:
    """Once a move has worked, its earlier failures are no longer true of the application."""
    worked: set[Move] = set()
    failures: dict[Move, Failure] = {}
    for step in steps:
        if (move := _move_of(step)) is None:
            continue
        if step.worked:
            worked.add(move)
            failures.pop(move, None)
        elif step.outcome != "refused":
            times = failures[move].times + 1 if move in failures else 1
            # A detail quotes what was typed and what was found, which are that task's values.
            detail = storable(_QUOTATION.sub("…", step.detail)[:_LONGEST_DETAIL])
            failures[move] = Failure(move, step.outcome, detail, times, step.at)
    store.note(run_id, worked, failures.values())


def warnings_for(store: FailureStore, screen: Snapshot) -> list[str]:
    window = screen.active_window
    patterns = store.patterns((storable(window.app), site_of(screen.url))) if window else []
    in_view = {(it.role, it.caption[:_LONGEST_NAME]) for it in screen.elements} if patterns else set()
    return [_warning(it) for it in patterns if not it.role or (it.role, it.name) in in_view][:_MOST_WARNINGS]


def described(pattern: FailurePattern) -> str:
    what = f"{pattern.action} on {pattern.role}" if pattern.role else pattern.action
    how = "had no effect" if pattern.outcome == "no_effect" else "failed"
    return f"{what} {quoted(pattern.name, 80)} {how} the last {pattern.times} times"


def _warning(pattern: FailurePattern) -> str:
    detail = f" ({quoted(pattern.detail)})" if pattern.outcome == "failed" and pattern.detail else ""
    return f"From earlier runs in this application: {described(pattern)}{detail}. It may need another way."


def _move_of(step: Step) -> Move | None:
    """None for what may rightly show nothing, such as a click in a field or a copy, and for a target with no name."""
    if not step.app:
        return None
    app, key = storable(step.app), str(step.arguments.get("key"))
    if step.verb == "press" and _SHORTCUT.fullmatch(key):
        return Move(app, step.site, step.verb, "", key.lower())
    counts = step.verb == "type" or (step.verb in _CLICKS and step.role not in {*FIELD_ROLES, "cell"})
    name = storable(step.name[:_LONGEST_NAME])
    return Move(app, step.site, step.verb, step.role, name) if counts and step.role and name else None
