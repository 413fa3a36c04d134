"""Memory and open files over one long run: the real loop, actions and store, with a script for a model."""

from __future__ import annotations

import itertools
import os
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

from pilot.bench.results import Report, Usage
from pilot.bench.scenes import Scene
from pilot.bench.stage import staged
from pilot.client.engine import Engine
from pilot.client.options import RunOptions
from pilot.core.errors import DesktopError
from pilot.llm.messages import Reply, Request
from pilot.llm.scripted import ScriptedModel

LIMIT_MB = 400
# Level means that the last quarter of the run is within this share of the second. The first fills the caches.
LEVEL = 0.05
_SAMPLES = 100
# Rounds in a row on each scene. The slower its steps, the fewer, to keep the run short.
_ROUNDS = {"Mousepad": 5, "Calc": 1, "Chromium": 2}


async def endurance(scenes: Sequence[Scene], steps: int, report: Report) -> None:
    script, numbers, pids = _script(scenes), itertools.count(1), [os.getpid()]

    def reply(_: Request) -> Reply:
        model.requests.clear()
        if (step := next(numbers)) % max(steps // _SAMPLES, 1) == 0:
            report.usage.append(_usage(step, pids))
        return Reply(text=f"ACTION: {next(script)}")

    model = ScriptedModel(reply)
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as home, mock.patch.dict(os.environ, PILOT_HOME=home):
        async with staged(scenes, model=model) as stage:
            pids.append(stage.seat.info.pid)
            engine = Engine(stage.workshop, None, None)
            result = await engine.run("Work through the script.", RunOptions(), False, {"agent.max_steps": steps})
    if result.steps != steps or result.status != "out_of_budget":
        raise DesktopError(f"The long run ended as {result.status} after {result.steps} steps. {result.reason}")
    _judge(report, f"{steps:,} steps")


def _script(scenes: Sequence[Scene]) -> Iterator[str]:
    numbers = itertools.count()
    for scene in itertools.cycle(scenes):
        yield f'focus_window("{scene.name}")'
        for number in itertools.islice(numbers, _ROUNDS[scene.name]):
            yield from scene.round(number)


def _usage(step: int, pids: Sequence[int]) -> Usage:
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    files = sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids)
    return Usage(step=step, megabytes=round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1), open_files=files)


def _judge(report: Report, label: str) -> None:
    quarter = max(len(report.usage) // 4, 1)
    early, late = report.usage[quarter : 2 * quarter] or report.usage, report.usage[-quarter:]
    peak = max(it.megabytes for it in report.usage)
    before, after = (statistics.median(it.megabytes for it in part) for part in (early, late))
    opened, still_open = (max(it.open_files for it in part) for part in (early, late))
    report.judge("steps", label, f"under {LIMIT_MB} MB", f"{peak:.0f} MB at most", peak < LIMIT_MB)
    report.judge("steps", label, "level memory", f"{before:.0f} MB, then {after:.0f}", after <= before * (1 + LEVEL))
    report.judge("steps", label, "no growth in open files", f"{opened}, then {still_open}", still_open <= opened)
