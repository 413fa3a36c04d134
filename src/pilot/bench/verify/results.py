"""How the verifiers are judged. `--json` prints a `VerifyReport`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from pilot.bench.results import SuiteReport
from pilot.core.errors import UsageError

GATE = "gate"


class Said(BaseModel):
    passed: bool | None
    reason: str
    model_calls: int


class Trial(BaseModel):
    state: str
    done: bool
    said: dict[str, Said]
    """By channel, and for the gate."""


class Score(BaseModel):
    channel: str
    right: int
    false_accepts: int
    false_rejects: int
    unsure_of_done: int
    unsure_of_undone: int
    model_calls: float
    """For a state, on average."""

    @classmethod
    def of(cls, channel: str, trials: Sequence[Trial]) -> Score:
        pairs = [(it.done, it.said[channel].passed) for it in trials]
        return cls(
            channel=channel,
            right=pairs.count((True, True)) + pairs.count((False, False)),
            false_accepts=pairs.count((False, True)),
            false_rejects=pairs.count((True, False)),
            unsure_of_done=pairs.count((True, None)),
            unsure_of_undone=pairs.count((False, None)),
            model_calls=round(sum(it.said[channel].model_calls for it in trials) / len(trials), 1),
        )


class VerifyReport(SuiteReport):
    trials: list[Trial] = Field(default=[])
    scores: list[Score] = Field(default=[])
    unstaged: dict[str, str] = Field(default={})
    """Each state that could not be brought about, and why."""


def trials_in(path: Path | None) -> list[Trial]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path and path.exists() else []
        return [*{it.state: it for it in map(Trial.model_validate_json, filter(str.strip, lines))}.values()]
    except (ValidationError, UnicodeError):
        raise UsageError(f"{path} does not hold results of `pilot bench verify`. Name a new file.") from None
