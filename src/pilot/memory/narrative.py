"""Sum a run up from what it did, with no model."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

from pilot.core.element import FIELD_ROLES
from pilot.core.result import RunResult
from pilot.memory.episodic import Step, steps_in
from pilot.memory.failures import note_failures
from pilot.memory.words import storable
from pilot.storage.episodes import Episode, EpisodeStore
from pilot.storage.failures import FailureStore
from pilot.storage.runs import RunStore

_LONGEST_TASK, _LONGEST_ENDING, _LONGEST_NAME, _MOST_NAMES = 2000, 400, 40, 8


def remember(home: Path, result: RunResult, *, is_row: bool = False) -> None:
    """A batch is one episode, with the steps of one of its rows. A row adds only its failures."""
    rows = [(it.run_id, it.status == "succeeded") for it in result.rows if it.run_id and not it.skipped]
    source, verified = max(rows, key=lambda row: row[1], default=(result.run_id, result.succeeded and not result.rows))
    with RunStore(home) as runs, EpisodeStore(home) as episodes, FailureStore(home) as failures:
        steps = steps_in(runs.events(source, elements=False)) if rows or not result.rows else []
        if not is_row:
            episodes.add([_episode_of(result, steps, source, verified)])
        if not result.rows:
            note_failures(failures, result.run_id, steps)


def _episode_of(result: RunResult, steps: Sequence[Step], steps_of: str, verified: bool) -> Episode:
    worked = [it for it in steps if it.worked]
    apps = list(dict.fromkeys(it.site or it.app for it in worked if it.app and it.role))
    route = {
        "Worked in": ", ".join(apps),
        "Filled": _names([it for it in worked if it.role in FIELD_ROLES]),
        "Used": _names([it for it in worked if it.role not in FIELD_ROLES and it.point]),
    }
    ending = result.summary if result.succeeded and result.summary else result.reason
    parts = [_line(ending, _LONGEST_ENDING), *(f"{verb} {names}" for verb, names in route.items() if names)]
    return Episode(
        run_id=result.run_id,
        steps_of=steps_of,
        task=_line(result.task, _LONGEST_TASK),
        summary=" ".join(it if it.endswith((".", "!", "?")) else f"{it}." for it in parts if it),
        status=result.status,
        verified=verified,
        apps=apps,
        steps=len(steps),
        rows=len(result.rows),
        at=time.time(),
    )


def _names(steps: Sequence[Step]) -> str:
    return ", ".join([*dict.fromkeys(_line(it.name, _LONGEST_NAME) for it in steps if it.name)][:_MOST_NAMES])


def _line(text: str, limit: int) -> str:
    return storable(" ".join(text.split())[:limit])
