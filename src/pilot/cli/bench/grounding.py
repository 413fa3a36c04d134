"""`pilot bench grounding`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import announce, closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled

if TYPE_CHECKING:
    from collections.abc import Sequence

    from rich.table import Table

    from pilot.bench.grounding.results import Tally


class Part(StrEnum):
    HELD = "held"
    TUNING = "tuning"
    ALL = "all"


def grounding(
    scene: Annotated[list[str] | None, Option(metavar="NAME", help="Only this scene. May be repeated.")] = None,
    part: Annotated[Part, Option(help="The third that is held apart, the rest, or both.")] = Part.HELD,
    switch_off: Annotated[bool, Option(help="Also measure with each layer switched off.")] = True,
    sightings: Annotated[
        int, Option(min=0, max=1_000_000, metavar="N", help="Stored for the timed lookup, or 0.")
    ] = 100_000,
    keep: Annotated[
        Path | None, Option(file_okay=False, metavar="DIR", help="Keep the captured screens here, and reuse them.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find described targets in real applications with no model, cold and warm, and count the wrong answers."""
    from pilot.bench.grounding import suite

    plan = suite.Plan(list(dict.fromkeys(scene or ())), part.value, switch_off, sightings, keep)
    report = run_until_signalled(suite.measure(plan, announce))
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    tallies = _table("Layer", [*report.layers, *report.totals]), _table("Switched off", report.without)
    print_tables(*tallies, verdict_table(report.verdicts))
    for ask in (it for it in report.asks if it.result == "wrong"):
        print(f"Wrong: {ask.description} ({ask.scene}, {ask.stage}, {ask.layer})")
    print(f"{report.cases} model-labelled cases. {closing_line(report)}")


def _table(title: str, tallies: Sequence[Tally]) -> Table:
    from rich.table import Column, Table

    figures = (Column(it, justify="right") for it in ("Asked", "Targets", "Hits", "Hit rate", "Wrong", "Median ms"))
    table = Table(title, "Pass", *figures, box=None)
    for it in tallies:
        table.add_row(
            it.layer,
            it.stage,
            *map(
                str,
                (
                    it.asked,
                    it.targets,
                    it.hits,
                    f"{it.hit_rate:.1%}",
                    it.wrong,
                    "" if it.median_ms is None else it.median_ms,
                ),
            ),
        )
    return table
