"""An episode's steps. They are read from the run's own events, so nothing is stored twice."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import urlsplit

from pydantic import BaseModel, JsonValue

from pilot.core.events import ActionFinished, Event, Observed
from pilot.core.geometry import Point
from pilot.core.result import Outcome


class Step(BaseModel):
    step: int
    verb: str
    action: str
    """The text form, as it was written."""
    arguments: dict[str, JsonValue]
    role: str = ""
    name: str = ""
    """The caption of its target, or else of what had the focus."""
    app: str = ""
    site: str = ""
    point: Point | None = None
    outcome: Outcome
    detail: str
    at: float

    @property
    def worked(self) -> bool:
        return self.outcome in ("confirmed", "changed")


def steps_in(events: Sequence[Event]) -> list[Step]:
    screens = {it.observation: it.snapshot for it in events if isinstance(it, Observed)}
    steps = []
    for event in events:
        if not isinstance(event, ActionFinished):
            continue
        screen, target = screens.get(event.before or ""), event.targets[0] if event.targets else event.focus
        window = screen and screen.active_window
        steps.append(
            Step(
                step=event.step,
                verb=event.name,
                action=event.text,
                arguments=event.arguments,
                role=target.role if target else "",
                name=target.name or target.label or target.description if target else "",
                app=(target and target.app) or (window and window.app) or "",
                site=site_of(screen.url if screen else None),
                point=event.points[0] if event.points else None,
                outcome=event.outcome,
                detail=event.detail,
                at=event.at,
            )
        )
    return steps


def site_of(url: str | None) -> str:
    try:
        return urlsplit(url or "").hostname or ""
    except ValueError:
        return ""
