"""A claim of success, and what a channel makes of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from pilot.perception.observation import Observation


@dataclass(frozen=True)
class Claim:
    task: str
    summary: str
    history: str
    last: Observation


@dataclass(frozen=True)
class Verdict:
    passed: bool | None
    """None when it cannot be told, which is never a success."""
    reason: str


class Channel(Protocol):
    name: str

    async def judge(self, claim: Claim) -> Verdict: ...
