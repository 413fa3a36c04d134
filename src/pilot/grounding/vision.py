"""Ask the grounding model where a described thing is, when no element fits the description."""

from __future__ import annotations

import asyncio
import re

from pilot.core.geometry import Point, Size, Viewport
from pilot.core.prompts import prompt
from pilot.core.settings import GroundingSettings
from pilot.llm import LLM, Image, UserMessage
from pilot.perception.marks import as_jpeg, resized
from pilot.perception.observation import Observation
from pilot.perception.wording import quoted

_NUMBER = r"(-?\d{1,6}(?:\.\d{1,20})?)"
_POINT = re.compile(rf"""(?<![\w.]){_NUMBER}\s*,\s*(?:["']?y["']?\s*[:=]\s*)?{_NUMBER}""")


class VisionGrounder:
    def __init__(self, llm: LLM, settings: GroundingSettings, image_limit: Size):
        self._llm = llm
        self._settings = settings
        self._image_limit = image_limit

    async def locate(self, description: str, observation: Observation) -> Point | None:
        viewport = Viewport.fitting(observation.size, self._image_limit)
        jpeg = await asyncio.to_thread(lambda: as_jpeg(resized(observation.image, viewport)))
        coordinates = self._settings.coordinates
        question = prompt(
            __package__, "locate", description=quoted(description), size=viewport.image, coordinates=coordinates
        )
        reply = await self._llm.complete([UserMessage([Image(jpeg, "image/jpeg"), question])], role="grounding")
        grid = {"pixels": viewport.image, "thousand": Size(1000, 1000), "fraction": Size(1, 1)}[coordinates]
        return point_in(reply.text, grid, observation.size)


def point_in(answer: str, grid: Size, screen: Size) -> Point | None:
    """The one point that an answer gives, in screen pixels. The grid is configured, never guessed from the numbers."""
    points = {(float(x), float(y)) for x, y in _POINT.findall(answer)}
    if len(points) != 1 or "NONE" in answer:
        return None
    x, y = points.pop()
    point = Point(round(x * screen.width / grid.width), round(y * screen.height / grid.height))
    return point if 0 <= point.x < screen.width and 0 <= point.y < screen.height else None
