"""The file of `--junit`: a test case for each row."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pilot.core.result import RowResult
from pilot.playbooks.sheets.destination import replace_file
from pilot.playbooks.sheets.xml_text import replace_forbidden

# Nothing is marked as skipped, because CI servers show a build with skipped tests as green.
_COULD_NOT_FINISH = ("error", "stopped", "running")


def write_junit(path: Path, name: str, results: Sequence[RowResult]) -> None:
    """Only a row that succeeded passes."""
    name = replace_forbidden(name)
    cases = [_case(name, result) for result in results]
    totals = {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals, skipped="0").extend(cases)
    ElementTree.indent(root)
    replace_file(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")


def _case(suite: str, result: RowResult) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname=suite, name=f"row {result.row}", time=f"{result.seconds:.3f}")
    if result.status != "succeeded":
        kind = "error" if result.status in _COULD_NOT_FINISH else "failure"
        message = replace_forbidden(f"{result.status}: {result.reason}" if result.reason else result.status)
        ElementTree.SubElement(case, kind, type=result.status, message=message).text = message
    details = result.model_dump(include={"line", "run_id", "skipped", "outputs"}, exclude_defaults=True)
    if details:
        ElementTree.SubElement(case, "system-out").text = replace_forbidden(json.dumps(details, ensure_ascii=False))
    return case
