import asyncio
import os

import psutil
import pytest

from pilot.core.errors import ModelError
from pilot.llm import LLM, Reply, ToolCall, ToolResult, UserMessage
from tests.llm.samples import CLICK, answering, screenshot
from tests.support.providers import Answer, AnthropicServer, Call, Tokens, nodes

CLICKING = Answer("Clicking.", [Call("click", {"element": 1}), Call("click", {"element": 2})])


def by_command(server, command, **variables):
    return LLM(server.settings(token_command=command), {"ANTHROPIC_BASE_URL": server.origin, **variables})


@pytest.mark.parametrize("model", ["claude-sonnet-5-5", "claude-sonnet-5-6", "claude-opus-5-6"])
async def test_a_long_conversation_replays_its_signed_thinking_and_asks_for_caching(model):
    with AnthropicServer(lambda _: CLICKING) as server:
        async with LLM(server.settings(reasoning_model=model, effort="high"), server.variables) as llm:
            history = [UserMessage(["Start.", screenshot()])]
            for step in range(6):
                reply = await llm.complete(history, system="Work the desktop.", tools=[CLICK])
                history += [reply, answering(reply, f"Step {step}", screenshot())]

    body = server.requests[-1].body
    assert server.rejections == []
    assert reply.thinking == "Let me see."
    assert sum("signature" in node for node in nodes(body)) == 5
    assert body["model"] == model
    assert body["output_config"] == {"effort": "high"}
    assert "cache_control" in body
    assert "cache_control" in body["system"][-1]


async def test_the_server_rejects_a_history_that_changed_before_a_thinking_block():
    with AnthropicServer(lambda _: CLICKING) as server:
        async with LLM(server.settings(), server.variables) as llm:
            reply = await llm.complete([UserMessage(["Start.", screenshot()])], tools=[CLICK])
            with pytest.warns(match="drop_block"):
                await llm.complete([UserMessage(["Start."]), reply, answering(reply)], tools=[CLICK])
    assert ["bound to a different conversation" in reason for reason in server.rejections] == [True]


async def test_a_one_off_question_does_not_pay_to_cache_its_image():
    with AnthropicServer(["A form."]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            await llm.complete([UserMessage(["Describe it.", screenshot()])], role="vision")
    assert not any("cache_control" in node for node in nodes(server.requests[0].body))


async def test_the_schema_loses_nonstandard_keywords_but_no_property_of_the_same_name():
    with AnthropicServer(["OK"]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            await llm.complete("Hello", tools=[CLICK])
    properties = server.requests[0].body["tools"][0]["input_schema"]["properties"]
    assert list(properties) == ["element", "button", "region", "target", "nullable"]
    assert properties["button"]["enum"] == ["left", "right"]
    assert properties["region"]["anyOf"][0]["items"] == {"type": "integer"}


@pytest.mark.parametrize(
    ("model", "cost"), [("claude-sonnet-5-5", 0.0090), ("claude-sonnet-5-6", 0.0090), ("claude-opus-5-6", 0.0180)]
)
async def test_cache_reads_and_writes_are_counted_and_priced(model, cost):
    with AnthropicServer(["OK"], tokens=Tokens(1000, 100, cache_read=10_000, cache_write=2000)) as server:
        async with LLM(server.settings(reasoning_model=model), server.variables) as llm:
            usage = (await llm.complete("Hello")).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (13_000, 10_000, 100)
    assert usage.cost_usd == pytest.approx(cost)


async def test_a_history_written_by_hand_with_blank_and_broken_parts_is_accepted():
    call = ToolCall("agent.click", '{"element": ', "call_1")
    history = [UserMessage([" "]), Reply(" ", [call]), UserMessage([ToolResult(call, ""), "", "caf\udce9.txt"])]
    with AnthropicServer(["OK"]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            assert (await llm.complete(history, system=" ", tools=[CLICK])).text == "OK"


async def test_a_bearer_token_serves_in_place_of_a_key():
    with AnthropicServer(["OK"], key="token-12345") as server:
        variables = {"ANTHROPIC_AUTH_TOKEN": "token-12345\r\n", "ANTHROPIC_BASE_URL": server.origin + "/v1/"}
        async with LLM(server.settings(), variables) as llm:
            assert (await llm.complete("Hello")).text == "OK"


async def test_the_token_command_runs_at_first_and_again_only_when_its_token_expires(tmp_path):
    command = 'echo run >> "$LOG"; echo "token-$(grep -c run "$LOG")"'
    with AnthropicServer(lambda _: "OK", key="token-1") as server:
        async with by_command(server, command, LOG=str(tmp_path / "log")) as llm:
            await llm.complete("One")
            await llm.complete("Two")
            server.key = "token-2"
            await asyncio.gather(llm.complete("Three"), llm.complete("Four"))
    assert (tmp_path / "log").read_text() == "run\nrun\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo wrong-token", "refused the key.*token_command"),
        ("echo wrong-token; exit 3", "exit code 3"),
        ("true", "did not print a token"),
        ("echo Logging in; echo wrong-token", "did not print a token"),
    ],
)
async def test_a_bad_token_command_fails_plainly_without_showing_its_output(command, message):
    with AnthropicServer(["OK"]) as server:
        async with by_command(server, command) as llm:
            with pytest.raises(ModelError, match=message) as raised:
                await llm.complete("Hello")
    assert "wrong-token" not in str(raised.value)
    assert len(server.requests) <= 2


async def test_cancelling_a_call_ends_its_token_command(tmp_path):
    pipe = tmp_path / "pid"
    os.mkfifo(pipe)
    with AnthropicServer() as server:
        async with by_command(server, 'echo $$ > "$PIPE"; sleep 100', PIPE=str(pipe)) as llm:
            call = asyncio.create_task(llm.complete("Hello"))
            pid = int(await asyncio.to_thread(pipe.read_text))
            call.cancel()
            await asyncio.wait([call], timeout=30)
    assert call.cancelled()
    assert not psutil.pid_exists(pid)


async def test_a_very_long_reply_limit_is_sent_as_it_is():
    with AnthropicServer(["OK"]) as server:
        async with LLM(server.settings(max_output_tokens=64_000), server.variables) as llm:
            await llm.complete("Hello")
    assert server.requests[0].body["max_tokens"] == 64_000
