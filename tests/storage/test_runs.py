import shutil
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pilot.core.errors import PilotError, UsageError
from pilot.core.events import ActionFinished, Decided, Noticed, Observed
from pilot.recording.report import write_report
from pilot.storage.runs import RunStore, new_run_id
from tests.support.events import (
    HOSTILE,
    START,
    called,
    finished,
    observed,
    picture,
    record,
    stamped,
    started,
    whole_run,
)

ROOT = Path(__file__).parents[2]


@pytest.fixture
def store(tmp_path):
    with RunStore(tmp_path / "home") as store:
        yield store


def dumped(events):
    return [event.model_dump() for event in events]


def images(store):
    return {path.stem for path in (store.home / "images").rglob("*") if path.is_file()}


def python(code, *arguments):
    imports = "import sys, pathlib; from pilot.storage.runs import *; from tests.support.events import *\n"
    command = [sys.executable, "-c", imports + code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("text", ["Save the note", HOSTILE], ids=["ordinary", "hostile"])
def test_events_come_back_as_they_were_recorded(store, text):
    events = whole_run(text=text)
    record(store, events)
    assert dumped(store.events("abc123")) == dumped(events)
    assert store.result("abc123") == events[-1].result


# A high surrogate before a low one is not lone: the pair is read back as the character that it spells.
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("\x00\udc80\udfff")))
@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
def test_any_text_survives_in_elements_keys_and_values(store, text):
    action = ActionFinished(name="read", text=text, outcome="confirmed", outputs={text: [{text: text}]})
    events = stamped(new_run_id(), [[started(text), observed("o1", text=text), action]])
    assert dumped(store.events(record(store, events))) == dumped(events)


def test_screenshots_patches_and_evidence_are_each_stored_once(store):
    record(store, whole_run())
    pictures = [picture("white"), picture("green"), picture("grey", (8, 8)), picture("blue", (60, 40))]
    assert images(store) == {it.digest for it in pictures}
    assert [store.image(it.model_copy(update={"data": b""})) for it in pictures] == [it.data for it in pictures]


def test_an_image_that_was_left_short_is_written_again(store):
    record(store, whole_run("one"))
    next(store.home.rglob(f"{picture('white').digest}.png")).write_bytes(b"")
    record(store, whole_run("two"))
    assert store.image(picture("white")) == picture("white").data


def test_observations_or_their_elements_can_be_left_out(store):
    record(store, whole_run())
    assert not any(isinstance(event, Observed) for event in store.events("abc123", observations=False))
    light = [event.snapshot for event in store.events("abc123", elements=False) if isinstance(event, Observed)]
    assert [(it.elements, it.active_window.title) for it in light] == [((), "Save the note")] * 2


def test_large_snapshots_take_little_room(tmp_path):
    RunStore(tmp_path).close()
    empty = (tmp_path / "pilot.db").stat().st_size
    with RunStore(tmp_path) as store:
        record(store, stamped("big", [[observed(f"o{number}", elements=1500) for number in range(10)]]))
        assert len(store.events("big")[-1].snapshot.elements) == 1500
    assert (tmp_path / "pilot.db").stat().st_size - empty < 150_000


def test_nothing_is_open_to_other_users(store):
    with store.claim("abc123"):
        write_report(store, record(store, whole_run()))
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [store.home, *store.home.rglob("*")]}
    assert {"pilot.db", "pilot.db-wal", "abc123", "abc123.html"} <= modes.keys()
    assert {name: mode for name, mode in modes.items() if mode & 0o077} == {}


def test_a_store_can_be_used_from_another_thread(store):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(record, store, whole_run()).result()
    assert store.result("abc123").status == "succeeded"


def test_a_run_is_named_by_its_id_or_a_unique_prefix(store):
    for run_id in ["ab", "ab12", "ab34"]:
        record(store, whole_run(run_id))
    assert [store.resolve(reference) for reference in ["ab", "ab1", "ab34"]] == ["ab", "ab12", "ab34"]
    with pytest.raises(UsageError, match="3 runs start with 'a': ab, ab12, ab34"):
        store.resolve("a")


@pytest.mark.parametrize("reference", ["", "%", "_", "a_c", "*", "?", "[a]", "../abc123", "abc1234", "\udc80", "a\n"])
def test_a_reference_is_text_and_not_a_pattern(store, reference):
    record(store, whole_run())
    for method in [store.resolve, store.result, store.events, store.delete]:
        with pytest.raises(UsageError, match="There is no run"):
            method(reference)


def test_last_is_the_run_most_recently_started_or_resumed_that_has_no_parent(store):
    with pytest.raises(UsageError, match="no runs yet"):
        store.resolve("last")
    record(store, whole_run("old"))
    record(store, whole_run("new", at=START + 100))
    record(store, stamped("row", [[started(parent_id="new")]], at=START + 200))
    assert store.resolve("last") == "new"
    record(store, stamped("old", [[started(resumed=True)]], at=START + 300))
    assert store.resolve("last") == "old"
    assert [result.run_id for result in store.list(2)] == ["old", "new"]


