"""What has been written for each row of a job. It outlives the runs, so that deleting one cannot repeat a write."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, JsonValue

from pilot.core.result import Status
from pilot.storage.database import Tables


class Entry(BaseModel):
    """A stored format: add fields with defaults, and never rename or remove one."""

    batch_id: str
    run_id: str
    content: str = ""
    """A digest of the row's values."""
    commits: int = 0
    """How many were sent, or were about to be."""
    absence_shows: bool = False
    """The row has a single write, and a check that failed before it. So if that still fails, nothing was written."""
    presence_shows: bool = False
    """The row's check failed before any commit. So if it passes, that is this row's doing."""
    saved: bool = False
    """The application showed that it had taken the last commit."""
    rejected: bool = False
    status: Status | None = None
    """None until the row's run has ended."""
    reason: str = ""
    outputs: dict[str, JsonValue] = {}
    at: float = 0.0
    """When the last commit was sent."""


class Journal(Tables):
    def __init__(self, home: Path, job: str):
        super().__init__(home)
        self._job = job
        # An entry has to outlast a power cut, since the write that follows it may.
        self._rows("PRAGMA synchronous = FULL")

    def read(self, row: str) -> Entry | None:
        found = self._rows("SELECT entry FROM journal WHERE job = ? AND row = ?", self._job, row)
        return Entry.model_validate_json(found[0][0]) if found else None

    def write(self, row: str, entry: Entry) -> None:
        self._rows("INSERT OR REPLACE INTO journal VALUES (?, ?, ?)", self._job, row, entry.model_dump_json())
