"""Give a Pilot's actions their grounding, and answer `locate`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pilot.actions.aiming import Aimer, why_not_found
from pilot.actions.senses import Senses
from pilot.client.seat import Seat
from pilot.core.element import Element
from pilot.core.errors import PilotError
from pilot.core.events import EventStream
from pilot.core.settings import parse_size
from pilot.grounding.vision import VisionGrounder
from pilot.llm import LLM

if TYPE_CHECKING:
    from pilot.client.workshop import Workshop


@dataclass(frozen=True)
class Location:
    x: int
    y: int
    confidence: float
    layer: str
    cost_usd: float
    latency_ms: float


class NotLocatedError(PilotError):
    """No element fits a description, or several do."""

    def __init__(self, reason: str, candidates: Sequence[Element]):
        super().__init__(reason)
        self.candidates = tuple(candidates)


def aimer_for(workshop: Workshop, events: EventStream, llm: LLM | None, senses: Senses) -> Aimer:
    settings, vision = workshop.settings, None
    # A reasoning model that sees the screen can give a point itself, at no further cost.
    if llm and (settings.llm.grounding_model or settings.llm.text_only):
        vision = VisionGrounder(llm, settings.grounding, parse_size(settings.perception.max_image_size))
    return Aimer(senses, vision)


async def locate(workshop: Workshop, seat: Seat, description: str) -> Location:
    started = time.perf_counter()
    senses = Senses(seat.desktop, workshop.observer(seat), EventStream(), workshop.settings.execution)
    observation = await senses.look()
    found = await Aimer(senses, None).described(description, observation)
    if found.one is None:
        raise NotLocatedError(why_not_found(description, found, observation.snapshot), found.found or found.near)
    milliseconds = round(1000 * (time.perf_counter() - started), 1)
    return Location(*found.one.box.center, found.one.confidence, found.one.source, 0.0, milliseconds)
