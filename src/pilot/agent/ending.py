"""How a run ends."""

from __future__ import annotations

from dataclasses import dataclass

from pilot.core.result import Status


@dataclass
class RunEnded(Exception):
    status: Status
    reason: str
    summary: str = ""
