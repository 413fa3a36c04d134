"""The one place where model calls are paced and tried again. The providers' libraries never retry."""

from __future__ import annotations

import asyncio
import itertools
import random
import time
from collections.abc import Callable

from pilot.core.errors import ModelError, RateLimitedError
from pilot.core.settings import LLMSettings
from pilot.llm.messages import Reply, Request
from pilot.llm.model import Model

FIRST_BACKOFF_S, LONGEST_BACKOFF_S = 0.5, 30.0


class TransientError(ModelError):
    """A failure that may pass. Its message is the cause alone."""

    def __init__(self, cause: str, *, retry_after: float | None = None, rate_limited: bool = False):
        super().__init__(cause)
        self.retry_after = retry_after
        self.rate_limited = rate_limited


class Retrier:
    def __init__(self, settings: LLMSettings):
        self._settings = settings
        self._turns = asyncio.Lock()
        self._next_start = 0.0

    async def complete(self, model: Model, request: Request, notify: Callable[[str], None]) -> Reply:
        retries = itertools.count()
        while True:
            await self._wait_for_turn()
            try:
                return await model.complete(request)
            except TransientError as error:
                wait = self._wait_after(error, next(retries))
                notify(f"{error} Trying again in {_duration(wait)}.")
            await asyncio.sleep(wait)

    async def _wait_for_turn(self) -> None:
        if self._settings.requests_per_minute:
            async with self._turns:
                await asyncio.sleep(self._next_start - time.monotonic())
                self._next_start = time.monotonic() + 60 / self._settings.requests_per_minute

    def _wait_after(self, error: TransientError, retries_made: int) -> float:
        longest = self._settings.max_retry_wait
        if error.retry_after is not None and error.retry_after > longest:
            raise RateLimitedError(
                f"{error} It asks for a wait of {_duration(error.retry_after)}. "
                "Go on after that, or raise llm.max_retry_wait."
            ) from error
        if retries_made >= self._settings.max_retries:
            tries = f"Gave up after {retries_made + 1} tries. " if retries_made else ""
            if error.rate_limited:
                raise RateLimitedError(f"{error} {tries}Go on later, or set llm.requests_per_minute.") from error
            raise ModelError(f"{error} {tries}Check that the server is up and that you can reach it.") from error
        if error.retry_after is not None:
            return error.retry_after
        # The jitter keeps parallel runs from all coming back at once.
        backoff = min(FIRST_BACKOFF_S * 2.0 ** min(retries_made, 16), LONGEST_BACKOFF_S, longest)
        return backoff * random.uniform(0.75, 1)


def _duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:.0f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{round(seconds, 1):g} s"
