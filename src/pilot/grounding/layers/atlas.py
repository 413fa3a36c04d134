"""What has worked often enough is looked for on every screen of its application, wherever it may have moved."""

from __future__ import annotations

from collections import Counter

from pilot.core.settings.grounding import LayerName
from pilot.grounding.recollection import Recollection, borne_out
from pilot.grounding.search import Answer, Search

PROVEN_FROM = 5


class Atlas:
    name: LayerName = "atlas"

    def __init__(self, memory: Recollection):
        self._memory = memory

    async def answer(self, search: Search) -> Answer:
        sightings, hits = self._memory.in_application(search), Counter[str]()
        for sighting in sightings:
            hits[sighting.thing] += sighting.hits
        return borne_out(search, [it for it in sightings if hits[it.thing] >= PROVEN_FROM], None)
