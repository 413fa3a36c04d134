"""The one path from an action to its effect: ground, check the policy, recheck, send, settle, read back, report."""

from __future__ import annotations

import time
from dataclasses import dataclass

from pilot.actions.aiming import Aimer, Spot, View
from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Effect, RefusedError
from pilot.actions.person import Person
from pilot.actions.senses import Senses
from pilot.actions.values import Values
from pilot.core.element import FIELD_ROLES, Snapshot
from pilot.core.errors import DesktopError, InputRefusedError, NeedsPersonError
from pilot.core.events import ActionCall, ActionFinished, ActionStarted, EventStream, PersonNeeded
from pilot.core.result import ActionResult
from pilot.core.settings import ExecutionSettings
from pilot.desktop.protocol import Desktop
from pilot.grounding.vision import VisionGrounder
from pilot.perception.observation import Observation
from pilot.perception.observer import Observer
from pilot.perception.wording import named, titled


@dataclass(frozen=True)
class Performed:
    action: Action
    effect: Effect

    @property
    def result(self) -> ActionResult:
        return ActionResult(action=str(self.action), outcome=self.effect.outcome, detail=self.effect.detail)


class Performer:
    def __init__(
        self,
        desktop: Desktop,
        observer: Observer,
        events: EventStream,
        settings: ExecutionSettings,
        person: Person,
        values: Values,
        vision: VisionGrounder | None = None,
    ):
        self.senses = Senses(desktop, observer, events, settings)
        self.aimer = Aimer(self.senses, vision)
        self.values = values
        self._desktop = desktop
        self._events = events
        self._settings = settings
        self._person = person
        self._expected: Snapshot | None = None

    def show(self, view: View, *, current: bool = True) -> None:
        """Say what the next actions were decided on. If that view is `current`, keys go only where it had the focus."""
        self.aimer.view = view
        self.aimer.acted_since_view = False
        self._expected = view.snapshot if current else None

    async def perform(self, written: Action) -> Performed:
        """Raises `NeedsPersonError` if the action has to wait for someone."""
        call = _call_of(written)
        try:
            action = written.filled(self.values)
            attempt = await self._prepare(action, written)
            call = await self._aimed(call, attempt.before, attempt.spots)
            self._events.emit(ActionStarted(**dict(call)))
            with self._events.span("act"):
                effect = await action.perform(attempt)
        except (RefusedError, InputRefusedError) as refusal:
            return self.report(written, Effect("refused", str(refusal)), call)
        except DesktopError as error:
            effect = Effect("failed", str(error))
        except NeedsPersonError as error:
            self._events.emit(PersonNeeded(action=str(written), question=str(error)))
            raise
        now = self.senses.latest if effect.outcome != "failed" else None
        now = now or await self.senses.look()
        if effect.spots:
            call = await self._aimed(call, now, list(effect.spots))
        if action.sends_input:
            if action.moves_focus or not _focused_field_remains(self._expected, now.snapshot):
                self._expected = now.snapshot
            self.aimer.acted_since_view = True
            self.aimer.expecting_until = time.monotonic() + self._settings.effect_timeout
        return self.report(written, effect, call, await self.senses.keep(now))

    def report(
        self, action: Action, effect: Effect, call: ActionCall | None = None, after: str | None = None
    ) -> Performed:
        self.values.outputs.update(effect.outputs)
        finished = ActionFinished(
            **dict(call or _call_of(action)),
            outcome=effect.outcome,
            detail=effect.detail,
            after=after,
            outputs=effect.outputs,
            evidence=effect.evidence,
        )
        self._events.emit(finished)
        return Performed(action, effect)

    async def _prepare(self, action: Action, written: Action) -> Attempt:
        try:
            attempt = await self._ground(action)
            if risk := await action.risk(attempt):
                await self._person.approve(str(written), risk)
                # A person takes time to answer.
                attempt = await self._ground(action)
        except DesktopError as error:
            raise RefusedError(str(error)) from error
        return attempt

    async def _ground(self, action: Action) -> Attempt:
        with self._events.span("ground"):
            if action.uses_screen or self.senses.latest is None:
                live, spots = await self.aimer.find(action.aims())
            else:
                live, spots = self.senses.latest, []
        if action.needs_focus and not spots:
            self._check_focus(live.snapshot)
        mark = await self._desktop.change_mark()
        return Attempt(
            self._desktop, self.senses, self.aimer, self._person, self.values, self._settings, live, spots, mark
        )

    def _check_focus(self, live: Snapshot) -> None:
        if self._expected is None:
            return
        was, now = self._expected.active_window, live.active_window
        if (was and was.id) != (now and now.id):
            raise RefusedError(f"The focus has moved from {titled(was)} to {titled(now)}. Look again first.")
        field, field_now = self._expected.focused, live.focused
        # After Pilot's own input, a late report of the focus is that input's effect, unless it leaves a field.
        if (
            field
            and field_now
            and field.handle != field_now.handle
            and (field.role in FIELD_ROLES or not self.aimer.acted_since_view)
        ):
            raise RefusedError(f"The focus has moved from {named(field)} to {named(field_now)}. Look again first.")

    async def _aimed(self, call: ActionCall, observation: Observation, spots: list[Spot]) -> ActionCall:
        targets, points = [spot.target(observation) for spot in spots], [spot.point for spot in spots]
        return call.model_copy(
            update={"targets": targets, "points": points, "before": await self.senses.keep(observation)}
        )


def _focused_field_remains(earlier: Snapshot | None, now: Snapshot) -> bool:
    field = earlier.focused if earlier else None
    return bool(field and field.role in FIELD_ROLES and any(it.handle == field.handle for it in now.elements))


def _call_of(action: Action) -> ActionCall:
    return ActionCall(name=action.verb, arguments=action.arguments, text=str(action))
