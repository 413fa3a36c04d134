"""An accessible object as its application describes it, in the application's own coordinates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from pilot.core.geometry import Box
from pilot.desktop.atspi.codes import ROLE_NAMES, Is, Role

EVERYWHERE = Box(-(1 << 16), -(1 << 16), 1 << 17, 1 << 17)


@dataclass(slots=True, eq=False)
class Node:
    path: str
    role: int
    states: int
    box: Box
    clip: Box
    """What the scroll areas around it leave visible."""
    name: str = ""
    description: str = ""
    child_count: int = 0
    web: bool = False
    floating: bool = False
    """It may be shown in a popup window, outside its parent."""
    text: str | None = None
    number: float | None = None
    label: str = ""
    url: str | None = None
    row: int | None = None
    """Its row, in a table that has no objects for rows."""
    identity: str = ""
    """Stands in for the path where that does not last."""
    children: list[Node] = field(default_factory=list)

    @property
    def kind(self) -> str | None:
        """The role in Pilot's words, as far as the object alone decides it."""
        kind = ROLE_NAMES.get(self.role)
        if self.states & Is.EDITABLE and self.role in _EDITABLE_BLOCKS:
            return "textbox"
        return kind

    def descendants(self) -> Iterator[Node]:
        for child in self.children:
            yield child
            yield from child.descendants()


_EDITABLE_BLOCKS = frozenset({Role.PARAGRAPH, Role.SECTION, Role.HEADING})
