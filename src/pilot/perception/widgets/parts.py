"""What a window is made of, before its text is read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from pilot.core.element import State
from pilot.core.geometry import Box
from pilot.perception.widgets.writing import Piece


@dataclass(frozen=True, eq=False)
class Surface:
    """A panel with what is drawn on it."""

    box: Box
    shade: int
    pieces: list[Piece]
    outlines: list[Box]
    children: list[Surface]

    def family(self) -> Iterator[Surface]:
        yield self
        for child in self.children:
            yield from child.family()


@dataclass(eq=False)
class Part:
    role: str
    box: Box
    lines: list[Piece] = field(default_factory=list)
    states: tuple[State, ...] = ()
    row: str = ""
    label: Part | None = None
    section: Part | None = None
    heads_section: bool = False
    stands_out: bool = False
    """Whether it is filled with another shade than what lies around it."""
