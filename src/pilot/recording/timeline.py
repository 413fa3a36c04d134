"""A run's events, arranged as a reader follows them: steps, the screens of each, and what was done on each screen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pilot.core.events import (
    ActionCall,
    ActionFinished,
    ActionStarted,
    Decided,
    Event,
    Noticed,
    Observed,
    Paused,
    PersonNeeded,
    Reflected,
    RowFinished,
    RunFinished,
    RunStarted,
    SpanEnded,
    Told,
    Verified,
)
from pilot.core.picture import Picture
from pilot.core.result import RunResult
from pilot.storage.totals import Totals


@dataclass
class Action:
    number: int
    """Counted from 1 within its step."""
    call: ActionCall
    """An `ActionStarted` if the action never finished."""
    kind = "action"


@dataclass
class Scene:
    """One screen, and what happened while it was current."""

    screen: Observed | None = None
    entries: list[Action | Noticed | Verified | PersonNeeded | Reflected | Told | Paused] = field(default_factory=list)

    @property
    def actions(self) -> list[Action]:
        return [entry for entry in self.entries if isinstance(entry, Action)]


@dataclass
class Step:
    number: int
    decision: Decided | None = None
    scenes: list[Scene] = field(default_factory=lambda: [Scene()])
    spans: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    totals: Totals = field(default_factory=Totals)
    seconds: float = 0.0
    kind = "step"

    @property
    def actions(self) -> list[Action]:
        return [action for scene in self.scenes for action in scene.actions]

    @property
    def not_run(self) -> list[str]:
        """What the model asked for after the action at which the step ended."""
        halts = sum(isinstance(entry, PersonNeeded) for scene in self.scenes for entry in scene.entries)
        return self.decision.actions[len(self.actions) + halts :] if self.decision else []

    @property
    def is_empty(self) -> bool:
        return not (self.decision or self.totals.model_calls or any(scene.entries for scene in self.scenes))


@dataclass
class Resumption:
    at: float
    ending: RunResult | None
    """How the part before it ended. None if it was killed."""
    kind = "resumption"


class Timeline:
    def __init__(self, events: Iterable[Event]):
        self.starts: list[RunStarted] = []
        self.verifications: list[Verified] = []
        self.last_screen: Observed | None = None
        self._parts: list[Step | Resumption] = []
        self._screens: dict[str | None, Observed] = {}
        self._ending: RunResult | None = None
        self._clock: float | None = None
        for event in events:
            self._add(event)
        self.parts = [part for part in self._parts if not (isinstance(part, Step) and part.is_empty)]

    def pictures(self) -> Iterator[Picture]:
        """Those that a reader is shown."""
        for part in self.parts:
            if isinstance(part, Step):
                yield from (scene.screen.screenshot for scene in part.scenes if scene.screen)
                calls = (action.call for action in part.actions)
                yield from (call.evidence for call in calls if isinstance(call, ActionFinished) and call.evidence)
        if self.last_screen:
            yield self.last_screen.screenshot

    def _add(self, event: Event) -> None:
        if isinstance(event, RunStarted):
            if self.starts:
                self._parts.append(Resumption(event.at, self._ending))
            self.starts.append(event)
            self._ending = None
        elif isinstance(event, RunFinished):
            self._ending = event.result
        elif not isinstance(event, RowFinished):
            step = self._step(event.step)
            step.seconds += max(0.0, event.at - (self._clock or event.at))
            step.totals(event)
            self._add_to(step, event)
        self._clock = event.at

    def _step(self, number: int) -> Step:
        step = self._parts[-1] if self._parts else None
        if not isinstance(step, Step) or step.number != number:
            step = Step(number)
            self._parts.append(step)
        return step

    def _add_to(self, step: Step, event: Event) -> None:
        match event:
            case Observed():
                self._screens[event.observation] = self.last_screen = event
            case SpanEnded():
                step.spans[event.name] += event.seconds
            case Decided():
                step.decision = event
                self._scene(step, event.observation)
            case ActionStarted() | ActionFinished():
                self._add_action(step, event)
            case Verified():
                self.verifications.append(event)
                step.scenes[-1].entries.append(event)
            case Noticed() | PersonNeeded() | Reflected() | Told() | Paused():
                step.scenes[-1].entries.append(event)

    def _add_action(self, step: Step, call: ActionCall) -> None:
        earlier = step.actions
        # The code agent and a playbook hold actions of their own, which end before they do.
        started = [it for it in earlier if isinstance(it.call, ActionStarted) and it.call.text == call.text]
        if started and isinstance(call, ActionFinished):
            started[-1].call = call
            # A replay stores a commit's screen while the input is being sent.
            step.scenes[-1].screen = step.scenes[-1].screen or self._screens.get(call.before)
        else:
            self._scene(step, call.before).entries.append(Action(len(earlier) + 1, call))

    def _scene(self, step: Step, observation: str | None) -> Scene:
        scene, screen = step.scenes[-1], self._screens.get(observation)
        if screen is None:
            return scene
        if scene.screen is None or not scene.actions:
            scene.screen = screen
        elif scene.screen.screenshot.digest != screen.screenshot.digest:
            step.scenes.append(Scene(screen))
        return step.scenes[-1]
