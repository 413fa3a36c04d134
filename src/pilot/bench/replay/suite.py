"""Which measures run on which jobs."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from unittest import mock

from pilot.bench.replay import drift, rows, speed
from pilot.bench.replay.cases import CASES
from pilot.bench.replay.jobs import JOBS
from pilot.bench.replay.results import ReplayReport
from pilot.core.errors import PilotError, UsageError

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    measures: Sequence[str]
    jobs: Sequence[str]
    cases: Sequence[str]
    timed_rows: int
    rows: int
    many_rows: int
    kills: int
    home: Path | None


async def measure(plan: Plan, say: Callable[[str], None]) -> ReplayReport:
    jobs, cases = _chosen(JOBS, plan.jobs, "job"), _chosen(CASES, plan.cases, "case")
    if "drift" in plan.measures and not any(case.applies_to(job) for job in jobs for case in cases):
        raise UsageError("None of these cases has a meaning for these jobs. Choose others, or leave out --case.")
    apps = [app for app in speed.APPS if any(job.app == app for job in jobs)]
    started = time.monotonic()
    report = ReplayReport()
    measures = {
        "drift": lambda: drift.drift(jobs, cases, report, say),
        "speed": lambda: speed.speed(apps, plan.timed_rows, report, say),
        "rows": lambda: rows.rows(plan.rows, plan.many_rows, plan.kills, report, say),
    }
    with ExitStack() as stack:
        home = plan.home or stack.enter_context(tempfile.TemporaryDirectory(prefix="pilot-bench-"))
        stack.enter_context(mock.patch.dict(os.environ, PILOT_HOME=str(home)))
        for name in plan.measures:
            try:
                await measures[name]()
            except PilotError as error:
                report.judge(name, "all", "it runs to its end", str(error), False)
    report.seconds = round(time.monotonic() - started, 1)
    return report


def _chosen(known: Mapping[str, T], names: Sequence[str], kind: str) -> list[T]:
    for name in names:
        if name not in known:
            raise UsageError(f"There is no {kind} {name!r}. Choose from {', '.join(known)}.")
    return [it for name, it in known.items() if name in names or not names]
