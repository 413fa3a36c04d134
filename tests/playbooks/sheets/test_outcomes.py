import csv
import json
import os
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pilot.core.errors import UsageError
from pilot.core.result import RowResult, Status
from pilot.playbooks.sheets import Row, Sheet, check_destination, read_sheet, write_junit, write_outcomes

RISKY = ["=1+1", "+49 30", "-A1", "@SUM(A1)", "007", "4006381333931", "1E5", "#N/A", "'=x"]
AWKWARD = [*RISKY, '="a"', "-5", "a\x1bb", "_x001B_", "_x005F_x0041_", "a\nb", "<&>", "4.00638E+12", "'tis", ""]


def sheet_of(*values, column="code"):
    rows = (Row(number, number + 1, {column: value}) for number, value in enumerate(values, 1))
    return Sheet(Path("rows.csv"), (column,), tuple(rows))


def test_every_row_is_listed_with_its_outcome_and_outputs(tmp_path):
    results = [
        RowResult(row=3, status="failed", reason="No such part.", run_id="c", outputs={"lines": [1, "é"]}),
        RowResult(row=1, status="succeeded", run_id="a", outputs={"total": 12.5}),
    ]
    write_outcomes(path := tmp_path / "out.json", sheet_of("x", "y", "z"), results)
    assert json.loads(path.read_text()) == [
        {"code": "x", "status": "succeeded", "reason": "", "run_id": "a", "lines": None, "total": 12.5},
        {"code": "y", "status": "not_run", "reason": "", "run_id": None, "lines": None, "total": None},
        {"code": "z", "status": "failed", "reason": "No such part.", "run_id": "c", "lines": [1, "é"], "total": None},
    ]


@pytest.mark.parametrize("suffix", [".csv", ".XLSX", ".json"])
def test_clashing_names_are_told_apart_and_broken_text_is_survived(tmp_path, suffix):
    result = RowResult(row=1, status="failed", outputs={"status": "\0\ud800", "Reason": "x" * 40_000})
    write_outcomes(path := tmp_path / f"out{suffix}", sheet_of("open", column="Status"), [result])
    values = read_sheet(path).rows[0].values
    assert list(values) == ["Status", "pilot_status", "reason", "run_id", "output_status", "output_Reason"]
    assert (values["Status"], values["pilot_status"]) == ("open", "failed")
    assert values["output_Reason"].endswith("x" if suffix == ".json" else "holds all of it)")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
@settings(max_examples=12)
@example(values=AWKWARD)
@given(values=st.lists(st.text("'=\"+-0x_,;\t\n\x1b\uffff😀 ", max_size=8).map(str.strip), min_size=1, max_size=20))
def test_outcomes_are_read_back_with_the_same_values(tmp_path_factory, suffix, values):
    path = tmp_path_factory.getbasetemp() / f"again{suffix}"
    write_outcomes(path, sheet_of(*values, column="=code"), [])
    assert [row.values["=code"] for row in read_sheet(path, ["=code"]).rows] == values


def test_a_csv_holds_nothing_that_a_spreadsheet_would_run_or_shorten(tmp_path):
    write_outcomes(path := tmp_path / "out.csv", sheet_of(*RISKY, "-5.25", "12", "0.5", "Ann"), [])
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [row["code"] for row in csv.DictReader(file)]
    assert cells == [*(f"'{value}" for value in RISKY), "-5.25", "12", "0.5", "Ann"]


def test_every_cell_of_a_workbook_is_text(tmp_path):
    write_outcomes(path := tmp_path / "out.xlsx", sheet_of(*RISKY), [])
    cells = openpyxl.load_workbook(path).active["A"][1:]
    assert [(it.value, it.data_type, it.number_format) for it in cells] == [(it, "s", "@") for it in RISKY]


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="No space left"):
        write_outcomes(path, sheet_of("a"), [])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_a_link_and_the_permissions_behind_it_are_kept(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "out.csv").symlink_to(real)
    write_outcomes(link, sheet_of("a"), [])
    assert (link.is_symlink(), real.stat().st_mode & 0o777, len(read_sheet(real).rows)) == (True, 0o600, 1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.txt", "End its name with .csv or .xlsx or .json"),
        ("absent/out.csv", "No such file"),
        ("folder.csv", "is not a file"),
        ("rows.csv", "is the file of rows"),
        ("link.csv", "is the file of rows"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(tmp_path, name, message):
    (source := tmp_path / "rows.csv").touch()
    (tmp_path / "link.csv").symlink_to(source)
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UsageError, match=message):
        check_destination(tmp_path / name, source)


def test_checking_a_good_destination_leaves_nothing(tmp_path):
    check_destination(tmp_path / "out.xlsx", None)
    check_destination(tmp_path / "junit.xml", None, suffixes=None)
    assert list(tmp_path.iterdir()) == []


def test_only_a_row_that_succeeded_passes_in_junit(tmp_path):
    statuses = get_args(Status)
    results = [RowResult(row=row, status=it, reason="<&\x1b", seconds=0.5) for row, it in enumerate(statuses, 1)]
    write_junit(path := tmp_path / "junit.xml", 'Say "\0"', results)
    suite = ElementTree.parse(path).find("testsuite")
    verdicts = dict(zip(statuses, ([it.tag for it in case] for case in suite), strict=True))
    assert verdicts.pop("succeeded") == []
    assert all(it in (["failure"], ["error"]) for it in verdicts.values())
    assert suite.find("*/failure[@type='unverified']").get("message") == "unverified: <&\ufffd"
    assert [suite.get(it) for it in ("tests", "failures", "errors", "time")] == ["10", "6", "3", "5.000"]
