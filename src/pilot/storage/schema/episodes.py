"""The tables of episodes and failure patterns. Every row goes when the run that it came from does."""

FORMAT_3: tuple[str, ...] = (
    """CREATE TABLE episodes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
        steps_of TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        task TEXT NOT NULL,
        summary TEXT NOT NULL,
        status TEXT NOT NULL,
        verified INTEGER NOT NULL,
        apps TEXT NOT NULL,
        steps INTEGER NOT NULL,
        rows INTEGER NOT NULL,
        at REAL NOT NULL
    )""",
    "CREATE INDEX episodes_by_steps ON episodes (steps_of)",
    """CREATE VIRTUAL TABLE episode_words USING fts5 (
        task, summary, content = episodes, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
    )""",
    """CREATE TRIGGER episode_added AFTER INSERT ON episodes BEGIN
        INSERT INTO episode_words (rowid, task, summary) VALUES (new.id, new.task, new.summary);
    END""",
    """CREATE TRIGGER episode_removed AFTER DELETE ON episodes BEGIN
        INSERT INTO episode_words (episode_words, rowid, task, summary)
        VALUES ('delete', old.id, old.task, old.summary);
    END""",
    """CREATE TABLE episode_vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        episode INTEGER NOT NULL UNIQUE REFERENCES episodes ON DELETE CASCADE,
        model TEXT NOT NULL,
        vector BLOB NOT NULL
    )""",
    """CREATE TABLE failures (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        app TEXT NOT NULL,
        site TEXT NOT NULL,
        action TEXT NOT NULL,
        role TEXT NOT NULL,
        name TEXT NOT NULL,
        outcome TEXT NOT NULL,
        detail TEXT NOT NULL,
        times INTEGER NOT NULL,
        at REAL NOT NULL
    )""",
    "CREATE INDEX failures_by_place ON failures (app, site, action, role, name)",
    "CREATE INDEX failures_by_run ON failures (run_id)",
)
