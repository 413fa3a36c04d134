"""Ask the layers in turn, cheapest first, until one finds the target or says that several things fit."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from pilot.core.events import EventStream, Grounded, LayerTry
from pilot.core.geometry import Point
from pilot.core.settings.grounding import LayerName
from pilot.grounding.recollection import Recollection
from pilot.grounding.search import Answer, Layer, Search, total_cost
from pilot.perception.matcher import Match
from pilot.storage.sightings import Sighting

_INSTANT = ("accessibility", "structure", "atlas", "cache", "anticipation")
# What the others find is read from the screen again in less time than a sighting takes to check.
_WORTH_KEEPING = ("atlas", "cache", "anticipation", "vision")


@dataclass(frozen=True)
class Grounding:
    search: Search
    answer: Answer
    layer: LayerName | None
    """None if nothing was found, or several things were."""
    tries: tuple[LayerTry, ...]

    @property
    def cost_usd(self) -> float | None:
        return total_cost([it.cost_usd for it in self.tries])

    @property
    def candidates(self) -> Match:
        return Match(self.answer.rivals, self.search.literal.near)


class Cascade:
    def __init__(self, layers: Sequence[Layer], events: EventStream | None = None, memory: Recollection | None = None):
        self.memory = memory
        self._layers = layers
        self._events = events or EventStream()

    async def is_in_view(self, search: Search) -> bool:
        """Whether there is no point in waiting for it. This reads no pixels as text, and calls no model."""
        if search.literal.found:
            return True
        for layer in (it for it in self._layers if it.name in _INSTANT):
            if (await layer.answer(search)).outcome in ("found", "ambiguous"):
                return True
        return False

    async def ground(self, search: Search) -> Grounding:
        tries, answer, stale, found_by = [], Answer(), list[Sighting](), None
        for layer in self._layers:
            started = time.perf_counter()
            # Words that stand on the screen as they were given are not open to a looser reading.
            if search.is_written_in_pixels and layer.name in _INSTANT:
                continue
            answer = await layer.answer(search)
            milliseconds = round(1000 * (time.perf_counter() - started), 2)
            tries.append(
                LayerTry(layer=layer.name, outcome=answer.outcome, latency_ms=milliseconds, cost_usd=answer.cost_usd)
            )
            if answer.outcome in ("found", "ambiguous"):
                found_by = layer.name if answer.outcome == "found" else None
                break
            stale += answer.sightings
        if self.memory:
            borne_out = {it.identity for it in answer.sightings if found_by}
            self.memory.miss([it for it in stale if it.identity not in borne_out])
        self._events.emit(
            Grounded(
                description=search.description,
                tries=tries,
                layer=found_by,
                point=answer.point,
                confidence=answer.confidence,
            )
        )
        return Grounding(search, answer, found_by, tuple(tries))

    async def note(self, search: Search, point: Point) -> None:
        """Keep what a description was meant for, if no layer would have known."""
        if self.memory and not await self.is_in_view(search):
            self.memory.hit(search.description, point, search.observation, "remark")

    def learn(self, grounding: Grounding, *, worked: bool) -> None:
        search, answer = grounding.search, grounding.answer
        if self.memory is None or answer.point is None or grounding.layer not in _WORTH_KEEPING:
            return
        if worked:
            self.memory.hit(search.description, answer.point, search.observation, grounding.layer, answer.sightings)
        else:
            self.memory.miss(answer.sightings)
