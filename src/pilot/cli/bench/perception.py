"""`pilot bench perception`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import announce, closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled

if TYPE_CHECKING:
    from pilot.bench.results import Report


class Measure(StrEnum):
    COLD = "cold"
    CHANGE = "change"
    ACTIONS = "actions"
    LENGTH = "length"
    STEPS = "steps"


class SceneName(StrEnum):
    MOUSEPAD = "mousepad"
    CALC = "calc"
    CHROMIUM = "chromium"


def perception(
    measure: Annotated[list[Measure] | None, Option(help="Only this measure. May be repeated.")] = None,
    scene: Annotated[list[SceneName] | None, Option(help="Only this scene. May be repeated.")] = None,
    repeats: Annotated[int, Option(min=1, max=100, metavar="N", help="Timed reads by each reader.")] = 5,
    actions: Annotated[int, Option(min=1, metavar="N", help="Actions, over all scenes.")] = 200,
    steps: Annotated[int, Option(min=1, metavar="N", help="Steps of the long run.")] = 1000,
    cua_driver: Annotated[Path | None, Option(metavar="DIR", help="A folder that cua-driver is installed in.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Time Pilot's reading of real applications against other readers, and say which targets it meets."""
    from pilot.bench import perception as suite

    measures, scenes = list(measure or Measure), list(dict.fromkeys(scene or SceneName))
    plan = suite.Plan(measures, scenes, repeats, actions, steps, cua_driver and cua_driver.resolve())
    report = run_until_signalled(suite.measure(plan, announce))
    if as_json:
        print_json(report.model_dump())
    else:
        _show(report)


def _show(report: Report) -> None:
    from rich.table import Column, Table

    from pilot.recording.wording import plain

    figures = (Column(it, justify="right") for it in ("Median ms", "Worst ms", "n", "Complete"))
    timings = Table("Measure", "Scene", "Reader", *figures, box=None)
    for it in report.timings:
        times = f"{it.median_ms:,.1f}", f"{it.worst_ms:,.1f}"
        timings.add_row(it.measure, it.scene, it.reader, *times, str(it.samples), f"{it.found}/{it.expected}")
    print_tables(timings, verdict_table(report.verdicts))
    for line in report.stale:
        print(plain(f"Stale: {line}"))
    for name, fix in report.skipped.items():
        print(f"Skipped {name}. {fix}")
    print(closing_line(report))
