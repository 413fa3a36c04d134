"""Read a sheet for a job, and find all that is wrong with it before anything runs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pilot.actions.text_form import parse_call
from pilot.actions.values import names_in
from pilot.client.options import RowOptions, RunOptions
from pilot.client.row_keys import keys_of, outcome_columns
from pilot.core.errors import UsageError, suggestion
from pilot.perception.wording import quoted
from pilot.playbooks.library import Book
from pilot.playbooks.model import Do, Playbook, flattened, texts_in
from pilot.playbooks.patterns import tidy
from pilot.playbooks.sheets import Row, Sheet, column_key, read_sheet

# Braces in a task or a check also hold code, as in `awk '{print $1}'`.
_COLUMN_NAME = re.compile(r"[^\W\d][\w .#/%()-]*")
_NEARLY = 0.8
_YES, _NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "", "0"}


@dataclass
class RowPlan:
    sheet: Sheet
    options: RowOptions
    job: str
    """What the journal knows the job by."""
    columns: dict[str, str]
    """The column that gives each name its value."""
    given: dict[str, str]
    """Values that are the same for every row."""
    book: Book | None = None
    unbound: dict[str, str] = field(default_factory=dict)
    """Columns that the playbook knows nothing of, each with the value that it is taken to have been made with."""
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = keys_of(
            self.sheet,
            self.options.key and _column(self.sheet, self.options.key),
            {*self.columns.values(), *self.unbound},
        )

    @property
    def model_can_do_rows(self) -> bool:
        """A playbook's task is all that a model would be told."""
        if self.book is None:
            return True
        playbook = self.book.playbook
        return bool(playbook.task) and playbook.frozen_values().keys() | playbook.followed() <= {
            *names_in(playbook.task)
        }

    def values_of(self, row: Row) -> dict[str, str]:
        return self.given | {name: row.values[column] for name, column in self.columns.items()}

    def objection_to(self, row: Row) -> str | None:
        for column, value in self.unbound.items():
            if tidy(row.values[column]).casefold() != tidy(value).casefold():
                return (
                    f"Its {column} is {quoted(row.values[column], 80)} and not {quoted(value, 80)}, but no step "
                    f"follows that column. If it has no bearing on the job, give --ignore {quoted(column)}."
                )
        return None


def plan_for_task(task: str, options: RunOptions) -> RowPlan:
    rows = options.rows
    assert rows is not None
    in_check = _names_in_check(options.check)
    sheet = _read(rows, [it for it in names_in(task) if _COLUMN_NAME.fullmatch(it)], [*names_in(task), *in_check])
    _refuse_slips([it for it in in_check if it not in task], sheet)
    wanted = [it for it in names_in(task) if _has(sheet, it)]
    left_out = outcome_columns(sheet) | {_column(sheet, it) for it in rows.ignore}
    # A task that names no column is about all of them.
    names = wanted or [it for it in sheet.columns if it not in left_out]
    columns = {name: _column(sheet, name) for name in names}
    given = {name: _column(sheet, name) for name in in_check if _has(sheet, name)}
    unused = [it for it in sheet.columns if it not in {*columns.values(), *given.values(), *left_out}]
    unused = [it for it in unused if not rows.key or column_key(it) != column_key(rows.key)]
    rows.ignore = [*dict.fromkeys([*rows.ignore, *unused])]
    notices = [f"The task does not name these columns, so they are not entered: {', '.join(unused)}."] if unused else []
    return RowPlan(sheet, rows, f"task {task}", given | columns, {}, notices=notices)


