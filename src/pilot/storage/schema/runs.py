"""The tables of runs."""

APPLICATION_ID = int.from_bytes(b"Pilo")

FORMAT_1 = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    "CREATE TABLE runs (id TEXT PRIMARY KEY, parent_id TEXT, started_at REAL NOT NULL)",
    "CREATE INDEX runs_by_start ON runs (started_at)",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        kind TEXT NOT NULL,
        at REAL NOT NULL,
        body TEXT NOT NULL,
        elements BLOB
    )""",
    "CREATE INDEX events_by_run ON events (run_id, kind)",
    """CREATE TABLE run_images (
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        digest TEXT NOT NULL,
        PRIMARY KEY (run_id, digest)
    ) WITHOUT ROWID""",
    "CREATE INDEX run_images_by_digest ON run_images (digest)",
)
