"""What a deleted run would leave behind, beyond the rows that go with it by a foreign key."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence

_READERS_MS = 1000


def drop_learned_playbooks(db: sqlite3.Connection, run_id: str) -> None:
    """The replay cache's versions that came from a run. A playbook that a user has named is theirs, and stays."""
    made = "SELECT name, version FROM playbooks JOIN learned_tasks USING (name) WHERE run_id = ?"
    for name, version in db.execute(made, (run_id,)).fetchall():
        # A repair builds on the version before it, so all go up to the next that was made afresh.
        ((fresh,),) = db.execute(
            "SELECT min(version) FROM playbooks WHERE name = ? AND version > ? AND note LIKE 'Made %'", (name, version)
        )
        if fresh:
            db.execute("DELETE FROM playbooks WHERE name = ? AND version >= ? AND version < ?", (name, version, fresh))
        else:
            for table in ("playbooks", "learned_tasks", "approvals"):
                db.execute(f"DELETE FROM {table} WHERE name = ?", (name,))


def blank_journal(db: sqlite3.Connection, run_ids: Sequence[str]) -> None:
    """The journal still has to know that a row was written, but not what was read from the screen."""
    db.execute(
        "UPDATE journal SET entry = json_remove(entry, '$.reason', '$.outputs')"
        " WHERE json_extract(entry, '$.run_id') IN (SELECT value FROM json_each(?))",
        (json.dumps(run_ids),),
    )


def erase_remains(db: sqlite3.Connection) -> None:
    """SQLite overwrites a deleted row, but FTS5 keeps its words until a merge, and the log keeps its old pages."""
    db.execute("INSERT INTO episode_words (episode_words) VALUES ('optimize')")
    # Writers wait while this waits for readers. If it gives up, the log goes when the last connection closes.
    ((patience,),) = db.execute("PRAGMA busy_timeout")
    db.execute(f"PRAGMA busy_timeout = {_READERS_MS}")
    try:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        db.execute(f"PRAGMA busy_timeout = {patience}")
