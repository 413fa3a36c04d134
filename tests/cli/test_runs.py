import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pilot.cli.runs import app
from pilot.core.errors import UsageError
from pilot.core.events import ActionFinished
from pilot.core.result import RunResult
from pilot.storage.runs import RunStore
from tests.support.events import HOSTILE, record, whole_run


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("PILOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    with RunStore(tmp_path / "home") as store:
        record(store, whole_run("aaa111", HOSTILE, at=time.time() - 10 * 86400))
        record(store, whole_run("bbb222", at=time.time() - 100)[:-1])
        yield store


def runs(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_json(*arguments):
    return json.loads(runs(*arguments, "--json"), parse_constant=pytest.fail)


def test_list_has_a_line_for_each_run_newest_first(store):
    _, newer, older = runs("list").splitlines()
    assert newer.split()[:1] + newer.split()[3:] == ["bbb222", "stopped", "2", "$0.0200", "Save", "the", "note"]
    assert "[bold red]x[/nope]" in older
    assert older.isprintable()
    assert [it["run_id"] for it in as_json("list", "--limit", 1)] == ["bbb222"]


def test_an_empty_store_says_how_to_start(store):
    store.prune(keep=0)
    assert "pilot run" in runs("list")
    assert as_json("list") == []


def test_show_gives_the_result_and_on_request_the_events(store):
    assert RunResult(**as_json("show", "aaa")) == store.result("aaa111")
    assert [it["kind"] for it in as_json("show", "aaa", "--events")["events"]] == [it.kind for it in whole_run()]
    assert "pilot resume bbb222" in runs("show", "last")
    assert "Step 1" not in runs("show", "last")
    assert "Step 1  Save the note" in runs("show", "last", "--events")


def test_json_stays_json_when_an_output_is_not_a_finite_number(store):
    store.record(ActionFinished(run_id="bbb222", name="x", text="", outcome="confirmed", outputs={"n": float("inf")}))
    assert as_json("show", "bbb")["outputs"]["n"] is None


def test_report_writes_the_file_and_prints_its_path(store, tmp_path):
    assert runs("report", "last") == f"{store.report_path('bbb222')}\n"
    assert runs("show", "last").splitlines()[-1] == f"Report: {store.report_path('bbb222')}"
    written = as_json("report", "aaa", "--out", tmp_path / "out.html")
    assert written == {"run_id": "aaa111", "report": str(tmp_path / "out.html")}
    assert "aaa111" in Path(written["report"]).read_text()


def test_delete_takes_several_runs_and_repeats(store):
    assert as_json("delete", "last", "aaa", "bbb222") == {"deleted": ["bbb222", "aaa111"]}
    assert store.list() == []


def test_delete_removes_nothing_if_any_run_is_unknown_or_live(store):
    with pytest.raises(UsageError, match="no run 'zzz'"):
        runs("delete", "aaa", "zzz")
    with store.claim("bbb222"), pytest.raises(UsageError, match="still running"):
        runs("delete", "aaa", "bbb")
    assert len(store.list()) == 2


def test_prune_goes_by_age_or_by_number(store):
    assert as_json("prune", "--older-than", 9.5) == {"deleted": ["aaa111"]}
    assert runs("prune", "--keep", 1) == "Deleted 0 runs.\n"
    assert runs("prune", "--keep", 0) == "Deleted 1 run.\n"


@pytest.mark.parametrize("flags", [[], ["--older-than=-1"], ["--older-than=nan"], ["--older-than=1e99"]])
def test_prune_needs_a_sound_limit(store, flags):
    with pytest.raises(UsageError, match="--older-than"):
        runs("prune", *flags)
    assert len(store.list()) == 2


def test_importing_the_commands_loads_nothing_heavy():
    code = "import sys, pilot.cli.runs; print({'pydantic', 'jinja2', 'PIL', 'sqlite3'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
