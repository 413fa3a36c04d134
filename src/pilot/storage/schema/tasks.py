"""The tables of the server's tasks."""

FORMAT_3 = (
    """CREATE TABLE submissions (
        id TEXT PRIMARY KEY,
        task TEXT NOT NULL,
        playbook TEXT,
        desktop TEXT NOT NULL,
        server TEXT NOT NULL,
        at REAL NOT NULL,
        status TEXT NOT NULL,
        reason TEXT NOT NULL
    )""",
    """CREATE TRIGGER submissions_go_with_runs AFTER DELETE ON runs BEGIN
        DELETE FROM submissions WHERE id = old.id;
    END""",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        at REAL NOT NULL
    )""",
    "CREATE INDEX messages_by_run ON messages (run_id)",
)
