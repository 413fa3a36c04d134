"""The actions of a stored run, each with the screens around it."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence

import PIL.Image

from pilot.core.events import ActionFinished, ActionStarted, Event, Observed, Paused, RunStarted, Told, Verified
from pilot.core.picture import Picture
from pilot.perception.observation import Observation
from pilot.perception.ocr import TextReader
from pilot.perception.widgets import with_widgets
from pilot.playbooks.learning.lesson import CannotLearnError


class Trace:
    def __init__(self, events: Sequence[Event], image_of: Callable[[Picture], bytes], languages: str):
        self.calls = [
            it for it in events if isinstance(it, ActionFinished) and it.outcome != "refused" and not it.replayed
        ]
        self._events = events
        self._image_of = image_of
        self._reader = TextReader(languages)
        self._stored = {it.observation: it for it in events if isinstance(it, Observed)}
        self._screens: dict[str, Observation] = {}

    @property
    def was_interrupted(self) -> bool:
        """In the middle of an action, with its sandbox lost, or by a person. Its steps may not be all that was done."""
        starts = [it for it in self._events if isinstance(it, RunStarted)]
        fresh = any(it.desktop.startswith("sandbox") for it in starts[1:])
        started = sum(isinstance(it, ActionStarted) for it in self._events)
        finished = sum(
            isinstance(it, ActionFinished) and it.before is not None and it.name != "done" for it in self._events
        )
        was_steered = any(isinstance(it, Paused | Told) for it in self._events)
        return (
            fresh
            or was_steered
            or started > finished + sum(isinstance(it, ActionFinished) and it.replayed for it in self._events)
        )

    @property
    def script_check(self) -> Verified | None:
        """That of the last claim."""
        verdicts = [it for it in self._events if isinstance(it, Verified)]
        return next((it for it in verdicts if it.code and it.step == verdicts[-1].step), None)

    @property
    def first(self) -> Observation:
        return self.screen(next(iter(self._stored), None))

    @property
    def last(self) -> Observation:
        return self.screen(next(reversed(self._stored), None))

    def screen(self, observation: str | None) -> Observation:
        if observation not in self._stored:
            raise CannotLearnError("The run did not keep the screens that a playbook is made from.")
        if observation not in self._screens:
            stored = self._stored[observation]
            image = PIL.Image.open(io.BytesIO(self._image_of(stored.screenshot))).convert("RGB")
            snapshot = with_widgets(stored.snapshot, image, self._reader)
            self._screens[observation] = Observation(snapshot, image, id=observation)
        return self._screens[observation]

    def between(self, first: Observation, last: Observation) -> list[Observation]:
        """The screens after `first`, up to and with `last`."""
        order = list(self._stored)
        return [self.screen(it) for it in order[order.index(first.id) + 1 : order.index(last.id) + 1]]
