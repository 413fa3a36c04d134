"""Actions that read the screen and send no input."""

from __future__ import annotations

import asyncio
import json
from typing import Literal, Self

from PIL import Image
from pydantic import Field, JsonValue, model_validator

from pilot.actions.aiming import Spot, why_not_found
from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Aim, Effect, OutputName, RefusedError, Targeted, Whole
from pilot.core.element import CONTAINER_ROLES, PICTURE_ROLES, Element
from pilot.core.geometry import Box, Size, Viewport
from pilot.core.picture import Picture
from pilot.grounding.description import find_described
from pilot.perception.matcher import Match, find_again
from pilot.perception.observation import Observation
from pilot.perception.ocr import DOUBTFUL_BELOW
from pilot.perception.tables import lines_of, table_of, text_of
from pilot.perception.text_search import contains_words, shows_text
from pilot.perception.wording import named, quoted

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


class Read(Targeted):
    """Put the whole text of a target, or else of the active window, in the outputs. Later actions may use {name}."""

    verb = "read"
    needs_target = False

    name: OutputName

    async def perform(self, attempt: Attempt) -> Effect:
        element = attempt.spot.element if attempt.spot else None
        if attempt.spot and (element is None or element.role == "password"):
            raise RefusedError("There is no text that can be read there.")
        if element and element.role not in CONTAINER_ROLES | PICTURE_ROLES:
            whole = await attempt.desktop.full_text(element.handle) if "truncated" in element.states else None
            return _output(self.name, attempt.values.secrets.scrub(whole or text_of(element)), [element])
        elements = _inside(attempt, element)
        return _output(self.name, "\n".join("\t".join(map(text_of, line)) for line in lines_of(elements)), elements)


class ReadTable(Targeted):
    """Put the visible rows of the table at a target, or else in the active window, in the outputs."""

    verb = "read_table"
    needs_target = False

    name: OutputName

    async def perform(self, attempt: Attempt) -> Effect:
        area = attempt.spot.element if attempt.spot else None
        if attempt.spot and not (area and area.role in CONTAINER_ROLES | PICTURE_ROLES):
            around = [it for it in _inside(attempt, None) if it.role in ("table", "list", "canvas")]
            around = [it for it in around if it.box.contains(attempt.spot.point)]
            area = min(around, key=lambda it: it.box.area, default=None)
        elements = _inside(attempt, area)
        if not (table := table_of(elements)):
            raise RefusedError("There is no table there.")
        return _output(self.name, [list(row) for row in table], elements)


class Expect(Targeted):
    """Assert that a target, or else the screen, shows a text, has a state or is absent. If not, the whole run fails."""

    verb = "expect"
    needs_target = False

    text: str | None = None
    state: (
        Literal["checked", "unchecked", "enabled", "disabled", "focused", "selected", "expanded", "collapsed"] | None
    ) = None
    absent: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.aim is None and (not self.text or self.state):
            raise ValueError("give a target, or a text to look for on the whole screen")
        return self

    def aims(self) -> list[Aim]:
        """None that must be found first: a missing target is an answer."""
        return []

    async def perform(self, attempt: Attempt) -> Effect:
        def holds(observation: Observation) -> bool:
            return self._judge(attempt, observation)[0]

        await attempt.senses.watch(holds, attempt.settings.effect_timeout)
        true, finding, element = self._judge(attempt, attempt.now)
        spots = (Spot(element.box.center, element),) if element else ()
        return Effect("confirmed" if true else "failed", finding, spots=spots)

    def _judge(self, attempt: Attempt, observation: Observation) -> tuple[bool, str, Element | None]:
        if self.aim is None:
            there = shows_text(observation, self.text or "")
            return there != self.absent, f"{quoted(self.text or '')} is {'' if there else 'not '}on screen.", None
        found = self._find(self.aim, attempt, observation)
        if found.one is None:
            why = why_not_found(self.description or "the target", found, observation.snapshot)
            return self.absent and not found.ambiguous, why, None
        element = found.one
        shown = text_of(element)
        if element.role in CONTAINER_ROLES | PICTURE_ROLES:
            shown = "\n".join(text_of(it) for it in observation.elements if _is_within(it, element))
        has_text = self.text is None or (contains_words(shown, self.text) if self.text else not shown)
        has_state = self.state in (None, *element.states) or (
            self.state == "enabled" and "disabled" not in element.states
        )
        states = f" and is {', '.join(element.states)}" if self.state and element.states else ""
        return (has_text and has_state) != self.absent, f"The {named(element)} shows {quoted(shown)}{states}.", element

    @staticmethod
    def _find(aim: Aim, attempt: Attempt, observation: Observation) -> Match:
        live = observation.snapshot
        if aim.description:
            return find_described(aim.description, live)
        if aim.element is not None:
            element, seen = attempt.aimer.element_seen(aim.element)
            # Its text is what is in question, so it may well have changed.
            same = tuple(it for it in live.elements if it.handle and it.handle == element.handle)
            return Match(same) if same else find_again(element, seen, live)
        assert aim.point is not None
        picture = attempt.aimer.view.picture
        under = live.element_at(picture[1].to_screen(aim.point) if picture else aim.point)
        return Match((under,) if under else ())


def _inside(attempt: Attempt, area: Element | None) -> list[Element]:
    if area:
        return [it for it in attempt.before.elements if _is_within(it, area)]
    return [it for it in attempt.before.elements if attempt.window and it.window == attempt.window.id]


def _is_within(element: Element, area: Element) -> bool:
    return element is not area and element.window == area.window and area.box.contains(element.box.center)


def _output(name: str, value: JsonValue, sources: list[Element]) -> Effect:
    outputs = {name: value}
    shown = quoted(value, MOST_SHOWN) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    detail = f"{name} = {shown[: 2 * MOST_SHOWN]}"
    if doubtful := [it.name for it in sources if it.confidence < DOUBTFUL_BELOW]:
        outputs[f"{name}_doubtful"] = list(doubtful)
        detail += f" OCR is doubtful about {', '.join(map(quoted, doubtful[:10]))}."
    return Effect("confirmed", detail, outputs)
