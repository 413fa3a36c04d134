import asyncio
import hashlib
import json
import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot import UsageError
from pilot.recording import ActionEvent, ComputerUseRecorder, PlaywrightDriver, screenshot_hash
from pilot.recording.action_events import KINDS
from pilot.recording.player import Player
from pilot.recording.sessions import load
from pilot.recording.volo import read_session
from tests.support.web import serving

PAGE = """<!doctype html><meta charset="utf-8"><form method="post">
<input id="name" name="name"><input id="word" name="word" type="password"><button>Send</button></form>"""
words = st.sampled_from(["", "#pay", "Zoë\n", "\ud83d"])
events = st.builds(ActionEvent, st.sampled_from(KINDS[:2]), words, words, st.sampled_from([None, "a", "b"]))


def test_a_hash_is_the_start_of_the_sha_256_of_the_bytes():
    assert screenshot_hash("Zoë") == screenshot_hash("Zoë".encode())
    assert screenshot_hash(b"\x89PNG") == hashlib.sha256(b"\x89PNG").hexdigest()[:32]


def test_a_saved_file_has_exactly_volos_keys(tmp_path):
    recorder = ComputerUseRecorder(session_name="checkout")
    recorder.record(ActionEvent("click", "#pay", screen="a"), result={"ok": True}, screen_after="b")
    saved = json.loads(recorder.save(tmp_path / "new" / "pay.json").read_text())
    assert saved == recorder.recording
    assert re.fullmatch(r"\d{13}-[0-9a-f-]{36}", saved.pop("run_id"))
    assert saved.pop("created_at") <= saved["steps"][0].pop("started_at")
    assert len(saved["steps"][0].pop("step_id")) == 36
    payload = {
        "type": "tool_call",
        "tool": "cu.click",
        "request": {"target": "#pay", "value": "", "screen": "a"},
        "response": {"result": {"ok": True}, "screen_after": "b"},
    }
    assert saved == {
        "recording_schema_version": "1.0.0",
        "redaction_applied": True,
        "agent_meta": {"framework": "computer_use", "framework_version": None, "agent_name": "checkout"}
        | {"model_config": {}, "seed": None, "extra": {}},
        "steps": [{"parent_id": None, "latency_ms": None, "tokens": None, "cost_usd": None, "payload": payload}],
        "final_output": None,
        "env_snapshot": None,
        "tool_specs": [],
    }


@settings(max_examples=40)
@given(st.lists(events, max_size=8), st.lists(events, max_size=4), st.randoms())
def test_each_outcome_is_served_once_oldest_first_in_any_order_and_the_rest_is_flagged(recorded, others, random):
    recorder = ComputerUseRecorder()
    for number, event in enumerate(recorded):
        recorder.record(event, result={"number": number})
    player = Player(read_session(json.dumps(recorder.recording).encode(), "file").exchanges)
    waiting, asked = dict(enumerate(recorded)), [*recorded, *others, *recorded]
    random.shuffle(asked)
    for event in asked:
        number = next((number for number, it in waiting.items() if it == event), None)
        if waiting.pop(number, None):
            assert player.answer(event) == {"result": {"number": number}, "screen_after": None}
        else:
            assert list(player.answer(event)) == ["__flagged__"]


def test_secrets_and_keys_are_left_out_and_ordinary_text_is_not(monkeypatch):
    monkeypatch.setenv("PIN", "open sesame")
    recorder, key = ComputerUseRecorder(secrets="PIN"), "sk-" + "x1" * 12
    recorder.record(ActionEvent("navigate", value="/?pin=open+sesame"), result={"kind": ["open sesame", key]})
    recorder.record(ActionEvent("type", value="ada@example.org task-of-the-week-for-everyone"))
    first, second = (step["payload"] for step in recorder.recording["steps"])
    assert first["request"]["value"] == "/?pin={{PIN}}"
    assert first["response"]["result"] == {"kind": ["{{PIN}}", "[REDACTED]"]}
    assert second["request"]["value"] == "ada@example.org task-of-the-week-for-everyone"


def test_what_cannot_be_recorded_is_refused_at_once():
    with pytest.raises(ValueError, match="no kind 'drag'"):
        ActionEvent("drag")
    with pytest.raises(UsageError, match="screen must be text"):
        ActionEvent("click", screen=b"png")
    recorder = ComputerUseRecorder()
    for result in ({"when": object()}, {"size": float("nan")}):
        with pytest.raises(UsageError, match="JSON object"):
            recorder.record(ActionEvent("click"), result=result)
    assert recorder.recording["steps"] == []
    with pytest.raises(UsageError, match="sync_api"):
        PlaywrightDriver(object())


def drive_chromium(url, path):
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        # Only the test's own server can be reached.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 480, "height": 160})
        driver = PlaywrightDriver(page)
        hashes = [driver.navigate(url), driver.type("#name", "Zoë"), driver.type("#word", "hunter22")]
        with pytest.raises(Error):
            driver.click("#no such [")
        hashes.append(driver.click("text=Send"))
        driver.save(path)
        browser.close()
    return hashes


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
async def test_a_real_page_is_driven_and_recorded_without_its_password(tmp_path):
    with serving(PAGE) as site:
        # Playwright's synchronous API refuses a thread that has an event loop.
        hashes = await asyncio.to_thread(drive_chromium, site.url, tmp_path / "page.json")
    assert site.posts == [{"name": "Zoë", "word": "hunter22"}]
    exchanges = load(tmp_path / "page.json")[0].exchanges
    assert [it.action for it in exchanges] == [
        ("navigate", "", site.url),
        ("type", "#name", "Zoë"),
        ("type", "#word", "[REDACTED]"),
        ("click", "text=Send", ""),
    ]
    assert [it.screen_after for it in exchanges] == hashes
    assert len(set(hashes)) == 4
    player, typing = Player(exchanges), ActionEvent("type", "#name", "Zoë", exchanges[1].screen)
    assert "not on this screen" in player.answer(replace(typing, screen=hashes[3]))["__flagged__"]
    assert player.answer(typing) == {"result": {"ok": True}, "screen_after": hashes[1]}
