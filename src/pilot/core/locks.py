"""A lock between processes that the system releases when its holder dies."""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pilot.core.errors import UsageError


@contextmanager
def exclusively(path: Path, busy: str) -> Iterator[None]:
    """Hold the lock at `path`, or raise a `UsageError` that says `busy`."""
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(busy) from None
        yield
