import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pilot.core.errors import PilotError, UsageError
from pilot.core.geometry import Box, Point
from pilot.core.settings import MemorySettings
from pilot.memory.narrative import remember
from pilot.memory.recollection import Memory
from pilot.playbooks.actions_of_steps import digest_of
from pilot.playbooks.library import Library
from pilot.recording.report import write_report
from pilot.storage import database
from pilot.storage.journal import Journal
from pilot.storage.runs import RunStore
from tests.support.events import record, whole_run


def execute(home, script):
    with closing(sqlite3.connect(home / "pilot.db")) as connection:
        connection.executescript(script)


@pytest.fixture
def format_1(tmp_path):
    execute(tmp_path, Path(__file__).with_name("format-1.sql").read_text())
    return tmp_path


def assert_refused_and_untouched(home, message):
    before = (home / "pilot.db").read_bytes()
    with pytest.raises(UsageError, match=message):
        RunStore(home)
    assert (home / "pilot.db").read_bytes() == before


def test_format_1_opens_whole(format_1):
    with RunStore(format_1) as store:
        events = store.events(store.resolve("last"))
        assert [event.kind for event in events] == [
            "run_started", "person_needed", "run_finished", "run_started", "noticed", "observed", "span_ended",
            "model_called", "span_ended", "decided", "action_started", "observed", "action_finished", "model_called",
            "decided", "action_finished", "verified", "run_finished",
        ]  # fmt: skip
        button, target = events[5].snapshot.focused, events[12].targets[0]
        assert (button.role, button.name, button.box) == ("button", "Save the note", Box(40, 30, 80, 20))
        assert (target.box, target.offset, events[12].before, events[12].after) == (button.box, Point(2, 3), "o1", "o2")
        result = store.result("f1")
        assert (result.status, result.steps, result.cost_usd) == ("succeeded", 2, 0.02)
        assert "Save the note" in write_report(store, "f1").read_text()
        record(store, whole_run())
        store.delete("f1")
        assert [result.run_id for result in store.list()] == ["abc123"]


def test_format_2_opens_whole(tmp_path):
    execute(tmp_path, Path(__file__).with_name("format-2.sql").read_text())
    with RunStore(tmp_path) as store, Library(tmp_path) as library:
        (batch,) = store.list()
        assert (batch.status, [it.status for it in batch.rows]) == ("succeeded", ["succeeded", "succeeded"])
        assert sum(len(store.events(it.run_id)) for it in (batch, *batch.rows)) == 66
        assert library.learned_for("Pay {amount} to {payee}") == [batch.playbook]
        steps = library.open("pay").playbook.all_steps()
        assert library.approved("pay") == {digest_of(it) for it in steps} != set()

        remember(tmp_path, batch)
        with Memory(tmp_path, MemorySettings(embeddings=False)) as memory:
            assert [it.run_id for it in memory.search("paying a payee")] == [batch.run_id]
            assert [it.name for it in memory.steps("last")][:3] == ["Payee", "Amount", "Save"]
            memory.forget("last")
        assert [it.name for it in library.latest()] == ["pay"]
    with Journal(tmp_path, "a525e536125ec47d748daacbbfb02d35") as journal:
        entry = journal.read(["all:994e4224a594db52b8be3a4d06144e45:1"])
        assert (entry.batch_id, entry.status, entry.commits, entry.saved) == (batch.run_id, "succeeded", 1, True)
        assert entry.reason == ""


def test_a_migration_runs_once_and_one_that_fails_changes_nothing(format_1, monkeypatch):
    released, addition = database._MIGRATIONS, "CREATE TABLE added (x)"
    monkeypatch.setattr(database, "FORMAT", len(released) + 1)
    monkeypatch.setattr(database, "_MIGRATIONS", (*released, (addition, "NOT SQL")))
    with pytest.raises(UsageError):
        RunStore(format_1)
    monkeypatch.setattr(database, "_MIGRATIONS", (*released, (addition,)))
    for _ in range(2):
        with RunStore(format_1) as store:
            assert store.result("f1").status == "succeeded"
    execute(format_1, "SELECT x FROM added")


def test_a_newer_format_is_refused(format_1):
    execute(format_1, f"PRAGMA user_version = {database.FORMAT + 1}")
    assert_refused_and_untouched(format_1, "newer Pilot.*Upgrade")


def test_a_file_that_is_not_a_database_is_refused(tmp_path):
    (tmp_path / "pilot.db").write_text("some notes\n" * 100)
    assert_refused_and_untouched(tmp_path, "damaged: move it aside")


def test_a_truncated_database_is_refused(format_1):
    path = format_1 / "pilot.db"
    path.write_bytes(path.read_bytes()[:5000])
    assert_refused_and_untouched(format_1, "damaged: move it aside")


def test_another_programs_database_is_refused(tmp_path):
    execute(tmp_path, "CREATE TABLE flights (number)")
    assert_refused_and_untouched(tmp_path, "another program's database")


def test_a_damaged_event_is_explained_and_hides_no_other_run(format_1):
    execute(format_1, "UPDATE events SET body = '{' WHERE kind = 'run_finished'")
    with RunStore(format_1) as store:
        with pytest.raises(PilotError, match="pilot runs delete f1"):
            store.events("f1")
        record(store, whole_run())
        assert {it.run_id: it.status for it in store.list()} == {"abc123": "succeeded", "f1": "error"}
        store.delete("f1")
        assert len(store.list()) == 1
