"""`pilot bench bridges`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import announce, closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled

if TYPE_CHECKING:
    from pilot.bench.bridges import Report


def bridges(
    repeats: Annotated[int, Option(min=1, max=100, metavar="N", help="Timed calls of each size.")] = 5,
    as_json: flags.AsJson = False,
) -> None:
    """Time writing and reading 100 to 100,000 cells in a real Calc, and say which targets that meets."""
    from pilot.bench.bridges import measure

    report = run_until_signalled(measure(repeats, announce))
    if as_json:
        print_json(report.model_dump())
    else:
        _show(report)


def _show(report: Report) -> None:
    from rich.table import Column, Table

    figures = (Column(it, justify="right") for it in ("Cells", "Median ms", "Worst ms", "n", "Read back"))
    timings = Table("Measure", "Route", *figures, box=None)
    for it in report.timings:
        times = f"{it.median_ms:,.0f}", f"{it.worst_ms:,.0f}"
        timings.add_row(it.measure, it.reader, it.scene, *times, str(it.samples), f"{it.found:,}")
    print_tables(timings, verdict_table(report.verdicts))
    print(closing_line(report))
