"""What every suite reports, and the perception benchmark's `Report`, which `--json` prints."""

from __future__ import annotations

import os
import platform
import statistics
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

PILOT = "Pilot"
MACHINE = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"


class Timing(BaseModel):
    measure: str
    scene: str
    reader: str
    median_ms: float
    worst_ms: float
    samples: int
    found: int
    """Out of `expected`: words on screen, typed changes that were seen, or observations that were not stale."""
    expected: int

    @classmethod
    def of(cls, measure: str, scene: str, reader: str, seconds: Sequence[float], found: int, expected: int) -> Timing:
        median, worst = (round(1000 * it, 1) for it in (statistics.median(seconds), max(seconds)))
        return cls(
            measure=measure, scene=scene, reader=reader, median_ms=median, worst_ms=worst, samples=len(seconds),
            found=found, expected=expected,
        )  # fmt: skip


class Verdict(BaseModel):
    measure: str
    scene: str
    target: str
    figure: str
    met: bool | None
    """None if a peer that the target names was skipped."""


class Usage(BaseModel):
    step: int
    megabytes: float
    open_files: int


class SuiteReport(BaseModel):
    version: Literal[1] = 1
    machine: str = MACHINE
    seconds: float = 0
    verdicts: list[Verdict] = []

    def judge(self, measure: str, scene: str, target: str, figure: str, met: bool | None) -> None:
        self.verdicts.append(Verdict(measure=measure, scene=scene, target=target, figure=figure, met=met))


class Report(SuiteReport):
    timings: list[Timing] = []
    usage: list[Usage] = []
    stale: list[str] = []
    """Each stale observation's action, and how it differed."""
    skipped: dict[str, str] = {}
    """Each missing peer, and how to get it."""
