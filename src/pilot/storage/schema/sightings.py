"""The tables of what grounding has learned."""

FORMAT_3: tuple[str, ...] = (
    """CREATE TABLE sightings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT REFERENCES runs ON DELETE CASCADE,
        app TEXT NOT NULL,
        site TEXT NOT NULL,
        screen TEXT NOT NULL,
        wording TEXT NOT NULL,
        first_word TEXT AS (substr(wording, 1, instr(wording || ' ', ' ') - 1)),
        thing TEXT NOT NULL,
        description TEXT NOT NULL,
        layer TEXT NOT NULL,
        target TEXT NOT NULL,
        circumstances TEXT NOT NULL,
        hits INTEGER NOT NULL,
        confidence REAL NOT NULL,
        at REAL NOT NULL,
        patch BLOB NOT NULL
    )""",
    "CREATE INDEX sightings_by_wording ON sightings (app, site, wording, at)",
    "CREATE INDEX sightings_by_screen ON sightings (app, site, screen, first_word, at)",
    "CREATE INDEX sightings_by_run ON sightings (run_id)",
    "CREATE INDEX sightings_by_time ON sightings (at)",
)
