"""What was found on this screen before, if it is still in its place in the window."""

from __future__ import annotations

from pilot.core.geometry import Box
from pilot.core.settings.grounding import LayerName
from pilot.grounding.recollection import Recollection, borne_out
from pilot.grounding.search import Answer, Search

_SAME_PLACE = Box(-3, -3, 7, 7)


class Cache:
    name: LayerName = "cache"

    def __init__(self, memory: Recollection):
        self._memory = memory

    async def answer(self, search: Search) -> Answer:
        return borne_out(search, self._memory.on_screen(search), _SAME_PLACE)
