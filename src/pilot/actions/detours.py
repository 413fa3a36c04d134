"""When a click whose target is missing may be replaced by another action, and by which."""

from __future__ import annotations

from pilot.actions.base import Action
from pilot.core.element import Snapshot
from pilot.grounding.description import find_described
from pilot.grounding.search import Way


def can_detour(action: Action | None, description: str, live: Snapshot, seen: Snapshot | None) -> bool:
    """Only a plain click, with no dialog or menu in front. A target that was seen and has gone is news to report."""
    if action is None or action.verb != "click" or action.arguments.get("modifiers"):
        return False
    window = live.active_window
    if window is None or window.kind != "normal" or any(it.in_dialog for it in live.elements):
        return False
    if any(it.kind == "popup" or (it.kind == "dialog" and it.app == window.app) for it in live.windows):
        return False
    return not (seen and find_described(description, seen).found)


def action_for(way: Way) -> Action:
    # These import the aimer, which imports this.
    from pilot.actions.keys import Press
    from pilot.actions.pointer import Click

    return Press(key=way.keys) if way.keys else Click(description=way.click)
