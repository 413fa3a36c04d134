"""One piece of work on a Pilot at a time. A tool that acts in the middle of a run is part of that run."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

# A context follows a tool into its thread and back, which a task's identity does not.
_HELD: ContextVar[frozenset[object]] = ContextVar("held turns", default=frozenset())


class Turns:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_held(self) -> bool:
        """By the work that is asking."""
        return self in _HELD.get()

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        task = asyncio.current_task()
        if self.is_held or task is None:
            yield
            return
        self._tasks.add(task)
        token = _HELD.set(_HELD.get() | {self})
        try:
            async with self._lock:
                yield
        finally:
            _HELD.reset(token)
            self._tasks.discard(task)

    async def cancel_all(self) -> None:
        """Returns once the work under way has cleaned up."""
        if not self.is_held:
            for task in self._tasks:
                task.cancel()
            async with self._lock:
                pass
