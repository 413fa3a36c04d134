"""The one SQLite file, which several processes may create, upgrade and write at once."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pilot.core.errors import PilotError, UsageError
from pilot.core.home import private_folder
from pilot.storage.files import create_private
from pilot.storage.schema import episodes, playbooks, runs, sightings, tasks

_BUSY_SECONDS = 30.0

# Entry N takes a file from format N to N + 1.
_MIGRATIONS = (runs.FORMAT_1, playbooks.FORMAT_2, (*episodes.FORMAT_3, *sightings.FORMAT_3, *tasks.FORMAT_3))
FORMAT = len(_MIGRATIONS)


class StorageError(PilotError):
    """Stored state could not be read or written."""


def connect(path: Path) -> sqlite3.Connection:
    """Open the file at the current format. One that cannot be used is left as it is."""
    try:
        create_private(path)
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            _prepare(connection, path)
        except BaseException:
            connection.close()
            raise
    except (sqlite3.Error, OSError) as error:
        raise UsageError(f"Pilot cannot open {path}: {error}. {remedy(error)}") from error
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    # A transaction that reads first and writes later would fail at once when another process is writing.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


@contextmanager
def errors_explained(home: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StorageError(f"The run store in {home} failed: {error}. {remedy(error)}") from error


class Tables:
    """A connection of its own to a home's database."""

    def __init__(self, home: Path):
        self.home = private_folder(home.absolute())
        self._db = connect(self.home / "pilot.db")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with errors_explained(self.home):
            return self._db.execute(query, values).fetchall()


def is_busy(error: Exception) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def remedy(error: Exception) -> str:
    if is_busy(error):
        return "Close the program that is holding it."
    if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "The database is damaged: move it aside, or set PILOT_HOME to another folder."
    return "Check the folder's permissions and free space, or set PILOT_HOME to another folder."


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    found = _format_of(connection, path)
    _use_write_ahead_log(connection)
    # With the log, a commit outlives its process without waiting for the disk.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    if found < FORMAT:
        with transaction(connection):
            # Another process may have upgraded it while this one waited.
            for migration in _MIGRATIONS[_format_of(connection, path) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    found, application, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if application != runs.APPLICATION_ID and (found or application or tables):
        raise UsageError(f"{path} is another program's database. Move it aside, or set PILOT_HOME to another folder.")
    if found > FORMAT:
        raise UsageError(
            f"{path} was written by a newer Pilot (format {found}; this one reads up to {FORMAT}). "
            "Upgrade Pilot, or set PILOT_HOME to another folder."
        )
    return int(found)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for its turn here when two processes switch a new file at once.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
