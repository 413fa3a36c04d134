"""A job's first run, worked by a script in a model's place, and the playbook that is made of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pilot.bench.replay.jobs import Job
from pilot.bench.replay.venues import Venue
from pilot.client.asynchronous import AsyncPilot
from pilot.core.element import Snapshot
from pilot.core.errors import DesktopError
from pilot.core.events import Event, Observed, Subscriber
from pilot.llm import Model, ScriptedModel


def pilot_at(
    venue: Venue,
    on_event: Subscriber | None = None,
    model: Model | None = None,
    settings: Mapping[str, Any] | None = None,
) -> AsyncPilot:
    """All is approved, so that a halt is replay's own doing."""
    return AsyncPilot(venue.name, model=model or ScriptedModel([]), approve="all", on_event=on_event, settings=settings)


def reply_of(actions: Sequence[str]) -> str:
    return "\n".join(f"ACTION: {action}" for action in actions)


async def learn(job: Job, venue: Venue) -> None:
    """Store a playbook under the job's name."""
    work, replies = job.work, iter(job.replies)
    screens: list[Snapshot] = []

    def watch(event: Event) -> None:
        if isinstance(event, Observed):
            screens.append(event.snapshot)

    def respond(_: object) -> str:
        return reply_of([it if isinstance(it, str) else it(screens[-1]) for it in next(replies, ["done()"])])

    await venue.arrange(job.setup)
    write = work.write_for(work.example)
    async with pilot_at(venue, watch, ScriptedModel(respond)) as pilot:
        task, steps = work.task.format_map(work.example), len(job.replies) + 3
        result = await pilot.run(task, check=venue.check(write), max_steps=steps, replay=False)
        if not result.succeeded or venue.writes() != [write]:
            raise DesktopError(f"Its first run ended as {result.status} with {venue.writes()}. {result.reason}")
        await pilot.save_playbook(result.run_id, job.name, params=dict(work.example), check=venue.check(work.write))
