"""What the journal knows a row by."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from pilot.core.errors import UsageError
from pilot.perception.wording import quoted
from pilot.playbooks.patterns import tidy
from pilot.playbooks.sheets import Row, Sheet, column_key

_OUTCOME_COLUMNS = frozenset({"status", "reason", "run_id", "pilot_status", "pilot_reason", "pilot_run_id"})


@dataclass(frozen=True, slots=True)
class RowKeys:
    content: str
    """Of all its values. Equal rows are told apart by their order."""
    used: str
    """The same, of only those that the job uses."""
    key: str | None

    @property
    def own(self) -> list[str]:
        """An entry under one of these is this row's, even if `--key` has been added or dropped since."""
        return [self.key, self.content] if self.key else [self.content]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def outcome_columns(sheet: Sheet) -> set[str]:
    """Those that `--out` has added, from the status on. A sheet that comes back with them holds the same rows."""
    starts = [index for index, it in enumerate(sheet.columns[2:]) if it in ("run_id", "pilot_run_id")]
    is_out = starts and _OUTCOME_COLUMNS.issuperset(sheet.columns[starts[-1] : starts[-1] + 3])
    return set(sheet.columns[starts[-1] :]) if is_out else set()


def keys_of(sheet: Sheet, key: str | None, used: Collection[str]) -> list[RowKeys]:
    contents = _numbered(sheet, "all", set(sheet.columns) - outcome_columns(sheet))
    keys = _checked_keys(sheet, key) if key else [None] * len(sheet.rows)
    return [RowKeys(*it) for it in zip(contents, _numbered(sheet, "used", used), keys, strict=True)]


def _numbered(sheet: Sheet, kind: str, columns: Collection[str]) -> list[str]:
    def of(row: Row) -> str:
        return digest(sorted((column_key(it), tidy(row.values[it])) for it in columns if row.values[it].strip()))

    seen, keys = Counter[str](), []
    for content in map(of, sheet.rows):
        seen[content] += 1
        keys.append(f"{kind}:{content}:{seen[content]}")
    return keys


def _checked_keys(sheet: Sheet, column: str) -> list[str]:
    lines: dict[str, int] = {}
    for row in sheet.rows:
        if not (key := tidy(row.values[column])):
            raise UsageError(f"Line {row.line} of {sheet.path} has no {column}, which is the key.")
        if lines.setdefault(key, row.line) != row.line:
            raise UsageError(f"Lines {lines[key]} and {row.line} of {sheet.path} have the same key, {quoted(key, 80)}.")
    return [f"key:{digest(it)}" for it in lines]
