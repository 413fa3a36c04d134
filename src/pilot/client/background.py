"""An event loop in a thread, so that `Pilot` works in any program, even one that runs a loop of its own."""

from __future__ import annotations

import asyncio
import concurrent.futures
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from pilot.core.errors import PilotError, UsageError

T = TypeVar("T")


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pilot", daemon=True)
        self._thread.start()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """On Ctrl-C the work is cancelled, and has released its keys and stored its run before this raises."""
        if threading.current_thread() is self._thread:
            work.close()
            raise UsageError("Pilot cannot be called from on_event or an async tool. Use AsyncPilot, or a plain tool.")
        finished = threading.Event()

        async def tracked() -> T:
            try:
                return await work
            finally:
                finished.set()

        future: concurrent.futures.Future[T] = asyncio.run_coroutine_threadsafe(tracked(), self._loop)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise PilotError("This Pilot was closed while it was working.") from None
        except BaseException:
            if future.cancel():
                finished.wait(30)
            raise

    def close(self) -> None:
        self.wait_for(_others_done())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _others_done() -> None:
    """So that no other thread is left waiting for a task that will never run again."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
