"""The hardest cases of the benchmark, once in each kind of application. `pilot bench replay` runs them all."""

import pytest

from pilot.bench.replay import drift
from pilot.bench.replay.cases import CASES
from pilot.bench.replay.jobs import JOBS
from pilot.bench.replay.results import ReplayReport


@pytest.mark.parametrize(
    ("job", "outcomes"),
    [
        ("web-edit", {"all": "finished", "other-record": "halted", "changed-field": "halted"}),
        ("tk-edit", {"look-alikes": "finished", "twin-out-of-view": "halted"}),
        ("calc-append", {"popup-partway": "finished"}),
    ],
)
async def test_a_replay_finishes_through_drift_and_halts_where_it_must(job, outcomes):
    report, lines = ReplayReport(machine=""), []
    await drift.drift([JOBS[job]], [CASES[it] for it in outcomes], report, lines.append)
    assert {it.case: it.outcome for it in report.trials} == outcomes, lines
    assert all((it.status == "succeeded") == it.doable for it in report.trials), lines
