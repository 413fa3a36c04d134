"""How the time to write and read a block of cells in a real Calc grows with its size."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import openpyxl
from pydantic import Field

from pilot.actions.text_form import Call
from pilot.bench.results import SuiteReport, Timing
from pilot.bench.stage import Stage, staged
from pilot.bridges.link import Link
from pilot.core.errors import DesktopError

COLUMNS = 10
SIZES = (100, 10_000, 100_000)
MOST_RATIOS = (20, 12)
"""Of each size's time to that of the size before."""
# The action's time includes a look at the screen, which is alike for all sizes and so flatters the ratios.
ROUTES = ("action", "call alone")


class Report(SuiteReport):
    timings: list[Timing] = Field(default_factory=list)
    """`scene` is the number of cells, and `found` how many of them were read back as they were written."""


async def measure(repeats: int, announce: Callable[[str], None]) -> Report:
    report, started = Report(), time.monotonic()
    seconds: defaultdict[tuple[str, str, int], list[float]] = defaultdict(list)
    right = {size: size for size in SIZES}
    async with staged([]) as stage:
        announce("Opening Calc")
        openpyxl.Workbook().save(stage.folder / "cells.xlsx")
        await stage.seat.require_programs([["soffice"]])
        await stage.seat.open(["soffice", "cells.xlsx"], stage.workshop.settings.execution.open_timeout)
        await _round(stage, ROUTES[0], _block(SIZES[0], 0))
        for repeat in range(1, repeats + 1):
            announce(f"Round {repeat} of {repeats}")
            for route, size in ((route, size) for route in ROUTES for size in SIZES):
                writing, reading, same = await _round(stage, route, _block(size, repeat))
                seconds["write", route, size].append(writing)
                seconds["read", route, size].append(reading)
                right[size] = min(right[size], same)
    for task, route in ((task, route) for task in ("write", "read") for route in ROUTES):
        timings = [Timing.of(task, f"{it:,}", route, seconds[task, route, it], right[it], it) for it in SIZES]
        report.timings += timings
        for small, large, most in zip(timings, timings[1:], MOST_RATIOS, strict=False):
            ratio, target = large.median_ms / small.median_ms, f"{large.scene} cells within {most}x of {small.scene}"
            report.judge(task, route, target, f"{ratio:.1f}x", ratio <= most and large.found == large.expected)
    report.seconds = round(time.monotonic() - started, 1)
    return report


def _block(size: int, seed: int) -> list[list[Any]]:
    """Half text and half numbers."""
    return [
        [f"text {seed}-{row}" if column % 2 else row + column / 4 + seed for column in range(COLUMNS)]
        for row in range(size // COLUMNS)
    ]


async def _round(stage: Stage, route: str, block: list[list[Any]]) -> tuple[float, float, int]:
    """The seconds to write a block into an empty sheet and to read it, and how many cells came back alike."""
    link = Link(stage.desktop, stage.workshop.settings.bridges, "libreoffice")
    await link.call("calc_clear_range", {"range": "A:J"})
    await stage.rest(0.3)
    start = time.perf_counter()
    if route == "action":
        await _act(stage, "calc_write_range", range="A1", values=block)
    else:
        await link.call("calc_write_range", {"range": "A1", "values": block})
    writing = time.perf_counter() - start
    await stage.rest(0.3)
    start = time.perf_counter()
    if route == "action":
        rows = (await _act(stage, "calc_read_range", keep_as="cells"))["cells"]
    else:
        rows = (await link.call("calc_read_range", {}))["listing"]["items"]
    reading = time.perf_counter() - start
    pairs = (pair for rows_alike in zip(block, rows, strict=False) for pair in zip(*rows_alike, strict=False))
    return writing, reading, sum(written == read for written, read in pairs)


async def _act(stage: Stage, method: str, **params: Any) -> dict[str, Any]:
    effect = (await stage.performer.perform(stage.workshop.actions.build(Call("bridge", params, [method])))).effect
    if effect.outcome != "confirmed":
        raise DesktopError(f"The benchmark's call of {method} did not work. {effect.detail}")
    return effect.outputs
