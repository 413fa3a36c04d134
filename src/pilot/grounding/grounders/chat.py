"""A grounder that is called as any other model is, so that it is retried, counted, capped and recorded."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import PIL.Image

from pilot.core.geometry import Point, Size, Viewport
from pilot.core.prompts import prompt
from pilot.core.settings.grounding import TargetKind
from pilot.grounding.grounders.dialects import Dialect, point_in
from pilot.llm import LLM, Image, Role, UserMessage
from pilot.perception.marks import as_jpeg, resized
from pilot.perception.wording import quoted


class Pointing(NamedTuple):
    point: Point | None
    """In pixels of the image that the grounder was given."""
    cost_usd: float | None


class Grounder(Protocol):
    @property
    def targets(self) -> tuple[TargetKind, ...]: ...

    async def point(self, description: str, image: PIL.Image.Image) -> Pointing:
        """Raises `ModelError`."""


@dataclass(frozen=True)
class ChatGrounder:
    llm: LLM
    role: Role
    dialect: Dialect
    image_limit: Size
    targets: tuple[TargetKind, ...]

    async def point(self, description: str, image: PIL.Image.Image) -> Pointing:
        dialect, size = self.dialect, Size(*image.size)
        sent = dialect.image_size(size, self.image_limit)
        jpeg = await asyncio.to_thread(lambda: as_jpeg(resized(image, Viewport(size, sent))))
        question = prompt(
            "pilot.grounding",
            dialect.prompt,
            description=quoted(description, 1000),
            size=sent,
            coordinates=dialect.coordinates,
        )
        reply = await self.llm.complete([UserMessage([Image(jpeg, "image/jpeg"), question])], role=self.role)
        # A host may have turned an answer that is written as a tool call into one.
        answer = " ".join(str(call.arguments) for call in reply.tool_calls) or reply.text
        return Pointing(point_in(answer, dialect.grid(sent), size, boxes=dialect.boxes), reply.usage.cost_usd)
