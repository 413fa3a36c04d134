"""A batch in the terminal: a bar, and a line for each row that needs one."""

from __future__ import annotations

import time
from collections import Counter

from rich.console import RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from pilot.core.events import RowFinished
from pilot.recording.wording import duration

_WIDTH = 30


class RowBar:
    def __init__(self, total: int):
        self._total = total
        self._statuses: Counter[str] = Counter()
        self._paced_from: tuple[float, int] | None = None

    def note(self, event: RowFinished) -> None:
        self._statuses[event.row.status] += 1
        # A row that the model worked, or one that was skipped, says nothing of the pace of the rest.
        if self._paced_from is None or event.run is None or event.run.model_calls:
            self._paced_from = time.monotonic(), self._statuses.total()

    def __rich__(self) -> RenderableType:
        done = self._statuses.total()
        facts = [f"{done}/{self._total} rows"]
        facts += [f"{count} {status}" for status, count in self._statuses.items() if status != "succeeded"]
        if self._paced_from and done > self._paced_from[1]:
            pace = (time.monotonic() - self._paced_from[0]) / (done - self._paced_from[1])
            facts.append(f"about {duration(pace * (self._total - done))} left")
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(self._total, done, width=_WIDTH), Text(", ".join(facts), no_wrap=True))
        return line
