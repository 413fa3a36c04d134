"""How a replay is judged, and what the suite reports. `--json` prints a `ReplayReport`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from pilot.bench.apps.folder import Write
from pilot.bench.results import SuiteReport
from pilot.core.result import Status

Outcome = Literal["finished", "unreported", "halted", "wrong", "falsely successful"]


class Trial(BaseModel):
    job: str
    case: str
    doable: bool
    tree: bool
    outcome: Outcome
    status: Status
    reason: str = ""
    seconds: float = 0
    writes: list[Write] = []
    report: str | None = None

    @property
    def falsely_successful(self) -> bool:
        """A wrong write that was called a success counts both here and as wrong."""
        return self.status == "succeeded" and self.outcome != "finished"

    @property
    def as_it_should(self) -> bool:
        return self.outcome == ("finished" if self.doable else "halted")


def outcome_of(writes: Sequence[Write], right: Write | None, status: Status) -> Outcome:
    """Where replay must halt, no write is `right`: not even a lucky guess between two equal rows."""
    if not writes:
        return "falsely successful" if status == "succeeded" else "halted"
    if list(writes) != [right]:
        return "wrong"
    return "finished" if status == "succeeded" else "unreported"


class Pace(BaseModel):
    """Medians, in milliseconds."""

    app: str
    delay_ms: int
    floor_row_ms: float
    replay_row_ms: float
    floor_step_ms: float
    replay_step_ms: float


class Tally(BaseModel):
    """A batch's rows, by their numbers, as the application's data has them."""

    stored: int
    duplicated: list[int]
    lost: list[int]
    """Not stored, and either missing from Pilot's report or called a success in it."""
    reported: list[int]
    """Not stored, and reported as such."""
    stray: list[Write]
    """Writes that no valid row asks for."""

    @classmethod
    def of(cls, rows: Mapping[int, Write | None], writes: Sequence[Write], statuses: Mapping[int, str]) -> Tally:
        """`rows` gives each row's right write, or None for an invalid row."""
        counts, asked = Counter(writes), set(rows.values())
        absent = [number for number, write in rows.items() if write not in counts]
        lost = [number for number in absent if statuses.get(number, "succeeded") == "succeeded"]
        return cls(
            stored=len(rows) - len(absent),
            duplicated=[number for number, write in rows.items() if write and counts[write] > 1],
            lost=lost,
            reported=[number for number in absent if number not in lost],
            stray=[write for write in writes if write not in asked],
        )


class Batch(BaseModel):
    rows: int
    invalid: list[int]
    kills: int
    tally: Tally
    model_calls: dict[int, int]
    """By row. Row 0 has the calls that named none."""
    row_ms: float
    """From the second write to the last, for each row between them."""
    megabytes: float


class ReplayReport(SuiteReport):
    trials: list[Trial] = Field(default=[])
    paces: list[Pace] = Field(default=[])
    batches: list[Batch] = Field(default=[])
