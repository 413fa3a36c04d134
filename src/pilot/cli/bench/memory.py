"""`pilot bench memory`."""

from __future__ import annotations

from typing import Annotated

import typer
from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json


def memory(
    episodes: Annotated[
        int, Option(min=1000, max=50_000, metavar="N", help="The larger memory. The other has a tenth of that.")
    ] = 10_000,
    config: flags.Config = None,
    as_json: flags.AsJson = False,
) -> None:
    """Look for reworded tasks among many episodes, by words and by meaning, and time the lookups."""
    from rich.table import Table

    from pilot.bench.memory.suite import measure
    from pilot.core.config import load_settings

    report = measure(episodes, load_settings(config).memory, lambda text: typer.echo(text, err=True))
    if as_json:
        return print_json(report.model_dump())
    table = Table("Search", "Episodes", "CPU ms", "First", "Top 3", "Top 3, held out", box=None)
    for it in report.figures:
        shares = (it.first, it.top_three, it.top_three_held_out)
        table.add_row(it.search, f"{it.episodes:,}", f"{it.median_ms:.2f}", *map(str, shares))
    blueprints = Table("Search", "A task", "Right blueprint", "Another task's", box=None)
    for offer in report.offers:
        blueprints.add_row(offer.search, offer.asked, str(offer.right), str(offer.wrong))
    print_tables(table, blueprints, verdict_table(report.verdicts))
    return print(f"{report.skipped} {closing_line(report)}".strip())
