"""Run on a recording. Actions are grounded and guarded as ever, and the recording says what came of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from PIL import Image

from pilot.actions.aiming import Spot
from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Detour, Effect, RefusedError
from pilot.actions.look import Screenshot, Zoom
from pilot.actions.performer import Performed, Performer
from pilot.agent.loop import RunEnded
from pilot.agent.mind import Done
from pilot.core.element import Element, Snapshot, Window
from pilot.core.errors import NeedsPersonError
from pilot.core.geometry import Box
from pilot.core.result import Outcome
from pilot.core.settings import Settings
from pilot.perception.observation import Observation
from pilot.perception.observer import Observer
from pilot.recording.archive import Recording, Step
from pilot.recording.simulator import NotRecordedError, Simulator

if TYPE_CHECKING:
    from pilot.actions.performer import Cue


def settings_for(recording: Recording) -> dict[str, Any]:
    """Those without which a whole recorded run would not replay."""
    settings: dict[str, Any] = {"perception.max_image_size": recording.max_image_size}
    return settings | {"agent.max_steps": len(recording.decisions) + Settings().agent.max_steps}


class SimulatedObserver(Observer):
    """Elements keep the numbers and the OCR text that they had, whichever Pilot and Tesseract are installed now."""

    _desktop: Simulator

    async def read_text(self, observation: Observation, window: Window, area: Box) -> list[Element]:
        return []

    def _merged(self, raw: Snapshot, image: Image.Image) -> Snapshot:
        return self._desktop.snapshot


class SimulatedPerformer(Performer):
    _desktop: Simulator
    _step: Step | None = None
    _flag = ""

    async def perform(self, written: Action, cue: Cue | None = None) -> Performed:
        self._flag = ""
        performed = await super().perform(written, cue)
        # A model that was told of a mere refusal would go on in a world that the recording cannot show.
        if self._flag and self._events.run_id:
            raise RunEnded("failed", self._flag)
        return performed

    def report(self, action: Action, *rest: Any, **named: Any) -> Performed:
        step, self._step = self._step, None
        if isinstance(action, Done) and (step := self._desktop.step_written(str(action), with_focus=False)):
            self._desktop.play(step)
        if step and not self._flag:
            self._desktop.move_on(step)
        return super().report(action, *rest, **named)

    async def _prepare(self, action: Action, written: Action, cue: Cue | None) -> Attempt:
        """No approval is asked for, since nothing is run."""
        aims = action.aims()
        same = None if cue else self._desktop.step_written(str(written), with_focus=action.needs_focus and not aims)
        if same and same.outcome == "halted":
            raise NeedsPersonError(same.detail)
        if same and same.outcome == "refused":
            self._desktop.play(same)
            self._step = same
            raise RefusedError(same.detail)
        attempt = await (self._ground(action, cue) if cue else self._grounded(action, same))
        # The same numbers may be another point of the screen, if the model saw it at another size.
        if action.sends_input and (same is None or any(aim.point for aim in aims)):
            points = [spot.point for spot in attempt.spots]
            with self._flagging():
                same = self._desktop.step_for(action.verb, written.arguments, points, str(written))
        self._step = same
        return attempt

    async def _grounded(self, action: Action, same: Step | None) -> Attempt:
        self.aimer.expecting_until = 0
        if same:
            self._desktop.approach(same)
        try:
            return await self._ground(action, None)
        except (RefusedError, Detour):
            if same is None or not any(aim.description for aim in action.aims()):
                raise
        # It was a model or a further pass of OCR that found this target, and the recording knows where.
        attempt = await self._ground(Screenshot(), None)
        under = attempt.before.snapshot.element_at
        return replace(attempt, spots=[Spot(point, under(point), exact=True) for point in same.points])

    async def _carry_out(self, action: Action, attempt: Attempt) -> Effect:
        if (step := self._step) is None:
            # It only looks, so it needs nothing but this screen, which no wait would change.
            impatient = attempt.settings.model_copy(update={"effect_timeout": 0})
            return await super()._carry_out(action, replace(attempt, settings=impatient))
        with self._flagging():
            self._desktop.play(step)
        if isinstance(action, Screenshot | Zoom):
            # The recording does not hold the picture that these make.
            return await super()._carry_out(action, attempt)
        under = (await self.senses.look()).snapshot.element_at
        found = () if attempt.spots else tuple(Spot(point, under(point)) for point in step.points)
        return Effect(cast(Outcome, step.outcome), step.detail, step.outputs, spots=found)

    @contextmanager
    def _flagging(self) -> Iterator[None]:
        try:
            yield
        except NotRecordedError as error:
            self._flag = str(error)
            raise
