"""Run the passes over the scenes, with every layer and with each switched off, and judge the targets."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast, get_args

from pilot.bench.grounding.cases import cases_of
from pilot.bench.grounding.growth import lookup_ms
from pilot.bench.grounding.passes import Passes
from pilot.bench.grounding.results import Ask, GroundingReport, Pass, Tally
from pilot.bench.grounding.scenes import SCENES, captured
from pilot.core.element import Element, Window
from pilot.core.errors import UsageError
from pilot.core.geometry import Box
from pilot.core.secrets import Secrets
from pilot.core.settings import PerceptionSettings
from pilot.core.settings.grounding import LayerName
from pilot.desktop.protocol import Desktop
from pilot.grounding.layers.ocr import ReadText
from pilot.perception.observation import Observation
from pilot.perception.observer import Observer

# The others call a model or press keys, and give no point that could be judged here.
_LAYERS: tuple[LayerName, ...] = ("accessibility", "structure", "atlas", "cache", "anticipation", "ocr")
_PASSES: tuple[Pass, ...] = get_args(Pass)


@dataclass(frozen=True)
class Plan:
    scenes: Sequence[str]
    part: str
    """held, tuning or all."""
    switches_off: bool
    sightings: int
    keep: Path | None


async def measure(plan: Plan, tell: Callable[[str], None]) -> GroundingReport:
    if unknown := [it for it in plan.scenes if it not in SCENES]:
        raise UsageError(f"There is no scene called {unknown[0]}. The scenes are {', '.join(SCENES)}.")
    started, report = time.monotonic(), GroundingReport(part=plan.part)
    without: dict[LayerName, list[Ask]] = {it: [] for it in _LAYERS if plan.switches_off}
    # Reading a captured image needs no desktop.
    read_text = Observer(cast(Desktop, None), PerceptionSettings(), Secrets()).read_text
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as scratch:
        for name in plan.scenes or SCENES:
            tell(name)
            cases = [it for it in cases_of(name) if plan.part in ("all", "held" if it.is_held_apart else "tuning")]
            first, changed = await captured(SCENES[name], plan.keep or Path(scratch))
            passes = Passes(cases, first, changed, read_text)
            report.cases += len(cases)
            report.asks += await passes.asks(_LAYERS)
            passes = replace(passes, read_text=_once_for_each_screen(read_text))
            for layer, asks in without.items():
                asks += await passes.asks({*_LAYERS} - {layer})
    report.totals = [Tally.of_all(it, "all", report.asks) for it in _PASSES]
    report.layers = [Tally.of_layer(stage, it, report.asks) for it in _LAYERS for stage in _PASSES]
    report.without = [
        Tally.of_all(stage, it, asks).model_copy(update={"median_ms": None})
        for it, asks in without.items()
        for stage in _PASSES
    ]
    if plan.sightings:
        tell("lookups")
        report.lookup_ms = lookup_ms([plan.sightings // 10, plan.sightings])
    _judge(report)
    report.seconds = round(time.monotonic() - started, 1)
    return report


def _once_for_each_screen(read_text: ReadText) -> ReadText:
    """For the passes that are not timed."""
    known: dict[Observation, list[Element]] = {}

    async def read(observation: Observation, window: Window, area: Box) -> list[Element]:
        if observation not in known:
            known[observation] = await read_text(observation, window, area)
        return known[observation]

    return read


def _judge(report: GroundingReport) -> None:
    for tally in report.totals:
        if goal := {"cold": 0.75, "warm": 0.95}.get(tally.stage):
            figure = f"{tally.hit_rate:.1%} ({tally.hits} of {tally.targets})"
            report.judge("resolved", tally.stage, f"{goal:.0%} with no model", figure, tally.hit_rate >= goal)
        report.judge("wrong", tally.stage, "none", f"{tally.wrong} of {tally.asked}", not tally.wrong)
    if report.lookup_ms:
        (_, few), (size, many) = report.lookup_ms.items()
        figure = f"{many / few:.2f} times ({many} ms)"
        report.judge("lookup", f"{size:,} sightings", "at most twice that of a tenth", figure, many <= 2 * few)
