"""A JSON list of objects, as `--out` writes it."""

from __future__ import annotations

import json
from decimal import Decimal

from pilot.core.errors import UsageError
from pilot.playbooks.sheets.grid import Grid, Line, check_size, tidy


def read_records(name: str, text: str) -> Grid:
    try:
        records = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON ({error}). Correct it, or use a CSV file.") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise UsageError(f'{name} must hold a list with an object for each row, such as [{{"name": "Ann"}}].')
    columns = list(dict.fromkeys(key for record in records for key in record))
    check_size(name, len(records), len(records) * len(columns))
    grid = Grid(name)
    grid.add(Line(0, [tidy(column) for column in columns]))
    for number, record in enumerate(records, 1):
        grid.add(Line(number, [tidy(as_text(record.get(column))) for column in columns]))
    return grid


def as_text(value: object) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, str | Decimal) else json.dumps(value, ensure_ascii=False, default=float)
