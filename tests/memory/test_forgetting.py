import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from pilot.cli.memory import app
from pilot.core.errors import UsageError
from pilot.core.geometry import Box
from pilot.core.settings import MemorySettings
from pilot.core.target import Target
from pilot.memory.retention import apply_retention
from pilot.storage.episodes import EpisodeStore
from pilot.storage.playbooks import PlaybookStore
from pilot.storage.runs import RunStore
from pilot.storage.sightings import Sighting, Sightings
from tests.support.episodes import did, remembered, stored_bytes
from tests.support.events import HOSTILE


def sighted(home, run_id, description, **fields):
    target = Target(role="button", name=description, box=Box(0, 0, 9, 9))
    keys = dict.fromkeys(("screen", "wording", "thing", "description"), description)
    with Sightings(home) as store:
        store.add([Sighting(run_id=run_id, app="editor", layer="ocr", target=target, **keys, **fields)])


def learned(playbooks, name, *versions):
    for note, run_id in versions:
        playbooks.add(name, f"text of {run_id}", note, run_id)
    playbooks.mark_learned(name, "a task", replays=True)


def printed(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_no_byte_of_a_forgotten_run_stays_while_others_have_the_file_open(home, memory):
    dead = did("click", "button", "qqbutton", "no_effect")
    remembered(home, "gone", "Pay zzpayee", dead, dead, did("type", "textbox", "To", text="xxtyped"), summary="jjdone")
    for number in range(20):
        remembered(home, f"kept{number}", f"Write note {number}")
    sighted(home, "gone", "vvsighting")
    with EpisodeStore(home) as episodes, PlaybookStore(home) as playbooks:
        episodes.add_vectors("model", [(1, b"wwvector")])
        playbooks.add("auto-pay", "kkplaybook", "Made from run gone.", "gone")
        playbooks.mark_learned("auto-pay", "Pay zzpayee", replays=True)
        playbooks.add("mine", "saved by name", "Made from run gone.", "gone")
        # The index shares a word's first letters with the word before it, and keeps only its stem.
        traces = [b"zpaye", b"qbutton", b"xtyped", b"jdone", b"vsighting", b"wvector", b"kplaybook"]
        assert [it for it in traces if it not in stored_bytes(home)] == []
        memory.forget("gone")
        assert [it for it in traces if it in stored_bytes(home)] == []
        assert [it.name for it in playbooks.latest()] == ["mine"]
    assert (len(memory.search("note", 50)), memory.search("zzpayee"), memory.failures()) == (20, [], [])


def test_a_learned_playbook_loses_only_the_versions_that_came_from_the_run(home, memory):
    for run_id in "abc":
        remembered(home, run_id, "Pay")
    with PlaybookStore(home) as playbooks:
        learned(playbooks, "auto", ("Made from run a.", "a"), ("Repaired.", "b"), ("Made from run c.", "c"))
        memory.forget("a")
        assert [it.run_id for it in playbooks.history("auto")] == ["c"]
        memory.forget("c")
        assert (playbooks.history("auto"), playbooks.learned()) == ([], set())


def test_retention_spares_recent_live_and_kept_runs(home, memory):
    for run_id, days in {"oldest": 50, "live": 45, "old": 40, "new": 1}.items():
        remembered(home, run_id, "Write", days_ago=days)
    sighted(home, None, "stale", at=1.0)
    apply_retention(home, MemorySettings())
    assert (memory.count(), memory.count_sightings()) == (4, 1)
    with RunStore(home) as store, store.claim("live"):
        apply_retention(home, MemorySettings(keep_days=30, keep_runs=2))
    assert ([it.run_id for it in memory.episodes()], memory.count_sightings()) == (["new", "old", "live"], 0)
    apply_retention(home, MemorySettings(keep_days=30))
    assert [it.run_id for it in memory.episodes()] == ["new"]


def test_connections_that_remember_and_forget_at_once_keep_the_index_whole(home, memory):
    def work(worker):
        with RunStore(home) as store:
            for number in range(6):
                remembered(home, f"w{worker}-{number}", f"Write note {number}")
                store.delete(*[f"w{worker}-{number}"] * (number % 2))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert {it.run_id for it in memory.search("note", 50)} == {f"w{one}-{two}" for one in range(3) for two in (0, 2, 4)}


def test_the_commands_list_search_show_and_forget(home):
    assert "Nothing has been learned" in printed("list")
    dead = did("click", "button", HOSTILE, "no_effect")
    remembered(home, "first", f"Export the invoices {HOSTILE}", dead, dead)
    remembered(home, "second", "Write a note", did("click", "button", "Save"))
    sighted(home, None, "the invoice icon")

    assert [len(it) for it in printed("list", "--json").values()] == [2, 1, 1]
    found = printed("search", "invoice", "--json")
    assert ([it["run_id"] for it in found["episodes"]], len(found["sightings"])) == (["first"], 1)
    for text in (printed("list"), printed("show", "first")):
        assert "[bold red]" in text
        assert "\x1b" not in text
    (step,) = printed("show", "sec", "--json")["steps"]
    assert (step["verb"], step["name"], step["point"], step["outcome"]) == ("click", "Save", [30, 30], "changed")

    for mistake in ([], ["first", "--all"], ["first", "nothing"], ["--app", "nothing"], ["--failure", "9" * 30]):
        with pytest.raises(UsageError):
            printed("forget", *mistake)
    assert printed("forget", "first", "--json") == {"deleted": ["first"], "failures": 1, "sightings": 0}
    assert printed("forget", "--all") == "Forgot 1 run, 0 failure patterns and 1 sighting.\n"
