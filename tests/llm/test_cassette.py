import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot.core.errors import ModelError, UsageError
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, Reply, ScriptedModel, ToolCall, Usage, UserMessage
from tests.llm.samples import CLICK, screenshot, watched
from tests.support.providers import Answer, AnthropicServer, Call

HEADER = '{"format": "pilot-cassette", "version": 1}\n'
VERSION_1 = HEADER + (
    '{"role": "reasoning", "model": "anthropic:claude-sonnet-5-5", "thinking": "Let me see.", "text": "Café", '
    '"tool_calls": [{"name": "click", "arguments": {"element": 7}, "id": "c1"}]}\n'
    '{"role": "vision", "model": "anthropic:claude-sonnet-5-5", "text": "A fo", "stop": "max_tokens"}\n'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def recording(path, *replies):
    return LLM(LLMSettings(), {}, model=ScriptedModel(replies), record=path)


def replaying(path):
    return LLM(LLMSettings(), {}, replay=path)


def texts_in(path):
    return [json.loads(line)["text"] for line in path.read_text().splitlines()[1:]]


async def test_the_file_grows_with_each_reply_and_holds_nothing_of_the_request(path):
    script = [Answer("Café", [Call("click", {"element": 7}, "c1")]), Answer("A fo", thinking=None, stop="max_tokens")]
    with AnthropicServer(script) as server:
        async with LLM(server.settings(), server.variables, record=path) as llm:
            await llm.complete([UserMessage(["Go.", screenshot()])], tools=[CLICK])
            assert texts_in(path) == ["Café"]
            await llm.complete("Describe it.", role="vision")
    assert path.read_text() == VERSION_1


@pytest.mark.parametrize("text", [VERSION_1, "\ufeff\r\n" + VERSION_1.replace("\n", "\r\n\r\n"), VERSION_1.strip()])
async def test_version_1_replays_for_free_however_an_editor_saved_it(path, text):
    path.write_bytes(text.encode())
    llm = replaying(path)
    llm.validate(max_cost=0.01)
    calls = (ToolCall("click", {"element": 7}, "c1"),)
    assert llm.recorded
    assert await llm.complete("Go.") == Reply("Café", calls, "Let me see.", usage=Usage(cost_usd=0))
    assert await llm.complete("Go.", role="vision") == Reply("A fo", stop="max_tokens", usage=Usage(cost_usd=0))
    with pytest.raises(ModelError, match="no reply left for call 3"):
        await llm.complete("Go.")


async def test_a_call_in_another_role_fails(path):
    path.write_text(VERSION_1)
    with pytest.raises(ModelError, match=r"Call 1 is to the grounding model.*has a reasoning reply"):
        await replaying(path).complete("Go.", role="grounding")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(text=st.text(st.characters() | st.sampled_from("\u2028\x85\r\n\ud83d\\"), max_size=20))
async def test_any_text_comes_back_exactly(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "new" / "any.jsonl"
    calls = [ToolCall("type", {"text": text}), ToolCall("type", text)]
    recorded = await recording(path, Reply(text, calls)).complete("Go.")
    assert await replaying(path).complete("Go.") == recorded


async def test_a_resumed_run_goes_on_recording_and_replaying_where_it_stopped(path):
    await recording(path, "stale").complete("Go.")
    await watched(recording(path, "one"))[0].complete("Go.")
    await watched(recording(path, "two"), calls_made=1)[0].complete("Go.")
    assert texts_in(path) == ["one", "two"]
    assert (await watched(replaying(path), calls_made=1)[0].complete("Go.")).text == "two"


async def test_runs_in_turn_share_one_cassette(path):
    llm = recording(path, "one", "two")
    for _ in range(2):
        await watched(llm)[0].complete("Go.")
    player = replaying(path)
    assert [(await watched(player)[0].complete("Go.")).text for _ in range(2)] == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "not a cassette"),
        (b"name,price\n", "not a cassette"),
        (VERSION_1.encode("utf-16"), "not UTF-8"),
        (HEADER.replace("1", "2").encode(), "Upgrade Pilot"),
        (VERSION_1[:-20].encode(), "Line 3 .* not valid JSON"),
        ((HEADER + '\n{"role": "judge"}').encode(), "Line 3 .*role"),
        ((HEADER + "[" * 100_000).encode(), "Line 2 .* not valid JSON"),
    ],
    ids=range(8),
)
def test_an_unreadable_cassette_is_refused_before_the_run(path, content, message):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=message):
        replaying(path).validate()


@pytest.mark.parametrize("target", [".", "notes.txt", "notes.txt/run.jsonl"])
def test_recording_never_replaces_what_is_not_a_cassette(tmp_path, target):
    (tmp_path / "notes.txt").write_text("Mine.")
    with pytest.raises(UsageError, match=r"Cannot record|not a cassette"):
        recording(tmp_path / target).validate()
    assert (tmp_path / "notes.txt").read_text() == "Mine."


def test_a_cassette_is_not_recorded_over_while_it_is_replayed(path):
    path.write_text(VERSION_1)
    with pytest.raises(UsageError, match="while it is replayed"):
        LLM(LLMSettings(), {}, record=path, replay=path).validate()


def test_validating_and_replaying_import_no_model_library(path):
    path.write_text(VERSION_1)
    program = """
import asyncio, sys
from pilot.core.settings import LLMSettings
from pilot.llm import LLM
LLM(LLMSettings(), {"ANTHROPIC_API_KEY": "key"}).validate()
llm = LLM(LLMSettings(), {}, replay=sys.argv[1])
asyncio.run(llm.warm_up())
asyncio.run(llm.complete("Go."))
print(sorted(sys.modules.keys() & {"pydantic_ai", "genai_prices", "anthropic", "openai", "botocore", "httpx2"}))
"""
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "[]\n"
