"""What the server keeps beside runs: tasks that have not become one, and what a person said to one."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Literal

from pilot.core.events import Event, Observed, RunStarted
from pilot.storage import locks
from pilot.storage.runs import RunStore, _decoded, new_run_id

MessageKind = Literal["told", "question", "approval", "answer"]


@dataclass(frozen=True)
class Submission:
    """It is dropped when its run starts."""

    id: str
    task: str
    playbook: str | None
    desktop: str
    server: str
    at: float
    status: Literal["queued", "stopped", "error"] = "queued"
    reason: str = ""


@dataclass(frozen=True)
class Message:
    id: int
    kind: MessageKind
    text: str
    at: float


class TaskStore(RunStore):
    @contextmanager
    def serving(self) -> Iterator[str]:
        """A name for this server, by which others can tell whether its queue still exists."""
        name = f"server-{new_run_id()}"
        try:
            with self.claim(name):
                yield name
        finally:
            self.forget_claim(name)

    def keep(self, submission: Submission) -> None:
        self._rows("INSERT OR REPLACE INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(submission))

    def drop(self, task_id: str) -> None:
        self._rows("DELETE FROM submissions WHERE id = ?", task_id)

    def submission(self, task_id: str) -> Submission | None:
        rows = self._rows("SELECT * FROM submissions WHERE id = ?", task_id)
        found = Submission(*rows[0]) if rows else None
        if found and found.status == "queued" and not locks.is_held(self._lock_path(found.server)):
            return replace(found, status="stopped", reason="The server ended before the task started.")
        return found

    def task_ids(self, limit: int, offset: int = 0, playbook: str | None = None) -> list[str]:
        """Of submissions and of runs that are not rows, newest first."""
        return self._ids(
            """SELECT id FROM (
                SELECT id, at FROM submissions WHERE ?1 IS NULL OR playbook = ?1
                UNION ALL
                SELECT id, started_at FROM runs WHERE parent_id IS NULL AND (?1 IS NULL OR EXISTS (
                    SELECT 1 FROM events WHERE run_id = runs.id AND kind IN ('run_started', 'run_finished')
                    AND ?1 IN (json_extract(body, '$.playbook'), json_extract(body, '$.result.playbook'))
                ))
            ) GROUP BY id ORDER BY max(at) DESC LIMIT ?2 OFFSET ?3""",
            playbook, limit, offset,
        )  # fmt: skip

    def run_ids(self, limit: int, task_id: str | None = None) -> list[str]:
        """Rows included, newest first."""
        return self._ids(
            "SELECT id FROM runs WHERE ?1 IS NULL OR ?1 IN (id, parent_id) ORDER BY started_at DESC LIMIT ?2",
            task_id, limit,
        )  # fmt: skip

    def start_of(self, run_id: str) -> RunStarted | None:
        """The latest, if it was resumed."""
        found = self._latest(run_id, "run_started", "$.kind", "run_started")
        return found if isinstance(found, RunStarted) else None

    def observation(self, run_id: str, observation: str) -> Observed | None:
        found = self._latest(run_id, "observed", "$.observation", observation)
        return found if isinstance(found, Observed) else None

    def events_after(self, run_id: str, count: int) -> list[Event]:
        """Those that follow the first `count`, without the elements of observations."""
        rows = self._rows(
            "SELECT body FROM events WHERE id IN"
            " (SELECT id FROM events WHERE run_id = ? ORDER BY id LIMIT -1 OFFSET ?) ORDER BY id",
            run_id, count,
        )  # fmt: skip
        return [_decoded(run_id, body, None) for (body,) in rows]

    def say(self, run_id: str, kind: MessageKind, text: str) -> Message:
        at = time.time()
        ((number,),) = self._rows("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?) RETURNING id", run_id, kind, text, at)
        return Message(number, kind, text, at)

    def messages(self, run_id: str) -> list[Message]:
        rows = self._rows("SELECT id, kind, text, at FROM messages WHERE run_id = ? ORDER BY id", run_id)
        return [Message(*row) for row in rows]

    def _latest(self, run_id: str, kind: str, field: str, value: str) -> Event | None:
        rows = self._rows(
            "SELECT body, elements FROM events WHERE run_id = ? AND kind = ? AND json_extract(body, ?) = ?"
            " ORDER BY id DESC LIMIT 1",
            run_id, kind, field, value,
        )  # fmt: skip
        return _decoded(run_id, *rows[0]) if rows else None
