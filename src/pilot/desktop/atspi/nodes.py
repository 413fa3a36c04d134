"""The showing part of an application's tree as it was last read, and how to tell which parts may have changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import NamedTuple

from pilot.core.element import Element
from pilot.core.geometry import Box
from pilot.desktop.atspi.codes import Is, Role
from pilot.desktop.atspi.placing import Placement

OPENERS = frozenset({Role.MENU, Role.POPUP_MENU, Role.COMBO_BOX})


class Place(NamedTuple):
    """All that a node's ancestors decide about it. A node whose place has changed is read again."""

    placement: Placement
    clip: Box
    """What the window and the scroll areas around it leave visible."""
    parent_box: Box
    parent_role: int = 0
    web: bool = False
    floating: bool = False
    """It may be shown in a popup window, outside its parent."""
    in_defunct: bool = False
    """Its parent says that it no longer exists, as Calc's formula bar does."""
    depth: int = 0


@dataclass(slots=True, eq=False)
class Node:
    path: str
    role: int
    kind: str | None
    """The role in Pilot's words. None for what only holds other things."""
    states: int
    box: Box
    """In screen pixels, not clipped."""
    place: Place
    placement: Placement
    """That of its place, unless the node opens a popup or corrects a toolkit's error."""
    name: str = ""
    description: str = ""
    child_count: int = 0
    text: str | None = None
    number: float | None = None
    label: str = ""
    url: str | None = None
    row: int | None = None
    """Its row, in a table that has no objects for rows."""
    made_up: bool = False
    """It is a sheet's cell or a run of text, and its path is Pilot's own: that of a real object, `#` and a name."""
    children: list[Node] = field(default_factory=list)
    watched: list[str] = field(default_factory=list)
    """Other objects whose events concern it: its label, and children that are not showing."""
    stale: bool = False
    may_have_moved: bool = False
    listed: tuple[object, Element | None] | None = None
    """A cell's element, with the surroundings that it was made for."""

    @property
    def is_sheet(self) -> bool:
        return self.role == Role.TABLE and self.place.parent_role == Role.DOCUMENT_SPREADSHEET

    def descendants(self) -> Iterator[Node]:
        waiting = self.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]


@dataclass(frozen=True)
class Changes:
    """The evidence that has come in since a tree was read."""

    paths: AbstractSet[str]
    """Of the objects that sent events."""
    repainted: Sequence[Box]
    changed: Sequence[Box]
    changed_earlier: Sequence[Box]
    """Where a browser's boxes may have caught up with its pixels, which it does without an event."""
    popups_changed: bool

    def mark(self, node: Node) -> bool:
        """Flag what must be read again, along with the ancestors that lead to it."""
        children = self._cells_in_question(node.children) if node.is_sheet else node.children
        below = children and [child for child in children if self.mark(child)]
        # A child that is out of sight on a page can slide in anywhere.
        reach = node.place.clip if node.place.web and node.watched and node.child_count else node.box
        if below or _touches(reach, self.changed) or self._may_differ_unseen(node):
            node.stale = True
        elif self.changed_earlier and _touches(reach, self.changed_earlier):
            node.stale = bool(node.children or node.watched)
            node.may_have_moved = True
        for child in node.children if node.stale and not node.is_sheet else ():
            # In a list that scrolls, a child can give way to one that looks the same, and one with no box can get one.
            child.may_have_moved = child.may_have_moved or _touches(child.box, self.repainted)
            child.stale = child.stale or not child.box.area
        return node.stale or node.may_have_moved

    def _cells_in_question(self, cells: list[Node]) -> list[Node]:
        """A sheet shows over a thousand, which send no events of their own. Most are in rows that nothing touched."""
        bands = [(it.y, it.bottom) for it in (*self.changed, *self.changed_earlier)]
        lines = {(it.box[1], it.box[3]) for it in cells}
        touched = {(y, height) for y, height in lines if any(top <= y + height and y <= end for top, end in bands)}
        return [it for it in cells if it.stale or it.states & Is.FOCUSED or (it.box[1], it.box[3]) in touched]

    def _may_differ_unseen(self, node: Node) -> bool:
        if node.path in self.paths or not self.paths.isdisjoint(node.watched):
            return True
        # A popup takes the focus and gives it back without an event.
        if self.popups_changed and (node.place.floating or node.role in OPENERS or _is_focusable_object(node)):
            return True
        # A script can change the address and nothing on the page.
        if (node.url or node.states & Is.FOCUSED) and (self.changed or self.changed_earlier):
            return True
        return node.role == Role.DOCUMENT_WEB and not node.children


def _is_focusable_object(node: Node) -> bool:
    return bool(node.states & Is.FOCUSABLE) and not node.made_up


def _touches(box: Box, others: Sequence[Box]) -> bool:
    left, top, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
    for x, y, width, height in others:  # noqa: SIM110 (three times as fast as `any`)
        if y <= bottom and top <= y + height and x <= right and left <= x + width:
            return True
    return False
