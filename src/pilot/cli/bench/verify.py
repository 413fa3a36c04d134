"""`pilot bench verify`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled
from pilot.core.errors import UsageError

if TYPE_CHECKING:
    from pilot.bench.verify.results import VerifyReport


def verify(
    state: Annotated[list[str] | None, Option(metavar="NAME", help="Only this end state. May be repeated.")] = None,
    part: Annotated[str, Option(metavar="K/N", help="Only every Nth state, from the Kth.")] = "1/1",
    results: Annotated[
        Path | None,
        Option(dir_okay=False, metavar="FILE", help="Add each result here, and skip the states that it has."),
    ] = None,
    keep: Annotated[
        Path | None, Option(file_okay=False, metavar="DIR", help="Keep the runs in this PILOT_HOME.")
    ] = None,
    model: flags.Model = None,
    provider: flags.Provider = None,
    base_url: flags.BaseUrl = None,
    as_json: flags.AsJson = False,
) -> None:
    """Have a model verify finished and subtly unfinished work, and count its false accepts and rejects."""
    from pilot.bench.verify import suite

    found = re.fullmatch(r"(\d{1,3})/(\d{1,3})", part)
    if not found or not 0 < int(found[1]) <= int(found[2]):
        raise UsageError(f"Cannot use --part {part}. Write K/N, such as 2/4.")
    choice = {"model": model, "provider": provider, "base_url": base_url}
    plan = suite.Plan(state or [], (int(found[1]), int(found[2])), results, keep and keep.resolve(), choice)
    report = run_until_signalled(suite.measure(plan, lambda text: typer.echo(text, err=True)))
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _show(report)


def _show(report: VerifyReport) -> None:
    from rich.table import Table

    from pilot.recording.wording import one_line

    headings = ("Right", "False accepts", "False rejects", "Unsure, done", "Unsure, not done", "Model calls")
    scores = Table("Channel", *headings, box=None)
    for score in report.scores:
        scores.add_row(*(str(figure) for _, figure in score))
    print_tables(scores, verdict_table(report.verdicts))
    for trial in report.trials:
        if (gate := trial.said["gate"]).passed is not trial.done:
            print(one_line(f"{trial.state} is {'done' if trial.done else 'not done'}. The gate: {gate.reason}", 400))
    for name, problem in report.unstaged.items():
        print(one_line(f"Left out {name}. {problem}", 400))
    print(closing_line(report))
