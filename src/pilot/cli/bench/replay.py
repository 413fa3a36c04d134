"""`pilot bench replay`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled

if TYPE_CHECKING:
    from collections.abc import Sequence

    from rich.table import Table

    from pilot.bench.replay.results import ReplayReport, Trial


class ReplayMeasure(StrEnum):
    DRIFT = "drift"
    SPEED = "speed"
    ROWS = "rows"


def replay(
    measure: Annotated[list[ReplayMeasure] | None, Option(help="Only this measure. May be repeated.")] = None,
    job: Annotated[list[str] | None, Option(metavar="NAME", help="Only this job. May be repeated.")] = None,
    case: Annotated[list[str] | None, Option(metavar="NAME", help="Only this case. May be repeated.")] = None,
    timed_rows: Annotated[int, Option(min=2, max=1000, metavar="N", help="Rows timed against the floor.")] = 12,
    rows: Annotated[int, Option(min=10, max=100_000, metavar="N", help="Rows of the batch that is killed.")] = 200,
    kills: Annotated[int, Option(min=0, max=100, metavar="N", help="Times that it is killed.")] = 5,
    many_rows: Annotated[int, Option(min=0, max=100_000, metavar="N", help="Rows of the long batch, or 0.")] = 2000,
    keep: Annotated[
        Path | None, Option(file_okay=False, metavar="DIR", help="Keep the runs and playbooks in this PILOT_HOME.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Replay playbooks in applications that change, and judge them by what the applications stored."""
    from pilot.bench.replay import suite
    from pilot.recording.wording import plain

    measures = list(dict.fromkeys(measure or ([ReplayMeasure.DRIFT] if job or case else ReplayMeasure)))
    plan = suite.Plan(measures, job or [], case or [], timed_rows, rows, many_rows, kills, keep and keep.resolve())
    report = run_until_signalled(suite.measure(plan, lambda text: typer.echo(plain(text), err=True)))
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _show_replay(report)


def _show_replay(report: ReplayReport) -> None:
    from rich.table import Table

    paces = Table("Application", "Answers in ms", "Floor row", "Replay row", "Floor step", "Replay step", box=None)
    for it in report.paces:
        figures = (it.delay_ms, it.floor_row_ms, it.replay_row_ms, it.floor_step_ms, it.replay_step_ms)
        paces.add_row(it.app, *(f"{figure:,.0f}" for figure in figures))
    batches = Table("Rows", "Kills", "Stored", "Reported", "Model calls", "ms a row", "MB", box=None)
    for batch in report.batches:
        counts = (batch.rows, batch.kills, batch.tally.stored, len(batch.tally.reported))
        costs = (sum(batch.model_calls.values()), batch.row_ms, batch.megabytes)
        batches.add_row(*(f"{figure:,.0f}" for figure in (*counts, *costs)))
    print_tables(_by_case(report.trials), _by_job(report.trials), paces, batches, verdict_table(report.verdicts))
    print(closing_line(report))


def _by_case(trials: Sequence[Trial]) -> Table:
    from rich.table import Table

    jobs = list(dict.fromkeys(it.job for it in trials))
    cells = {(it.case, it.job): it.outcome if it.as_it_should else it.outcome.upper() for it in trials}
    table = Table("Case", *jobs, box=None)
    for case in dict.fromkeys(it.case for it in sorted(trials, key=lambda it: not it.doable)):
        table.add_row(case, *(cells.get((case, job), "-") for job in jobs))
    return table


def _by_job(trials: Sequence[Trial]) -> Table:
    from rich.table import Table

    outcomes = ("finished", "unreported", "halted", "wrong")
    table = Table("Job", "Cases", "n", *map(str.capitalize, outcomes), "Falsely successful", box=None)
    for job, doable in dict.fromkeys((it.job, it.doable) for it in trials):
        own = [it for it in trials if (it.job, it.doable) == (job, doable)]
        counts = (len(own), *(sum(it.outcome == name for it in own) for name in outcomes))
        false = sum(it.falsely_successful for it in own)
        table.add_row(job, "doable" if doable else "must halt", *map(str, (*counts, false)))
    return table
