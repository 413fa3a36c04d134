"""The files of `--rows`, `--out` and `--junit`."""

from pilot.playbooks.sheets.destination import check_destination
from pilot.playbooks.sheets.junit import write_junit
from pilot.playbooks.sheets.outcomes import write_outcomes
from pilot.playbooks.sheets.reading import read_sheet
from pilot.playbooks.sheets.sheet import Row, Sheet, column_key

__all__ = ["Row", "Sheet", "check_destination", "column_key", "read_sheet", "write_junit", "write_outcomes"]