def plan_for_playbook(book: Book, options: RunOptions) -> RowPlan:
    rows, playbook = options.rows, book.playbook
    assert rows is not None
    standing = playbook.standing_values()
    open_to_rows = [it for it in playbook.inputs if it not in options.values]
    in_check = _names_in_check(options.check)
    sheet = _read(rows, [it for it in open_to_rows if it not in standing], [*playbook.inputs, *in_check])
    _refuse_slips([it for it in in_check if it not in (*playbook.inputs, *playbook.outputs)], sheet)
    for name in options.values:
        if _has(sheet, name):
            raise UsageError(f"{name} is both set and a column of {sheet.path}. Give it in one way.")
    columns = {name: _column(sheet, name) for name in (*open_to_rows, *in_check) if _has(sheet, name)}
    unused = unused_columns(sheet, playbook, [*in_check, *rows.ignore, rows.key or ""])
    unbound = {it: _made_with(playbook, sheet, it, columns) for it in unused}
    # The playbook that Pilot made of a task is still that task.
    job = f"task {playbook.task}" if playbook.name.startswith("auto-") else f"playbook {playbook.name}"
    job += json.dumps(options.values, sort_keys=True) if options.values else ""
    return RowPlan(sheet, rows, job, columns, standing | options.values, book, unbound)


def unused_columns(sheet: Sheet, playbook: Playbook, also_used: Iterable[str]) -> list[str]:
    spoken_for = {*map(column_key, (*playbook.inputs, *playbook.ignores, *outcome_columns(sheet), *also_used))}
    return [it for it in sheet.columns if column_key(it) not in spoken_for]


def _read(rows: RowOptions, required: list[str], optional: list[str]) -> Sheet:
    required = list({column_key(it): it for it in [*rows.ignore, *filter(None, [rows.key]), *required]}.values())
    optional = [it for it in optional if column_key(it) not in map(column_key, required)]
    return read_sheet(Path(rows.file), required, optional)


def _names_in_check(check: str | None) -> list[str]:
    return names_in(re.sub(r"\$\{\w+\}", "", check or ""))


def _refuse_slips(names: list[str], sheet: Sheet) -> None:
    """Braces in a check may hold code or an output, but what is nearly a column's name is a slip."""
    for name in names:
        if not _has(sheet, name) and (hint := suggestion(name.casefold(), map(str.casefold, sheet.columns), _NEARLY)):
            raise UsageError(f"The check names {{{name}}}, which is not a column of {sheet.path}.{hint}")


def _made_with(playbook: Playbook, sheet: Sheet, column: str, columns: dict[str, str]) -> str:
    """The value of a column for which the steps are right, going by whatever tells it."""
    values = list(dict.fromkeys(row.values[column] for row in sheet.rows))
    steps = [it for it in flattened(playbook.steps) if isinstance(it, Do)]
    words = set(column_key(column).replace("_", " ").split())
    alike = [it for it in steps if it.target and words & set(re.findall(r"\w+", it.target.name.casefold()))]
    if typed := [text for it in alike if (text := _typed_by(it)) and not names_in(text)]:
        return typed[0]
    examples = {columns[name]: it.example for name, it in playbook.parameters.items() if name in columns and it.example}
    same = [row.values[column] for row in sheet.rows if examples and examples.items() <= row.values.items()]
    held = {text.casefold() for it in steps for text in (_typed_by(it), *texts_in(it.target))}
    found = same or [it for it in values if it.strip() and it.casefold() in held]
    if {it.casefold() for it in values} <= _YES | _NO:
        ticks = any(it.then.state == "checked" for it in alike)
        found = found or [next((it for it in values if (it.casefold() in _YES) == ticks), "yes" if ticks else "no")]
    if found or len(values) == 1:
        return (found or values)[0]
    raise UsageError(
        f"The rows of {sheet.path} differ in {column}, but no step of {playbook.name} follows that column. "
        f"If it has no bearing on the job, give --ignore {quoted(column)}."
    )


def _typed_by(step: Do) -> str:
    call = parse_call(step.do)
    return str(call.named.get("text", next(iter(call.positional), ""))) if call.name == "type" else ""


def _has(sheet: Sheet, name: str) -> bool:
    return column_key(name) in map(column_key, sheet.columns)


def _column(sheet: Sheet, name: str) -> str:
    return next(it for it in sheet.columns if column_key(it) == column_key(name))
