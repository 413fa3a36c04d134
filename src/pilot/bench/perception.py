"""The perception suite: which measures run on which scenes."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pilot.bench import acting, endurance, reading
from pilot.bench.peers import cua_program, running_peers
from pilot.bench.results import MACHINE, Report
from pilot.bench.scenes import SCENES, Scene
from pilot.bench.stage import SIZE, staged


@dataclass(frozen=True)
class Plan:
    measures: Sequence[str]
    scenes: Sequence[str]
    repeats: int
    actions: int
    steps: int
    cua_folder: Path | None


async def measure(plan: Plan, announce: Callable[[str], None]) -> Report:
    if plan.cua_folder:
        cua_program(plan.cua_folder)
    started = time.monotonic()
    report = Report(machine=f"{MACHINE}, {SIZE}")
    scenes = [SCENES[name]() for name in plan.scenes]
    # First, so that what the other measures leave in this process is not counted as Pilot's memory.
    if "steps" in plan.measures:
        announce(f"Running {plan.steps:,} steps")
        await endurance.endurance(scenes, plan.steps, report)
    for scene in scenes if {"cold", "change"}.intersection(plan.measures) else ():
        announce(f"Reading {scene.name}")
        await _against_peers(scene, plan, report)
    for name in plan.scenes if "length" in plan.measures else ():
        if name != "mousepad":
            announce(f"Reading a long document in {SCENES[name]().name}")
            await reading.length(name, plan.repeats, report)
    if "actions" in plan.measures:
        announce(f"Carrying out {plan.actions:,} actions")
        await acting.actions(scenes, plan.actions, report)
    report.seconds = round(time.monotonic() - started, 1)
    return report


async def _against_peers(scene: Scene, plan: Plan, report: Report) -> None:
    async with staged([scene], plan.cua_folder) as stage:
        await stage.act(*scene.arrange)
        async with running_peers(stage, plan.cua_folder, report.skipped) as peers:
            if "cold" in plan.measures:
                await reading.cold(stage, scene, peers, plan.repeats, report)
            if "change" in plan.measures:
                await reading.small_change(stage, scene, peers, plan.repeats, report)
