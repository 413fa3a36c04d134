"""A run's timeline, as JSON."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pilot.api.wire import View
from pilot.core.events import ActionFinished, Event, Noticed, Observed, PersonNeeded, Reflected, Told, Verified
from pilot.core.geometry import Box, Point, Size
from pilot.recording import timeline
from pilot.recording.wording import verdict


class Screenshot(View):
    observation: str
    image: str
    """Its digest, for /api/images."""
    size: Size


class Deed(View):
    number: int
    text: str
    outcome: str | None
    """None while it is under way, or if the run was cut off during it."""
    detail: str
    commit: bool
    replayed: bool
    points: list[Point]
    boxes: list[Box]
    """Of its targets."""


class Scene(View):
    """One screen, and what was done while it was current."""

    screenshot: Screenshot | None
    actions: list[Deed]


class Note(View):
    source: str
    text: str


class Step(View):
    number: int
    thought: str
    scenes: list[Scene]
    not_run: list[str]
    notes: list[Note]
    seconds: float
    cost_usd: float | None


class Trace(View):
    steps: list[Step]
    last_screenshot: Screenshot | None


def trace_of(events: Sequence[Event]) -> Trace:
    line = timeline.Timeline(events)
    remarks = defaultdict[int, list[Note]](list)
    for event in events:
        if note := _note(event):
            remarks[event.step].append(note)
    steps = [_step(it, remarks.pop(it.number, [])) for it in line.parts if isinstance(it, timeline.Step)]
    return Trace(steps=steps, last_screenshot=_screenshot(line.last_screen))


def _step(step: timeline.Step, notes: list[Note]) -> Step:
    decision = step.decision
    return Step(
        number=step.number,
        thought=decision.thought if decision else "",
        scenes=[Scene(screenshot=_screenshot(it.screen), actions=[*map(_deed, it.actions)]) for it in step.scenes],
        not_run=step.not_run,
        notes=[Note(source="unusable reply", text=decision.problem), *notes]
        if decision and decision.problem
        else notes,
        seconds=step.seconds,
        cost_usd=step.totals.cost_usd,
    )


def _screenshot(seen: Observed | None) -> Screenshot | None:
    if seen is None:
        return None
    return Screenshot(observation=seen.observation, image=seen.screenshot.digest, size=seen.snapshot.size)


def _deed(action: timeline.Action) -> Deed:
    call = action.call
    outcome, detail = (call.outcome, call.detail) if isinstance(call, ActionFinished) else (None, "")
    return Deed(
        number=action.number, text=call.text, outcome=outcome, detail=detail, commit=call.commit,
        replayed=call.replayed, points=call.points, boxes=[it.box for it in call.targets],
    )  # fmt: skip


def _note(event: Event) -> Note | None:
    match event:
        case Noticed():
            return Note(source="notice", text=event.text)
        case Reflected():
            return Note(source=event.source, text=event.text)
        case Told():
            return Note(source="told", text=event.text)
        case PersonNeeded():
            return Note(source="halted", text=event.question)
        case Verified():
            return Note(source=f"{event.channel} {verdict(event.passed)}", text=event.reason)
    return None
