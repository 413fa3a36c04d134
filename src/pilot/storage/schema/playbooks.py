"""The tables of playbooks and of the journal."""

FORMAT_2 = (
    "CREATE INDEX runs_by_parent ON runs (parent_id)",
    """CREATE TABLE playbooks (
        name TEXT NOT NULL,
        version INTEGER NOT NULL,
        text TEXT NOT NULL,
        note TEXT NOT NULL,
        run_id TEXT,
        at REAL NOT NULL,
        PRIMARY KEY (name, version)
    )""",
    "CREATE TABLE learned_tasks (name TEXT PRIMARY KEY, task TEXT NOT NULL, replays INTEGER NOT NULL)",
    "CREATE INDEX learned_tasks_by_task ON learned_tasks (task)",
    "CREATE TABLE approvals (name TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (name, step)) WITHOUT ROWID",
    """CREATE TABLE journal (
        job TEXT NOT NULL,
        row TEXT NOT NULL,
        entry TEXT NOT NULL,
        PRIMARY KEY (job, row)
    ) WITHOUT ROWID""",
)
