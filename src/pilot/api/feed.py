"""A run's events, for any number of listeners.

They are read back from the store, once for all listeners. So a run never waits for one, a listener that reconnects
misses nothing, and a run of another process can be followed too.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from pathlib import Path

from pilot.api.history import TaskStatus, public, task_of
from pilot.api.job import Job
from pilot.api.wire import View
from pilot.core.errors import PilotError
from pilot.core.events import Event
from pilot.storage.tasks import Message, TaskStore

EVENTS_PER_UPDATE = 200
_OWN_POLL_SECONDS, _OTHER_POLL_SECONDS = 0.1, 1.0


class Update(View):
    events: list[Event]
    """Observations come without their elements."""
    cursor: int
    """How many of the run's events have been sent. Give it as `after` to go on from here."""
    more: bool
    """Further events are ready, so `status` is ahead of these."""
    status: TaskStatus
    question: Message | None


class Feed:
    def __init__(self, home: Path, task_id: str, job: Callable[[], Job | None]):
        self.listeners = 0
        self.is_over = False
        self._home, self._task_id, self._job = home, task_id, job
        self._events: list[str] = []
        self._state: dict[str, object] = {}
        self._changed = asyncio.Event()
        self.polling = asyncio.create_task(self._poll())

    async def updates(self, after: int) -> AsyncIterator[str]:
        """Each an `Update` as JSON. It ends if the task is deleted."""
        told: dict[str, object] = {}
        while not self.is_over:
            events = self._events[after : after + EVENTS_PER_UPDATE]
            if not events and told == self._state:
                await self._changed.wait()
                continue
            after, told = after + len(events), self._state
            rest = json.dumps({"cursor": after, "more": after < len(self._events), **told})
            yield f'{{"events":[{",".join(events)}],{rest[1:]}'

    async def _poll(self) -> None:
        try:
            with TaskStore(self._home) as store:
                while self.listeners:
                    # The state is read before the events, so that an ending is never told ahead of them.
                    if job := self._job():
                        state = _state(job.status, job.question)
                    else:
                        state = _state((await asyncio.to_thread(task_of, store, self._task_id, None)).status, None)
                    self._publish(state, await asyncio.to_thread(self._read, store))
                    await asyncio.sleep(_OWN_POLL_SECONDS if job else _OTHER_POLL_SECONDS)
        except PilotError:
            pass  # It was deleted, or is damaged. A request for it says which.
        finally:
            self.is_over = True
            self._changed.set()

    def _read(self, store: TaskStore) -> list[str]:
        events = store.events_after(self._task_id, len(self._events))
        return [json.dumps(public(it).model_dump(), separators=(",", ":")) for it in events]

    def _publish(self, state: dict[str, object], events: list[str]) -> None:
        if events or state != self._state:
            self._events += events
            self._state = state
            self._changed.set()
            self._changed = asyncio.Event()


def _state(status: TaskStatus, question: Message | None) -> dict[str, object]:
    return {"status": status, "question": question and asdict(question)}
