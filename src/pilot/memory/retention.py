"""Apply the settings that say how long runs are kept."""

from __future__ import annotations

import time
from datetime import timedelta
from pathlib import Path

from pilot.core.settings import MemorySettings
from pilot.storage.runs import RunStore
from pilot.storage.sightings import Sightings

# A run's result waits for this, so a backlog is worked off over several runs.
_MOST_AT_ONCE = 25


def apply_retention(home: Path, settings: MemorySettings) -> None:
    age = timedelta(days=settings.keep_days) if settings.keep_days else None
    if age is None and settings.keep_runs is None:
        return
    with RunStore(home) as runs, Sightings(home) as sightings:
        runs.prune(age, settings.keep_runs, _MOST_AT_ONCE)
        # Those of `pilot act` and `pilot locate` belong to no run.
        if age and sightings.prune(time.time() - age.total_seconds()):
            runs.erase_remains()
