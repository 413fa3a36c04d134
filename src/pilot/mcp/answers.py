"""What a tool call gives back."""

from __future__ import annotations

import asyncio
import base64
import io
import json
from collections.abc import Sequence

import PIL.Image
from mcp_types import CallToolResult, ImageContent, TextContent

from pilot.actions.performer import Performed
from pilot.core.geometry import Viewport
from pilot.core.result import RunResult
from pilot.core.settings import PerceptionSettings
from pilot.memory.words import storable
from pilot.perception.listing import listing_of
from pilot.perception.marks import as_jpeg, marked
from pilot.perception.observation import Observation


def said(*parts: str | ImageContent, is_error: bool = False) -> CallToolResult:
    content = [TextContent(text=storable(it)) if isinstance(it, str) else it for it in parts if it]
    return CallToolResult(content=[*content], is_error=is_error)


async def of_screen(
    observation: Observation, viewport: Viewport, settings: PerceptionSettings, advice: Sequence[str], *, image: bool
) -> CallToolResult:
    listing = listing_of(observation.snapshot, viewport, settings.element_tokens)
    if not image:
        return said(listing.text, *advice)
    elements = listing.elements if settings.marks else ()
    picture = await asyncio.to_thread(lambda: _jpeg(marked(observation.image, viewport, elements)))
    return said(picture, "The screenshot is {}x{}.\n".format(*viewport.image) + listing.text, *advice)


def of_action(performed: Performed, text: str) -> CallToolResult:
    evidence = performed.effect.evidence
    picture = _jpeg(PIL.Image.open(io.BytesIO(evidence.data)).convert("RGB")) if evidence else ""
    return said(text, picture, is_error=not performed.result.ok)


def of_run(result: RunResult, note: str = "") -> CallToolResult:
    """An unverified run is no error, since a model would then do its work again."""
    fields = json.loads(storable(json.dumps(result.model_dump(), ensure_ascii=False)), parse_constant=lambda _: None)
    brief = {name: it for name, it in fields.items() if it or name == "model_calls"}
    answer = said(
        json.dumps(brief, ensure_ascii=False), note, is_error=result.status not in ("succeeded", "unverified")
    )
    return answer.model_copy(update={"structured_content": fields})


def _jpeg(image: PIL.Image.Image) -> ImageContent:
    return ImageContent(data=base64.b64encode(as_jpeg(image)).decode(), mime_type="image/jpeg")
