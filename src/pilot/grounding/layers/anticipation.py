"""What has left its place is looked for in a crop around it.

No model is shown the crop: it could not see there what makes a description ambiguous, and most never answer "none".
"""

from __future__ import annotations

from pilot.core.geometry import Box
from pilot.core.settings.grounding import LayerName
from pilot.grounding.recollection import Recollection, borne_out
from pilot.grounding.search import Answer, Search

_CROP = Box(-320, -200, 640, 400)


class Anticipation:
    name: LayerName = "anticipation"

    def __init__(self, memory: Recollection):
        self._memory = memory

    async def answer(self, search: Search) -> Answer:
        return borne_out(search, self._memory.on_screen(search), _CROP)
