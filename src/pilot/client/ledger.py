"""Keep a row's entry in the journal as it runs, and decide from an earlier entry whether the row may run."""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable

from pilot.core.errors import UsageError
from pilot.core.events import ActionFinished, ActionStarted, Event, RunFinished, Saved
from pilot.core.result import Status
from pilot.perception.wording import quoted
from pilot.playbooks.patterns import tidy
from pilot.playbooks.sheets import Row, Sheet, column_key
from pilot.storage.journal import Entry, Journal
from pilot.verification.check import CommandCheck

# The columns that `--out` adds. A sheet that comes back with them holds the same rows.
OUTCOME_COLUMNS = frozenset({"status", "reason", "run_id", "pilot_status", "pilot_reason", "pilot_run_id"})
_LOOK_FIRST = "Look in the application, and use --again on this row alone if it is missing."


def outcome_columns(sheet: Sheet) -> set[str]:
    """Those from the status on, in a sheet that `--out` wrote."""
    starts = [index for index, it in enumerate(sheet.columns[2:]) if it in ("run_id", "pilot_run_id")]
    is_out = starts and OUTCOME_COLUMNS.issuperset(sheet.columns[starts[-1] : starts[-1] + 3])
    return set(sheet.columns[starts[-1] :]) if is_out else set()


def content_of(row: Row, left_out: set[str]) -> str:
    cells = sorted(
        (column_key(name), tidy(it)) for name, it in row.values.items() if it.strip() and name not in left_out
    )
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:32]


def keys_of(sheet: Sheet, column: str | None) -> list[str]:
    """What identifies each row. Rows that are alike are told apart by their order."""
    if column is None:
        seen, left_out = Counter[str](), outcome_columns(sheet)
        keys = []
        for row in sheet.rows:
            seen[content := content_of(row, left_out)] += 1
            keys.append(f"{content}:{seen[content]}")
        return keys
    lines: dict[str, int] = {}
    for row in sheet.rows:
        if not (key := tidy(row.values[column])):
            raise UsageError(f"Line {row.line} of {sheet.path} has no {column}, which is the key.")
        if lines.setdefault(key, row.line) != row.line:
            raise UsageError(f"Lines {lines[key]} and {row.line} of {sheet.path} have the same key, {quoted(key, 80)}.")
    return [f"key:{hashlib.sha256(it.encode()).hexdigest()[:32]}" for it in lines]


class Ledger:
    """A subscriber. A commit is on disk before its input is sent."""

    def __init__(self, journal: Journal, key: str, entry: Entry):
        self.entry = entry
        self.last_commit: int | None = None
        """The index of the playbook's last step that writes."""
        self.before_commit: Callable[[], None] = lambda: None
        self._journal = journal
        self._key = key
        self._is_sending = False

    def __call__(self, event: Event) -> None:
        entry = self.entry
        match event:
            case ActionStarted(commit=True):
                self.before_commit()
                entry.commits, entry.at, self._is_sending = entry.commits + 1, event.at, True
            case ActionFinished(commit=True) if self._is_sending:
                self._is_sending = False
                if event.outcome != "refused":
                    return
                entry.commits -= 1
            case Saved() if self.last_commit is not None and event.next_step > self.last_commit:
                entry.saved = True
            case RunFinished(result=result):
                entry.status, entry.reason, entry.outputs = result.status, result.reason, result.outputs
            case _:
                return
        self.write()

    def write(self) -> None:
        self._journal.write(self._key, self.entry)


async def standing_of(
    entry: Entry, batch_id: str, content: str, check: CommandCheck | None, patience: float
) -> tuple[Status, str] | None:
    """How a row stands after an earlier run. None if nothing was written, so that it may run."""
    if entry.status in ("succeeded", "unverified"):
        changed = " Its values have changed since: use --again to enter them." if entry.content != content else ""
        return entry.status, f"It was finished in an earlier run.{changed}"
    was_cut_off = entry.status in (None, "stopped", "error", "out_of_budget")
    if entry.status == "failed" and entry.batch_id == batch_id:
        return entry.status, entry.reason
    if not entry.commits or (entry.rejected and entry.content != content):
        return None
    verdict = await check.verdict() if check and entry.presence_shows and entry.content == content else None
    # The application may still be at work on it.
    while check and verdict and verdict.passed is False and was_cut_off and time.time() < entry.at + patience:
        await asyncio.sleep(min(1, patience))
        verdict = await check.verdict()
    if verdict and verdict.passed and not entry.rejected:
        return "succeeded", f"An earlier run sent it. {verdict.reason}"
    if (
        verdict
        and verdict.passed is False
        and entry.absence_shows
        and not entry.saved
        and (was_cut_off or entry.rejected)
    ):
        return None
    if entry.status and not was_cut_off:
        return entry.status, f"It was not sent again. {entry.reason}"
    if entry.saved and not (verdict and verdict.passed is False):
        return "unverified", "The application showed that it was saved, and then the run was cut off."
    return "halted", f"It is in doubt: an earlier run was cut off after it had begun to write. {_LOOK_FIRST}"
