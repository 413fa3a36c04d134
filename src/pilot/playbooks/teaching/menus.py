"""People get through menus with fewer clicks than a replay needs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from pilot.core.element import Element, Snapshot
from pilot.playbooks.teaching.film import Film
from pilot.playbooks.teaching.gestures import Gesture


def as_clicks(gesture: Gesture, film: Film) -> list[Gesture]:
    """A press that opens a menu and a release on one of its items are two clicks, and no drag."""
    first, last = gesture.first, gesture.inputs[-1]
    under = film.before(last.at).snapshot.window_at(last.point) if gesture.kind == "drag" else None
    if under is None or under.kind != "popup" or film.before(first.at).snapshot.window(under.id):
        return [gesture]
    return [Gesture("click", [first]), Gesture("click", [replace(last, kind="button_down", name="left")])]


def opened_by_hovering(item: Element, seen: Snapshot, clicked: Collection[str]) -> list[Element]:
    """The menus on the way to an item, outermost first, apart from those whose handles were `clicked`."""
    depth = {window.id: index for index, window in enumerate(seen.windows)}
    window = seen.window(item.window)
    if window is None or window.kind != "popup":
        return []
    parents = [it for it in seen.elements if it.role == "menu" and "selected" in it.states and it.handle not in clicked]
    return sorted((it for it in parents if depth[it.window] < depth[item.window]), key=lambda it: depth[it.window])
