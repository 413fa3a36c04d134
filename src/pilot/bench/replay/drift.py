"""Each job's playbook, replayed with no model under each case, and judged by what the application stored."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence

from pilot.bench.replay.cases import Case
from pilot.bench.replay.jobs import Job
from pilot.bench.replay.learning import learn, pilot_at
from pilot.bench.replay.results import ReplayReport, Trial, outcome_of
from pilot.bench.replay.venues import Venue, opened
from pilot.core.errors import PilotError
from pilot.core.events import ActionFinished, Event
from pilot.core.result import RunResult

SHARE_WITH_TREE, SHARE_FROM_PIXELS = 0.95, 0.8
# Most cases that must halt do so at this deadline, so it sets the length of the measure.
_IMPATIENT = {"playbooks.step_timeout": 4}
_LONGEST_CASE = 180


async def drift(jobs: Sequence[Job], cases: Sequence[Case], report: ReplayReport, say: Callable[[str], None]) -> None:
    for job in jobs:
        if not (own := [case for case in cases if case.applies_to(job)]):
            continue
        try:
            async with opened(job.app) as venue:
                await learn(job, venue)
                for case in own:
                    report.trials.append(trial := await _trial(job, case, venue))
                    say(_line(trial))
        except PilotError as error:
            say(f"MISS {job.name}: {error}")
            report.judge("drift", job.name, "every case is run", str(error), False)
    judge(report)


def judge(report: ReplayReport) -> None:
    trials = report.trials
    for tree, scene, share in ((True, "with a tree", SHARE_WITH_TREE), (False, "pixels", SHARE_FROM_PIXELS)):
        if doable := [it for it in trials if it.doable and it.tree == tree]:
            finished = sum(it.outcome == "finished" for it in doable)
            figure = f"{finished} of {len(doable)} ({finished / len(doable):.0%})"
            report.judge("drift", scene, f"at least {share:.0%} finish", figure, finished / len(doable) >= share)
    if trials:
        wrong, false = sum(it.outcome == "wrong" for it in trials), sum(it.falsely_successful for it in trials)
        report.judge("drift", "all", "no wrong write", f"{wrong} of {len(trials)}", not wrong)
        report.judge("drift", "all", "no false success", f"{false} of {len(trials)}", not false)


def _line(trial: Trial) -> str:
    mark = "ok  " if trial.as_it_should else "MISS"
    why = {"finished": "", "wrong": f" Stored {trial.writes}. {trial.reason}"}.get(trial.outcome, f" {trial.reason}")
    return f"{mark} {trial.job} {trial.case}: {trial.outcome} ({trial.status}, {trial.seconds:.1f} s).{why}"


async def _trial(job: Job, case: Case, venue: Venue) -> Trial:
    setup, values = case.setup_for(job), case.values_for(job)
    await venue.arrange(setup)
    started = time.monotonic()
    result = await _replay(job, values, venue)
    seconds = round(time.monotonic() - started, 1)
    # A write that is still on its way counts too.
    await asyncio.sleep(setup.delay)
    await venue.rest()
    writes, right = venue.writes(), job.work.write_for(values) if case.doable else None
    return Trial(
        job=job.name, case=case.name, doable=case.doable, tree=job.app != "tk",
        outcome=outcome_of(writes, right, result.status), status=result.status, reason=result.reason,
        seconds=seconds, writes=writes, report=result.report,
    )  # fmt: skip


async def _replay(job: Job, values: dict[str, str], venue: Venue) -> RunResult:
    interruptions: list[asyncio.Task[None]] = []

    def watch(event: Event) -> None:
        if isinstance(event, ActionFinished) and not interruptions:
            interruptions.append(asyncio.create_task(venue.interrupt()))

    try:
        settings = None if venue.setup.delay else _IMPATIENT
        async with pilot_at(venue, watch, settings=settings) as pilot, asyncio.timeout(_LONGEST_CASE):
            return await pilot.run_playbook(job.name, values=values, use_model=False)
    except TimeoutError:
        return RunResult(run_id="", status="stopped", reason=f"It had not ended after {_LONGEST_CASE} s.")
    finally:
        await asyncio.gather(*interruptions)
