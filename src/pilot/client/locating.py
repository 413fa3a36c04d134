"""Give a Pilot's actions their grounding, and answer `locate`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from pilot.actions.aiming import Aimer, why_not_found
from pilot.actions.senses import Senses
from pilot.client.seat import Seat, recording_path
from pilot.core.config import overridden
from pilot.core.element import Element
from pilot.core.errors import PilotError
from pilot.core.events import EventStream
from pilot.grounding.assembly import MEMORY_LAYERS, cascade_of
from pilot.grounding.cascade import Cascade
from pilot.grounding.grounders.choosing import grounders_for
from pilot.grounding.recollection import Recollection
from pilot.grounding.search import Search
from pilot.llm import LLM
from pilot.perception.observer import Observer
from pilot.storage.sightings import Sightings

if TYPE_CHECKING:
    from pilot.client.workshop import Workshop


@dataclass(frozen=True)
class Location:
    x: int
    y: int
    confidence: float
    layer: str
    cost_usd: float | None
    """None if a grounder was asked whose price is unknown."""
    latency_ms: float


class NotLocatedError(PilotError):
    """No element fits a description, or several do."""

    def __init__(self, reason: str, candidates: Sequence[Element]):
        super().__init__(reason)
        self.candidates = tuple(candidates)


def aimer_for(workshop: Workshop, events: EventStream, llm: LLM | None, senses: Senses) -> Aimer:
    # A playbook's step means exactly what it says.
    return Aimer(senses, None if senses.brisk else _cascade_for(workshop, events, llm, senses.observer))


async def locate(workshop: Workshop, seat: Seat, description: str) -> Location:
    started, observer = time.perf_counter(), workshop.observer(seat)
    cascade = _cascade_for(workshop, EventStream(), None, observer)
    observation = await observer.observe()
    grounding = await cascade.ground(Search(workshop.secrets.scrub(description), observation))
    if (point := grounding.answer.point) is None or grounding.layer is None:
        found = grounding.candidates
        raise NotLocatedError(why_not_found(description, found, observation.snapshot), found.found or found.near)
    milliseconds = round(1000 * (time.perf_counter() - started), 1)
    cascade.learn(grounding, worked=True)
    return Location(*point, grounding.answer.confidence, grounding.layer, grounding.cost_usd, milliseconds)


def _cascade_for(workshop: Workshop, events: EventStream, llm: LLM | None, observer: Observer) -> Cascade:
    settings, names = workshop.settings, set(workshop.settings.grounding.layers)
    is_simulated = recording_path(workshop.desktop_options.desktop) is not None
    if is_simulated:
        # The recording knows where their answers led.
        settings = overridden(settings, {"grounding.grounders": ()})
        names -= {"replan"}
    elif settings.grounding.grounders and not events.run_id:
        # Outside a run, only grounders that were named are worth a call.
        llm = workshop.llm
    grounders = grounders_for(settings, llm) if llm and "vision" in names else []
    # Replies that are scripted or on a cassette must be asked for in the same order each time.
    is_fixed = (workshop.llm.recorded or workshop.llm.has_cassette) and not settings.grounding.grounders
    if is_fixed and grounders and not is_simulated:
        names -= {"structure"}
    if is_fixed or is_simulated or workshop.llm.has_cassette:
        names -= MEMORY_LAYERS
    memory = Recollection(partial(workshop.tables, Sightings), workshop.secrets, events.run_id or None)
    return cascade_of(
        settings,
        names,
        observer.read_text,
        events,
        memory=memory,
        grounders=grounders,
        llm=llm,
        reads_widgets=not is_simulated,
    )
