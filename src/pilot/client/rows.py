"""Read a sheet for a job, and find all that is wrong with it before anything runs."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from pilot.actions.values import names_in
from pilot.client.ledger import keys_of, outcome_columns
from pilot.client.options import RowOptions, RunOptions
from pilot.core.errors import UsageError
from pilot.perception.wording import quoted
from pilot.playbooks.library import Book
from pilot.playbooks.model import Do, Playbook, flattened, texts_in
from pilot.playbooks.patterns import tidy
from pilot.playbooks.sheets import Row, Sheet, column_key, read_sheet

# Braces in a task or a check also hold code, as in `awk '{print $1}'`.
_COLUMN_NAME = re.compile(r"[^\W\d][\w .#/%()-]*")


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
        self.keys = keys_of(self.sheet, self.options.key and _column(self.sheet, self.options.key))

    @property
    def model_can_do_rows(self) -> bool:
        """A playbook's task is all that a model would be told."""
        return self.book is None or set(self.book.playbook.inputs) <= set(names_in(self.book.playbook.task))

    def values_of(self, row: Row) -> dict[str, str]:
        return self.given | {name: row.values[column] for name, column in self.columns.items()}

    def objection_to(self, row: Row) -> str | None:
        for column, value in self.unbound.items():
            if tidy(row.values[column]) != tidy(value):
                return (
                    f"Its {column} is {quoted(row.values[column], 80)} and not {quoted(value, 80)}, but no step "
                    f"follows that column. If it has no bearing on the job, give --ignore {quoted(column)}."
                )
        return None


def plan_for_task(task: str, options: RunOptions) -> RowPlan:
    rows = options.rows
    assert rows is not None
    wanted = [it for it in names_in(task) if _COLUMN_NAME.fullmatch(it)]
    in_check = _names_in_check(options.check)
    sheet = _read(rows, wanted, in_check)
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
    for name in options.values:
        if _has(sheet, name):
            raise UsageError(f"{name} is both set and a column of {sheet.path}. Give it in one way.")
    columns = {name: _column(sheet, name) for name in (*open_to_rows, *in_check) if _has(sheet, name)}
    spoken_for = {
        *map(column_key, (*playbook.inputs, *playbook.ignores, *rows.ignore, rows.key or "", *outcome_columns(sheet)))
    }
    unbound = {it: _made_with(playbook, sheet, it, columns) for it in sheet.columns if column_key(it) not in spoken_for}
    # The playbook that Pilot made of a task is still that task.
    job = f"task {playbook.task}" if playbook.name.startswith("auto-") else f"playbook {playbook.name}"
    job += json.dumps(options.values, sort_keys=True) if options.values else ""
    return RowPlan(sheet, rows, job, columns, standing | options.values, book, unbound)


def _read(rows: RowOptions, required: list[str], optional: list[str]) -> Sheet:
    required = list({column_key(it): it for it in [*rows.ignore, *filter(None, [rows.key]), *required]}.values())
    optional = [it for it in optional if column_key(it) not in map(column_key, required)]
    return read_sheet(Path(rows.file), required, optional)


def _names_in_check(check: str | None) -> list[str]:
    return [it for it in names_in(re.sub(r"\$\{\w+\}", "", check or "")) if _COLUMN_NAME.fullmatch(it)]


def _made_with(playbook: Playbook, sheet: Sheet, column: str, columns: dict[str, str]) -> str:
    """The value that a step holds as plain text, or else that of the example's row, or else the first row's."""
    steps = [it for it in flattened(playbook.steps) if isinstance(it, Do)]
    typed, aimed = "\n".join(it.do for it in steps), set(texts_in([it.target for it in steps]))
    frozen = (
        it for row in sheet.rows if (it := row.values[column]).strip() and (f'text="{it}"' in typed or it in aimed)
    )
    examples = {columns[name]: it.example for name, it in playbook.parameters.items() if name in columns}
    same = (row.values[column] for row in sheet.rows if all(row.values[key] == it for key, it in examples.items()))
    return next(frozen, None) or next(same, sheet.rows[0].values[column])


def _has(sheet: Sheet, name: str) -> bool:
    return column_key(name) in map(column_key, sheet.columns)


def _column(sheet: Sheet, name: str) -> str:
    return next(it for it in sheet.columns if column_key(it) == column_key(name))
