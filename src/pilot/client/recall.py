"""What memory gives a run, and what it keeps of one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pilot.core.result import RunResult
from pilot.perception.observation import Observation

if TYPE_CHECKING:
    from pilot.client.run import Run


async def blueprint(run: Run) -> str:
    """For the opening of the conversation."""
    return ""


async def warnings(run: Run, observation: Observation) -> list[str]:
    """What the model should know on this screen. It is told each text once in a conversation."""
    return []


async def memorise(run: Run, result: RunResult) -> None:
    """Called each time that a run or a row ends, after its last event."""
