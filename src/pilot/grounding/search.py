"""What every layer is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, Self

from pilot.core.element import Element, Snapshot
from pilot.core.geometry import Point
from pilot.core.settings.grounding import LayerName
from pilot.grounding.description import find_described
from pilot.perception.matcher import Match
from pilot.perception.observation import Observation
from pilot.perception.reach import free_points
from pilot.storage.sightings import Sighting


@dataclass(frozen=True)
class Search:
    description: str
    observation: Observation
    may_detour: bool = False
    """It is for a plain click, which another action could stand in for."""

    @property
    def snapshot(self) -> Snapshot:
        return self.observation.snapshot

    @cached_property
    def literal(self) -> Match:
        return find_described(self.description, self.snapshot)

    @property
    def is_written_in_pixels(self) -> bool:
        return any(it.source == "ocr" for it in self.literal.found)

    @property
    def bare_window(self) -> bool:
        """The window in front has no tree."""
        window = self.snapshot.active_window
        return bool(window) and all(
            it.source == "ocr" for it in self.snapshot.elements if window and it.window == window.id
        )


@dataclass(frozen=True)
class Way:
    """Another way to the same end: keys to press, or else another thing to click."""

    keys: str = ""
    click: str = ""


@dataclass(frozen=True)
class Answer:
    point: Point | None = None
    element: Element | None = None
    """None for a thing that only the pixels show."""
    confidence: float = 0.0
    rivals: tuple[Element, ...] = ()
    """Several that fit equally well."""
    way: Way | None = None
    cost_usd: float | None = 0.0
    sightings: tuple[Sighting, ...] = field(default=(), repr=False)
    """Those that it rests on or, with nothing found, those that the screen did not bear out."""

    @classmethod
    def of(cls, match: Match, snapshot: Snapshot, confidence: float = 1.0) -> Self:
        if (one := match.one) is None:
            return cls(rivals=match.found)
        return cls(free_points(one, snapshot)[0], one, round(confidence * one.confidence, 2))

    @property
    def outcome(self) -> Literal["found", "none", "ambiguous", "stale"]:
        if self.point or self.way:
            return "found"
        return "ambiguous" if self.rivals else "stale" if self.sightings else "none"


def total_cost(costs: Sequence[float | None]) -> float | None:
    """None if any price is unknown."""
    return None if None in costs else sum(it or 0.0 for it in costs)


class Layer(Protocol):
    @property
    def name(self) -> LayerName: ...

    async def answer(self, search: Search) -> Answer: ...
