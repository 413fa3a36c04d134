"""One summary for each run, with the index of its words and its vector."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from pilot.core.result import Status
from pilot.storage.database import Tables, errors_explained, transaction


class Episode(BaseModel):
    run_id: str
    steps_of: str
    """The run that holds its steps: itself, or for a batch one of its rows."""
    task: str
    summary: str
    status: Status
    verified: bool
    """Its steps led to a verified success, so they may serve as a blueprint."""
    apps: list[str] = []
    steps: int = 0
    rows: int = 0
    """How many it had, if it was a batch."""
    at: float


_COLUMNS = ", ".join(Episode.model_fields)


class EpisodeStore(Tables):
    """An episode's number is private to the indexes. It rises with time, and is never used again."""

    def add(self, episodes: Iterable[Episode]) -> None:
        """Each takes the place of any that its run had before it was resumed."""
        insert = f"INSERT INTO episodes ({_COLUMNS}) VALUES ({', '.join(':' + it for it in Episode.model_fields)})"
        with errors_explained(self.home), transaction(self._db):
            for episode in episodes:
                self._db.execute("DELETE FROM episodes WHERE run_id = ?", (episode.run_id,))
                self._db.execute(insert, episode.model_dump() | {"apps": json.dumps(episode.apps)})

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM episodes")[0][0])

    def has_verified(self) -> bool:
        return bool(self._rows("SELECT 1 FROM episodes WHERE verified LIMIT 1"))

    def newest(self, limit: int, offset: int = 0) -> list[Episode]:
        return [*self._where("1 ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset).values()]

    def of_run(self, run_id: str) -> Episode | None:
        return next(iter(self._where("run_id = ?", run_id).values()), None)

    def numbered(self, numbers: Sequence[int]) -> dict[int, Episode]:
        return self._where("id IN (SELECT value FROM json_each(?))", json.dumps(numbers))

    def holding(self, word: str) -> str:
        """The numbers of the episodes that hold a form of the word, with commas between them."""
        # Quoted, it is text to FTS5 and never an operator. One long cell is read far quicker than many rows.
        phrase = '"' + word.replace('"', '""') + '"'
        return self._rows("SELECT group_concat(rowid) FROM episode_words(?)", phrase)[0][0] or ""

    def without_vectors(self, model: str, limit: int) -> dict[int, Episode]:
        """Newest first."""
        lacking = "NOT EXISTS (SELECT 1 FROM episode_vectors WHERE episode = episodes.id AND model = ?)"
        return self._where(f"{lacking} ORDER BY id DESC LIMIT ?", model, limit)

    def add_vectors(self, model: str, vectors: Iterable[tuple[int, bytes]]) -> None:
        # An episode may have been forgotten while its vector was being worked out.
        with errors_explained(self.home), transaction(self._db):
            self._db.executemany(
                "INSERT OR REPLACE INTO episode_vectors (episode, model, vector)"
                " SELECT id, ?, ? FROM episodes WHERE id = ?",
                [(model, vector, number) for number, vector in vectors],
            )

    def vector_state(self) -> tuple[int, int]:
        """How many vectors there are, and the serial number of the last. Any change alters one of them."""
        state = "SELECT (SELECT count(*) FROM episode_vectors), (SELECT coalesce(max(id), 0) FROM episode_vectors)"
        count, last = self._rows(state)[0]
        return count, last

    def vectors(self, model: str, after: int, up_to: int) -> list[sqlite3.Row]:
        """An episode's number and its vector, for those that were added between two states."""
        query = "SELECT episode, vector FROM episode_vectors WHERE model = ? AND id > ? AND id <= ?"
        return self._rows(query, model, after, up_to)

    def _where(self, condition: str, *values: object) -> dict[int, Episode]:
        found = {}
        for number, *row in self._rows(f"SELECT id, {_COLUMNS} FROM episodes WHERE {condition}", *values):
            fields = dict(zip(Episode.model_fields, row, strict=True))
            found[number] = Episode.model_validate(fields | {"apps": json.loads(fields["apps"])})
        return found
