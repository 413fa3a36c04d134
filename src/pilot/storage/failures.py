"""Actions that have failed in an application, and have not worked there since."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import BaseModel

from pilot.storage.database import Tables, errors_explained, transaction

FEWEST_FAILURES = 2
_SAME = "app = ? AND site = ? AND action = ? AND role = ? AND name = ?"


class Move(NamedTuple):
    """An action on a target, with none of a task's values."""

    app: str
    site: str
    """The host of the page, in a browser."""
    action: str
    role: str
    name: str


class Failure(NamedTuple):
    move: Move
    outcome: str
    detail: str
    times: int
    at: float


class FailurePattern(BaseModel):
    id: int
    app: str
    site: str
    action: str
    role: str
    name: str
    outcome: str
    """Of the latest failure, as is `detail`."""
    detail: str
    times: int
    runs: int
    at: float


class FailureStore(Tables):
    def note(self, run_id: str, worked: Iterable[Move], failures: Iterable[Failure]) -> None:
        """`failures` came after anything that `worked`. They replace those of the run before it was resumed."""
        with errors_explained(self.home), transaction(self._db):
            self._db.execute("DELETE FROM failures WHERE run_id = ?", (run_id,))
            self._db.executemany(f"DELETE FROM failures WHERE {_SAME}", worked)
            self._db.executemany(
                "INSERT INTO failures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(run_id, *move, *rest) for move, *rest in failures],
            )

    def patterns(self, place: tuple[str, str] | None = None) -> list[FailurePattern]:
        """The most frequent first, in one application and site or in all."""
        # SQLite takes the bare columns from the row that has the maximum.
        rows = self._rows(
            "SELECT max(id), app, site, action, role, name, outcome, detail, sum(times), count(*), at FROM failures"
            f" {'WHERE app = ? AND site = ?' if place else ''} GROUP BY app, site, action, role, name"
            f" HAVING sum(times) >= {FEWEST_FAILURES} ORDER BY sum(times) DESC, max(id) DESC",
            *place or (),
        )
        return [FailurePattern(**dict(zip(FailurePattern.model_fields, row, strict=True))) for row in rows]

    def forget(self, pattern_id: int) -> int:
        """Returns the number of rows that went."""
        columns = ", ".join(Move._fields)
        return self._forget(f"({columns}) IN (SELECT {columns} FROM failures WHERE id = ?)", pattern_id)

    def forget_app(self, app: str) -> int:
        return self._forget("app = ?1 COLLATE NOCASE OR site = ?1 COLLATE NOCASE", app)

    def _forget(self, condition: str, value: object) -> int:
        return len(self._rows(f"DELETE FROM failures WHERE {condition} RETURNING id", value))
