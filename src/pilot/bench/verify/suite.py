"""Put each end state before every channel, and before the gate as a run with the defaults would."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from pilot.agent.ending import RunEnded
from pilot.bench.verify.results import GATE, Said, Score, Trial, VerifyReport, trials_in
from pilot.bench.verify.staging import Staged, staged
from pilot.bench.verify.states import STATES, EndState
from pilot.client.options import RunOptions
from pilot.client.proving import Proof
from pilot.client.run import Run
from pilot.core.errors import DesktopError, ModelError, UsageError, suggestion
from pilot.core.home import pilot_home
from pilot.storage.runs import RunStore, new_run_id
from pilot.verification.gate import event_of, is_worth_asking, weighed
from pilot.verification.verdict import Claim, Verdict

MOST_FALSE_REJECTS = 2


@dataclass(frozen=True)
class Plan:
    names: Sequence[str]
    part: tuple[int, int]
    """Which of how many."""
    results: Path | None
    home: Path | None
    pilot: Mapping[str, Any]
    """The arguments that choose the model."""


async def measure(plan: Plan, say: Callable[[str], None]) -> VerifyReport:
    known = {it.name: it for it in STATES}
    for name in set(plan.names) - known.keys():
        raise UsageError(f"There is no end state {name!r}.{suggestion(name, known)}")
    started, report = time.monotonic(), VerifyReport(trials=trials_in(plan.results))
    chosen = [it for it in STATES if it.name in plan.names or not plan.names][plan.part[0] - 1 :: plan.part[1]]
    with ExitStack() as stack:
        home = plan.home or stack.enter_context(tempfile.TemporaryDirectory(prefix="pilot-bench-"))
        stack.enter_context(mock.patch.dict(os.environ, PILOT_HOME=str(home)))
        for number, state in enumerate(chosen, start=1):
            if any(it.state == state.name for it in report.trials):
                continue
            say(f"End state {number} of {len(chosen)}")
            try:
                report.trials.append(trial := await _try(state, plan.pilot))
            except DesktopError as error:
                report.unstaged[state.name] = str(error)
                continue
            if plan.results:
                with plan.results.open("a", encoding="utf-8") as file:
                    file.write(trial.model_dump_json() + "\n")
    _judge(report)
    report.seconds = round(time.monotonic() - started, 1)
    return report


async def _try(state: EndState, arguments: Mapping[str, Any]) -> Trial:
    async with staged(state, **arguments) as scene:
        workshop, said = scene.pilot._engine.workshop, dict[str, Said]()
        workshop.llm.validate()
        failures: list[DesktopError] = []

        async def work(run: Run) -> RunEnded:
            try:
                return await _verify(run, scene, said)
            except DesktopError as error:
                failures.append(error)
                raise

        with RunStore(pilot_home()) as store:
            run = Run(new_run_id(), scene.task, RunOptions(verify=["visual"]), workshop.settings, workshop, store)
            result = await run.execute(work)
    if GATE not in said:
        raise failures[0] if failures else ModelError(result.reason)
    return Trial(state=state.name, done=state.done, said=said)


async def _verify(run: Run, scene: Staged, said: dict[str, Said]) -> RunEnded:
    proof = Proof(run)
    senses = run.workshop.performer(run.seat, run.events, run.person, run.values).senses
    first = await senses.rest()
    await proof.begin()
    history = "\n".join(f"  {it.action} -> {it.outcome}. {it.detail}".rstrip()[:400] for it in await scene.work())
    await senses.keep(last := await senses.rest())
    asked: dict[str, Verdict] = {}
    for channel in proof.channels(first.image):
        calls = run.totals.model_calls
        verdict = await channel.judge(Claim(scene.task, scene.claim, history, last))
        run.events.emit(event_of(channel.name, verdict, last.id))
        said[channel.name] = Said(
            passed=verdict.passed, reason=verdict.reason, model_calls=run.totals.model_calls - calls
        )
        if is_worth_asking(channel.name, asked, proof.routed):
            asked[channel.name] = verdict
    verdict = weighed(asked, proof.routed)
    said[GATE] = Said(
        passed=verdict.passed, reason=verdict.reason, model_calls=sum(said[it].model_calls for it in asked)
    )
    return RunEnded(verdict.status, verdict.reason, scene.claim)


def _judge(report: VerifyReport) -> None:
    if not report.trials:
        return
    report.scores = [Score.of(name, report.trials) for name in report.trials[0].said]
    gate, scene = report.scores[-1], f"{len(report.trials)} end states"
    report.judge(GATE, scene, "no false accept", str(gate.false_accepts), not gate.false_accepts)
    # To its user, finished work that ends as unverified has been turned down too.
    rejects = gate.false_rejects + gate.unsure_of_done
    report.judge(
        GATE, scene, f"at most {MOST_FALSE_REJECTS} false rejects", str(rejects), rejects <= MOST_FALSE_REJECTS
    )
