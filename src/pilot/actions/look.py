"""Actions that read the screen and send no input."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from PIL import Image
from pydantic import Field, JsonValue

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Effect, OutputName, RefusedError, Targeted, Whole
from pilot.core.element import CONTAINER_ROLES, PICTURE_ROLES, Element
from pilot.core.geometry import Box, Size, Viewport
from pilot.core.picture import Picture
from pilot.perception.ocr import DOUBTFUL_BELOW
from pilot.perception.tables import lines_of, table_of, text_of, within
from pilot.perception.wording import quoted

MOST_SHOWN = 4000
_ZOOMED = Size(1000, 700)
_MOST_ZOOM = 4


class Zoom(Action):
    """See part of the screen enlarged and without marks. Points still refer to the whole screenshot."""

    verb = "zoom"
    positional = ("region",)

    region: list[Whole] = Field(min_length=4, max_length=4)
    """[x, y, width, height]"""

    async def perform(self, attempt: Attempt) -> Effect:
        picture = attempt.aimer.view.picture
        viewport = picture[1] if picture else Viewport(attempt.before.size, attempt.before.size)
        region = Box(*self.region).intersection(Box(0, 0, *viewport.image))
        if region is None:
            raise RefusedError("The region [x, y, width, height] is empty or outside the screen.")
        part = attempt.before.image.crop(viewport.box_to_screen(region).corners)
        scale = min(_MOST_ZOOM, _ZOOMED.width / part.width, _ZOOMED.height / part.height)
        size = (max(1, round(part.width * scale)), max(1, round(part.height * scale)))
        enlarged = await asyncio.to_thread(lambda: Picture.of(part.resize(size, Image.Resampling.LANCZOS)))
        return Effect("confirmed", f"Enlarged {list(region)}.", evidence=enlarged)


class Screenshot(Action):
    """Keep the screen in the report as evidence. Each step brings a new screenshot without it."""

    verb = "screenshot"
    positional = ("name",)

    name: str = "screenshot"

    async def perform(self, attempt: Attempt) -> Effect:
        evidence = await asyncio.to_thread(Picture.of, attempt.before.image)
        return Effect("confirmed", f"Kept as {quoted(self.name)}.", evidence=evidence)


class Reading(Targeted):
    needs_target = False

    name: OutputName

    @classmethod
    def name_positional(cls, values: list[Any]) -> dict[str, Any] | None:
        """The name comes last, after any target."""
        target = super().name_positional(values[:-1])
        return target | {"name": values[-1]} if values and target is not None else target

    @property
    def output(self) -> str:
        return self.name


class Read(Reading):
    """Put the whole text of a target, or else of the active window, in the outputs. Later actions may use {name}."""

    verb = "read"

    async def perform(self, attempt: Attempt) -> Effect:
        element = attempt.spot.element if attempt.spot else None
        if attempt.spot and (element is None or element.role == "password"):
            raise RefusedError("There is no text that can be read there.")
        whole = (await attempt.in_full(attempt.before)).snapshot
        if element and element.role not in CONTAINER_ROLES | PICTURE_ROLES:
            return _output(self.name, text_of(whole.element(element.id) or element), [element])
        elements = (
            within(element, whole) if element else [it for it in whole.elements if it.window == attempt.window_id]
        )
        return _output(self.name, "\n".join("\t".join(map(text_of, line)) for line in lines_of(elements)), elements)


class ReadTable(Reading):
    """Put the visible rows of the table at a target, or else in the active window, in the outputs."""

    verb = "read_table"

    async def perform(self, attempt: Attempt) -> Effect:
        snapshot, point = attempt.before.snapshot, attempt.spot.point if attempt.spot else None
        elements = [it for it in snapshot.elements if it.window == attempt.window_id]
        areas = [
            it
            for it in elements
            if it.role in CONTAINER_ROLES | {"canvas"} and (point is None or it.box.contains(point))
        ]
        # Without a target, a page is read and not the browser's own buttons.
        area = min(
            areas, key=lambda it: (False, it.box.area) if point else (it.role != "table", -it.box.area), default=None
        )
        elements = within(area, snapshot) if area else elements
        if not (table := table_of(elements, point)):
            raise RefusedError("There is no table there.")
        return _output(self.name, [list(row) for row in table], elements)


def _output(name: str, value: JsonValue, sources: list[Element]) -> Effect:
    outputs = {name: value}
    shown = quoted(value, MOST_SHOWN) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    detail = f"{name} = {shown[: 2 * MOST_SHOWN]}"
    if doubtful := [it.name for it in sources if it.confidence < DOUBTFUL_BELOW]:
        outputs[f"{name}_doubtful"] = list(doubtful)
        detail += f" OCR is doubtful about {', '.join(map(quoted, doubtful[:10]))}."
    return Effect("confirmed", detail, outputs)
