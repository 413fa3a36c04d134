"""`pilot bench stop`."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import announce, closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled


def stop(
    repeats: Annotated[int, Option(min=1, max=100, metavar="N", help="Runs for each kind of input and stop.")] = 5,
    as_json: flags.AsJson = False,
) -> None:
    """Time how long a held key, typing and dragging go on after F12, Ctrl-C and SIGTERM."""
    from pilot.bench.stopping import measure

    report = run_until_signalled(measure(repeats, announce))
    if as_json:
        print_json(report.model_dump())
    else:
        print_tables(verdict_table(report.verdicts))
        print(closing_line(report))
