"""What every suite prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from collections.abc import Sequence

    from rich.table import Table

    from pilot.bench.results import SuiteReport, Verdict


def announce(stage: str) -> None:
    typer.echo(f"{stage}...", err=True)


def closing_line(report: SuiteReport) -> str:
    return f"{report.machine}. It took {report.seconds:.0f} s."


def verdict_table(verdicts: Sequence[Verdict]) -> Table:
    from rich.table import Table
    from rich.text import Text

    table = Table("Measure", "Scene", "Target", "Figure", "Result", box=None)
    for it in verdicts:
        table.add_row(
            it.measure, it.scene, it.target, Text(it.figure), {True: "met", False: "MISSED", None: "skipped"}[it.met]
        )
    return table


def print_tables(*tables: Table) -> None:
    from rich.console import Console

    console = Console(width=None if Console().is_terminal else 120)
    for table in tables:
        if table.rows:
            console.print(table, "")