def test_a_killed_run_loses_nothing_and_says_that_it_was_killed(store):
    code = """
store = RunStore(pathlib.Path(sys.argv[1]))
with store.claim("abc123"):
    record(store, whole_run()[:-1])
    print("recorded", flush=True)
    sys.stdin.read()
"""
    with python(code, store.home) as child:
        assert child.stdout.readline() == "recorded\n"
        assert store.result("abc123").status == "running"
        with pytest.raises(UsageError, match="still running"), store.claim("abc123"):
            pass
        child.kill()
    result = store.result("abc123")
    assert (result.status, result.steps, result.model_calls, result.cost_usd) == ("stopped", 2, 2, 0.02)
    assert "killed" in result.reason
    assert "pilot resume abc123" in result.reason
    assert dumped(store.events("abc123")) == dumped(whole_run()[:-1])
    with store.claim("abc123"):
        assert store.result("abc123").status == "running"


def test_looking_at_a_run_from_its_own_process_does_not_release_its_claim(store):
    record(store, whole_run()[:-1])
    with store.claim("abc123"):
        assert store.result("abc123").status == "running"
        with pytest.raises(UsageError, match="still running"), store.claim("abc123"):
            pass
        with python("print(RunStore(pathlib.Path(sys.argv[1])).result('abc123').status)", store.home) as child:
            assert child.stdout.read() == "running\n"


def test_a_resumed_run_is_not_judged_by_its_earlier_ending_or_charged_for_the_pause(store):
    record(store, stamped("r", [[started()], [called(), Decided(observation="o"), finished("halted")]]))
    assert store.result("r").status == "halted"
    later = [[started(resumed=True)], [called(), Decided(observation="o")]]
    record(store, stamped("r", later, at=START + 9000, first_step=1))
    result = store.result("r")
    assert (result.status, result.steps, result.model_calls, result.seconds) == ("stopped", 2, 2, 5)


def test_several_processes_create_and_write_one_home_at_once(tmp_path):
    code = """
print("ready", flush=True)
sys.stdin.readline()
for number in range(8):
    with RunStore(pathlib.Path(sys.argv[1], str(number))) as store:
        store.delete(record(store, whole_run("gone" + sys.argv[2])))
        record(store, whole_run("run" + sys.argv[2]))
"""
    children = [python(code, tmp_path, number) for number in range(4)]
    assert [child.stdout.readline() for child in children] == ["ready\n"] * 4
    for child in children:
        child.stdin.close()
    assert [child.wait() for child in children] == [0] * 4
    for home in tmp_path.iterdir():
        with RunStore(home) as store:
            assert [dumped(store.events(f"run{n}")) for n in range(4)] == [
                dumped(whole_run(f"run{n}")) for n in range(4)
            ]
            assert len(images(store)) == 4


def test_delete_removes_the_report_and_only_the_images_that_no_other_run_uses(store):
    report = write_report(store, record(store, whole_run("one", colour="red")))
    record(store, whole_run("two"))
    before = images(store)
    store.delete("one")
    assert before - images(store) == {picture("red").digest}
    assert not report.exists()
    assert [result.run_id for result in store.list()] == ["two"]


def test_a_deleted_run_leaves_no_file_and_no_text_behind(tmp_path):
    with RunStore(tmp_path) as store:
        write_report(store, record(store, whole_run(text="private words")))
    with RunStore(tmp_path) as store:
        store.delete("abc123")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["pilot.db"]
    assert b"private words" not in (tmp_path / "pilot.db").read_bytes()


def test_a_live_run_is_neither_deleted_nor_pruned(store):
    record(store, whole_run()[:-1])
    with store.claim("abc123"):
        with pytest.raises(UsageError, match="still running"):
            store.delete("abc123")
        assert store.prune(keep=0) == []
    assert store.prune(keep=0) == ["abc123"]


@pytest.mark.parametrize(
    ("days", "keep", "deleted"),
    [(15, None, ["d20", "d30"]), (None, 1, ["d10", "d20", "d30"]), (15, 3, ["d30"]), (25, 1, ["d30"]), (40, 0, [])],
)
def test_prune_spares_what_either_limit_spares(store, days, keep, deleted):
    for age in [30, 1, 20, 10]:
        record(store, whole_run(f"d{age}", at=time.time() - age * 86400))
    assert store.prune(days and timedelta(days=days), keep) == deleted
    assert len(store.list()) == 4 - len(deleted)


def test_a_failure_to_store_is_explained(store):
    shutil.rmtree(store.home / "images")
    with pytest.raises(PilotError, match="permissions and free space"):
        record(store, whole_run())
    store.record(Noticed(run_id="abc123", text="still usable"))
    assert store.events("abc123")[-1].text == "still usable"
