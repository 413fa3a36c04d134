"""Locks that the system releases when their process ends, however it ends.

Each is a transaction on an empty SQLite file. Unlike `flock`, that works on every platform and is not inherited by
a forked child, which could keep a killed run looking alive.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from pilot.storage.database import is_busy
from pilot.storage.files import create_private

# Long enough to outlast `is_held` in another process.
_PATIENCE_SECONDS = 0.5


def acquire(path: Path) -> sqlite3.Connection | None:
    """The lock, held until it is closed, or None if someone else has it."""
    create_private(path)
    lock = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = MEMORY")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if is_busy(error):
            return None
        raise
    return lock


def is_held(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return is_busy(error)
    return False
