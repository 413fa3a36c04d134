"""Write steps down as the events that an agent's actions would have given."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakSet

from pilot.actions.aiming import Spot
from pilot.actions.base import Action
from pilot.actions.commits import is_commit
from pilot.core.element import Element
from pilot.core.events import ActionFinished, ActionStarted, Event, EventStream, Observed, Subscriber
from pilot.core.picture import Picture
from pilot.core.target import Target
from pilot.perception.changes import changes_between
from pilot.perception.matcher import target_of
from pilot.perception.observation import Observation
from pilot.playbooks.teaching.film import Darkroom, Look


@dataclass(eq=False)
class Step:
    action: Action
    before: Look
    after: Look
    spots: Sequence[Spot] = ()
    receiver: Element | None = None
    """What got the keys, as the observation of `before` has it."""
    field: str = ""
    """The handle of the field or list that it only helped to fill in. A later step may then take its place."""
    old: str | None = None
    """For typing, what that field held before."""
    was_seen: bool = False
    """The screen came to rest before the person went on, so `after` has all of the effect."""


class Scribe:
    def __init__(self, run_id: str, subscribers: Sequence[Subscriber], darkroom: Darkroom):
        self.steps = 0
        self._run_id = run_id
        self._subscribers = subscribers
        self._darkroom = darkroom
        self._kept: WeakSet[Observation] = WeakSet()
        self._open: tuple[Step, ActionStarted, Observation, list[Target]] | None = None

    @property
    def events(self) -> EventStream:
        """With the secrets that are known by now."""
        events = EventStream(self._run_id, self._subscribers, self._darkroom.secrets)
        events.step = self.steps
        return events

    def emit(self, event: Event) -> None:
        self.events.emit(event)

    async def begin(self, step: Step) -> None:
        """It is finished when the next begins, since a slow application may show its effect only just before that."""
        await self.finish()
        self.steps += 1
        before, action = await self.keep(step.before), step.action
        targets = [spot.target(before) for spot in step.spots]
        receivers = [target_of(step.receiver, before.snapshot)] if step.receiver else []
        started = ActionStarted(
            name=action.verb,
            arguments=action.arguments,
            text=str(action),
            targets=targets,
            points=[spot.point for spot in step.spots],
            before=before.id,
            screen=before.fingerprint,
            commit=is_commit(action.verb, action.arguments, next(iter(targets + receivers), None)),
        )
        self.emit(started)
        self._open = step, started, before, receivers if action.verb == "type" else []

    async def finish(self) -> None:
        if self._open is None:
            return
        (step, started, before, receivers), self._open = self._open, None
        after = await self.keep(step.after)
        self.emit(
            ActionFinished(
                **{name: value for name, value in started if name not in ("kind", "at")},
                outcome="no_effect" if step.was_seen and after is before else "changed",
                detail="; ".join(changes_between(before.snapshot, after.snapshot)),
                after=after.id,
                screen_after=after.fingerprint,
                receivers=receivers,
            )
        )

    async def keep(self, look: Look) -> Observation:
        observation = await self._darkroom.develop(look)
        if observation not in self._kept:
            self._kept.add(observation)
            screenshot = await asyncio.to_thread(Picture.of, observation.image)
            self.emit(Observed(observation=observation.id, snapshot=observation.snapshot, screenshot=screenshot))
        return observation
