"""Every version of each stored playbook, as the text of its file."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass

from pilot.storage.database import Tables, errors_explained, transaction


@dataclass(frozen=True)
class Version:
    name: str
    version: int
    text: str
    note: str
    run_id: str | None
    at: float


class PlaybookStore(Tables):
    def add(self, name: str, text: str, note: str, run_id: str | None = None) -> int:
        """Returns the number of the new version."""
        ((version,),) = self._rows(
            "INSERT INTO playbooks SELECT ?1, coalesce(max(version), 0) + 1, ?2, ?3, ?4, ?5 FROM playbooks"
            " WHERE name = ?1 RETURNING version",
            name, text, note, run_id, time.time(),
        )  # fmt: skip
        return int(version)

    def history(self, name: str) -> list[Version]:
        """Oldest first."""
        return [Version(*row) for row in self._rows("SELECT * FROM playbooks WHERE name = ? ORDER BY version", name)]

    def latest(self) -> list[Version]:
        rows = self._rows("SELECT name, max(version), text, note, run_id, at FROM playbooks GROUP BY name")
        return [Version(*row) for row in rows]

    def delete(self, name: str) -> None:
        with errors_explained(self.home), transaction(self._db):
            for table in ("playbooks", "learned_tasks", "approvals"):
                self._db.execute(f"DELETE FROM {table} WHERE name = ?", (name,))

    def mark_learned(self, name: str, task: str, *, replays: bool) -> None:
        """Note that Pilot made a playbook by itself, and whether the same task is to replay it."""
        self._rows("INSERT OR REPLACE INTO learned_tasks VALUES (?, ?, ?)", name, task, replays)

    def unmark_learned(self, name: str) -> None:
        self._rows("DELETE FROM learned_tasks WHERE name = ?", name)

    def learned(self) -> set[str]:
        return {name for (name,) in self._rows("SELECT name FROM learned_tasks")}

    def learned_for(self, task: str) -> list[str]:
        """Newest first."""
        rows = self._rows("SELECT name FROM learned_tasks WHERE task = ? AND replays ORDER BY rowid DESC", task)
        return [name for (name,) in rows]

    def approve(self, name: str, steps: Iterable[str]) -> None:
        with errors_explained(self.home), transaction(self._db):
            self._db.execute("DELETE FROM approvals WHERE name = ?", (name,))
            self._db.executemany("INSERT INTO approvals VALUES (?, ?)", [(name, step) for step in set(steps)])

    def approved(self, name: str) -> frozenset[str]:
        return frozenset(step for (step,) in self._rows("SELECT step FROM approvals WHERE name = ?", name))
