"""The parts that last from one run or action to the next: models, actions, secrets and the desktop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pilot.actions.builtin import DESKTOP_ACTIONS
from pilot.actions.custom import action_for
from pilot.actions.performer import Performer
from pilot.actions.person import Ask, Person
from pilot.actions.registry import Registry
from pilot.actions.values import Values
from pilot.agent.mind import AGENT_ACTIONS
from pilot.client.options import DesktopOptions
from pilot.client.seat import Seat, commands_to_open, take_seat
from pilot.core.events import EventStream, Subscriber
from pilot.core.secrets import Secrets
from pilot.core.settings import Settings, parse_size
from pilot.grounding.vision import VisionGrounder
from pilot.llm import LLM
from pilot.perception.observer import Observer


@dataclass
class Workshop:
    desktop_options: DesktopOptions
    settings: Settings
    llm: LLM
    secrets: Secrets
    tools: Sequence[Callable[..., Any]]
    ask: Ask | None
    subscribers: Sequence[Subscriber]

    def __post_init__(self) -> None:
        self.actions = Registry([*DESKTOP_ACTIONS, *map(action_for, self.tools)])
        self.agent_actions = Registry([*self.actions, *AGENT_ACTIONS])
        self.has_worked = False
        self._unopened = commands_to_open(self.desktop_options)
        self._seat: Seat | None = None
        self._observer: Observer | None = None
        self._seating = asyncio.Lock()

    async def seat(self) -> Seat:
        async with self._seating:
            self._seat = self._seat or await take_seat(self.desktop_options, self.settings)
            await self._seat.require_programs(self._unopened)
            return self._seat

    async def open_applications(self, seat: Seat) -> None:
        self.has_worked = True
        while self._unopened:
            await seat.open(self._unopened.pop(0), self.settings.execution.open_timeout)

    def observer(self, seat: Seat) -> Observer:
        self._observer = self._observer or seat.observer(seat.desktop, self.settings.perception, self.secrets)
        return self._observer

    def performer(
        self, seat: Seat, events: EventStream, person: Person, values: Values, llm: LLM | None = None
    ) -> Performer:
        vision = None
        # A reasoning model that sees the screen can give a point itself, at no further cost.
        if llm and (self.settings.llm.grounding_model or self.settings.llm.text_only):
            vision = VisionGrounder(llm, self.settings.grounding, parse_size(self.settings.perception.max_image_size))
        return seat.performer(
            seat.desktop, self.observer(seat), events, self.settings.execution, person, values, vision
        )

    async def close(self) -> None:
        seat, self._seat, self._observer = self._seat, None, None
        self._unopened, self.has_worked = commands_to_open(self.desktop_options), False
        try:
            if seat:
                await seat.desktop.close()
        finally:
            await self.llm.aclose()
