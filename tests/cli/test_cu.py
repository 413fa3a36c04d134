import codecs
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pilot import AsyncPilot, UsageError
from pilot.cli.cu import app
from pilot.core.events import ActionFinished, ActionStarted, Decided, PersonNeeded, Verified
from pilot.core.result import RowResult
from pilot.core.target import Target
from pilot.recording import ActionEvent, ComputerUseRecorder, screenshot_hash
from pilot.storage.runs import RunStore
from tests.support.events import HOSTILE, SAVE, finished, observed, record, stamped, started, whole_run


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("PILOT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    with RunStore(tmp_path / "home") as store:
        yield store


def cu(*arguments, stdin=None, exits=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def screen(name):
    event = observed(name, text=name)
    return event.model_copy(update={"snapshot": replace(event.snapshot, fingerprint=name)})


def action(name, before, after, outcome="changed", aimed=False, **arguments):
    """Its two events, with no fingerprints, as the first release stored them."""
    text = f"{name}({', '.join(f'{key}={json.dumps(it)}' for key, it in arguments.items())})"
    call = {"name": name, "arguments": arguments, "text": text, "before": before}
    if aimed:
        call |= {"targets": [Target(role="button", name="Save", box=SAVE)], "points": [SAVE.center]}
    return [ActionStarted(**call), ActionFinished(**call, after=after, outcome=outcome)]


def saved(path, *events):
    recorder = ComputerUseRecorder()
    for event, after in events:
        recorder.record(event, result={"ok": True}, screen_after=after)
    return recorder.save(path)


def test_actions_become_events_keyed_on_their_screens_and_the_export_says_what_it_loses(store):
    steps = [
        [started(), screen("a"), screen("b"), Decided(observation="a")],
        action("double_click", "a", "b", aimed=True, element=1),
        action("drag_to", "b", "b", to_x=5, to_y=6),
        action("type", "b", "a", text="Zoë", enter=True),
        action("click", None, None, "refused", description="Pay")[1:],
        action("press", "a", None, key="ctrl+s")[:1],
    ]
    report = cu("export", record(store, stamped("killed", steps)), "run.json", "--json")
    assert (report["format"], report["actions"]) == ("volo", 5)
    assert "no kind for drag_to (1)" in report["lost"][1]
    a, b = map(screenshot_hash, "ab")
    payloads = [step["payload"] for step in json.loads(Path("run.json").read_text())["steps"]]
    assert [(it["tool"], *it["request"].values(), it["response"]["screen_after"]) for it in payloads] == [
        ("cu.click", 'button "Save"', "double", a, b),
        ("cu.type", "", "Zoë\n", b, a),
        ("cu.click", "Pay", "", a, a),
        ("cu.key", "", "ctrl+s", a, None),
    ]
    assert [it["response"]["result"]["ok"] for it in payloads] == [True, True, False, None]
    assert [it["kind"] for it in cu("inspect", "run.json", "--json")["actions"]][:3] == ["click", "drag_to", "type"]
    assert "cut off" in cu("export", "last", "run.pilot")
    assert cu("diff", "run.json", "run.pilot") == "The recordings are the same.\n"


def test_a_store_of_the_first_release_exports(tmp_path, monkeypatch):
    monkeypatch.setenv("PILOT_HOME", str(tmp_path))
    with closing(sqlite3.connect(tmp_path / "pilot.db")) as connection:
        connection.executescript((Path(__file__).parents[1] / "storage/format-1.sql").read_text())
    cu("export", "last", "old.json")
    assert [it["kind"] for it in cu("inspect", "old.json", "--json")["actions"]] == ["click", "done"]


def test_a_playbooks_replay_exports_by_its_fingerprints_and_names_the_screens_that_it_lacks(store):
    events = action("click", None, None, aimed=True)
    events = [it.model_copy(update={"screen": "a", "screen_after": "b"}) for it in events]
    record(store, stamped("replay", [[started()], events, [finished()]]))
    lost = cu("export", "replay", "run.zip", "--format", "pilot", "--json")["lost"]
    assert "did not keep the screen after 1 action" in lost[0]
    (click,) = cu("inspect", "run.zip", "--json")["actions"]
    assert (click["screen"], click["screen_after"]) == (screenshot_hash("a"), screenshot_hash("b"))


@pytest.mark.parametrize("ending", [[], [finished(rows=[RowResult(row=1, status="succeeded", run_id="row1")])]])
def test_a_batch_says_to_export_a_row(store, ending):
    record(store, stamped("batch", [[started(rows=1), *ending]]))
    with pytest.raises(UsageError, match="Export a row's run" + (r", such as row1 \(row 1\)" if ending else "")):
        cu("export", "batch", "run.json")
    assert not Path("run.json").exists()


async def replayed(store, *steps):
    record(store, stamped("run", [[started("Do it"), *map(screen, "abc")], *steps]))
    cu("export", "run", "run.pilot")
    async with AsyncPilot("recording:run.pilot") as pilot:
        return await pilot.run("Do it")


async def test_a_halted_or_killed_run_replays_up_to_there_and_no_further(store):
    halt = PersonNeeded(action='shell(command="ls")', question="May I?")
    result = await replayed(store, [Decided(observation="a"), halt, finished("halted")])
    assert (result.status, "May I?" in result.reason) == ("halted", True)
    store.delete("run")
    result = await replayed(store, [Decided(observation="a"), action("press", "a", None, key="f5")[0]])
    assert (result.status, "its outcome is not known" in result.reason) == ("failed", True)


async def test_a_resumed_run_replays_as_one_through_screens_that_changed_by_themselves(store):
    first = [Decided(observation="a"), PersonNeeded(action='shell(command="ls")', question="May I?")]
    first += [finished("halted"), started("Do it", resumed=True), *action("shell", "a", "a", command="ls")]
    # Only a model could have found this target.
    second = [Decided(observation="b"), *action("click", "c", "c", aimed=True, description="the blue disk")]
    claim = [Decided(observation="a"), Verified(channel="check", passed=None, reason="It timed out.")]
    result = await replayed(store, first, second, [*claim, action("done", None, "a", "no_effect")[1]])
    assert (result.status, result.steps, "It timed out." in result.reason) == ("unverified", 3, True)
    clicks = [it for it in store.events(result.run_id) if it.kind == "action_finished" and it.name == "click"]
    assert [(it.screen, it.points) for it in clicks] == [("c", [SAVE.center])]


@pytest.mark.parametrize("focus", [(), ("focused",)])
async def test_keys_are_not_served_where_the_click_that_placed_the_focus_was_left_out(store, focus):
    before, after = screen("a"), screen("a").model_copy(update={"observation": "b"})
    button = before.snapshot.elements[0]
    before.snapshot = replace(before.snapshot, elements=(replace(button, states=()),))
    after.snapshot = replace(after.snapshot, elements=(replace(button, states=focus),))
    steps = [action("click", "a", "b", aimed=True, element=1), action("type", "b", "c", text="Ada")]
    record(store, stamped("run", [[started(), before, after, screen("c")], *steps]))
    cu("export", "run", "run.pilot")
    async with AsyncPilot("recording:run.pilot") as pilot:
        assert (await pilot.act('type("Ada")'))[0].outcome == "refused"
        assert [it.outcome for it in await pilot.act("click(x=45, y=35)", 'type("Ada")')] == ["changed"] * 2


@pytest.mark.parametrize("name", ["run.json", "run.pilot"])
def test_hostile_text_stays_text(store, name):
    cu("export", record(store, whole_run(text=HOSTILE)), name)
    assert cu("inspect", name, "--json")["run"]["task"] == HOSTILE
    assert not {"\x1b", "\x9b", "\x00", "\u202e"} & set(cu("inspect", name))


def test_replay_answers_each_line_and_flags_change_no_exit_code():
    saved("pay.json", (ActionEvent("click", "#pay", screen="a"), "b"))
    Path("pay.json").write_bytes(codecs.BOM_UTF8 + Path("pay.json").read_bytes().replace(b"\n", b"\r\n"))
    pay = b'{"kind": "click", "target": "#pay", "screen": "a"}'
    bad = [b"{", b"[" * 10**5, b'{"kind": "drag"}', b'{"kind": "click", "taget": ""}', b"\xff", b"1" * 3 * 2**20]
    stdin = codecs.BOM_UTF8 + b"\r\n".join([pay, b"", b"  ", *bad, pay])
    answers = cu("replay", "pay.json", "--json", stdin=stdin)
    assert answers == [json.loads(line) for line in cu("replay", "pay.json", stdin=stdin).splitlines()]
    assert answers[0] == {"result": {"ok": True}, "screen_after": "b"}
    assert [list(it) for it in answers[1:]] == [["__error__"]] * len(bad) + [["__flagged__"]]
    assert "Did you mean target?" in answers[4]["__error__"]


def test_diff_tells_added_removed_and_changed_actions_apart():
    go, pay = ActionEvent("navigate", value="/shop"), ActionEvent("click", "#pay", screen="a")
    saved("first.json", (ActionEvent("wait"), None), (go, "a"), (pay, "b"))
    saved("second.json", (go, "a"), (pay, "c"), (ActionEvent("key", value="f5"), "c"))
    found = cu("diff", "first.json", "second.json", "--json", exits=1)["differences"]
    assert [(it["change"], it["first_number"], it["second_number"], it["fields"]) for it in found] == [
        ("removed", 1, None, []), ("changed", 3, 2, ["screen_after"]), ("added", None, 3, []),
    ]  # fmt: skip
    assert cu("diff", "first.json", "second.json", exits=1).endswith("3 differences.\n")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "No such file"),
        (b"", "not valid JSON"),
        (b"[" * 10**6, "nested too deeply"),
        (b"{}", "no recording_schema_version"),
        (b'{"recording_schema_version": "2.0.0"}', "reads only 1.0.0"),
        (b'{"recording_schema_version": "1.0.0"}', "created_at: Field required"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_recording_is_a_usage_error(content, complaint):
    if content is not None:
        Path("file").write_bytes(content)
    with pytest.raises(UsageError, match=complaint):
        cu("inspect", "file")
