"""Each provider's real library against a server on loopback."""

import asyncio
import json
import sys
import threading
import time
import traceback
from dataclasses import replace

import pytest

from pilot.core.errors import ModelError, RateLimitedError
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, UserMessage
from pilot.llm.providers import PROVIDERS
from tests.llm.dialects import BedrockServer, GeminiServer, ResponsesServer
from tests.llm.samples import CLICK, answering, screenshot
from tests.support.providers import KEY, Answer, AnthropicServer, Call, ChatServer, HttpError

# The kind of server, the path of the base URL, and the path that a request must take.
WIRES = {
    "anthropic": (AnthropicServer, "", "/v1/messages"),
    "openai": (ResponsesServer, "/v1", "/v1/responses"),
    "gemini": (GeminiServer, "", "/v1beta/models/gemini-3.8-flash:generateContent"),
    "openrouter": (ChatServer, "/api/v1", "/api/v1/chat/completions"),
    "azure": (ResponsesServer, "", "/openai/v1/responses"),
    "bedrock": (BedrockServer, "", "/model/global.anthropic.claude-sonnet-5-5/converse"),
    "groq": (ChatServer, "", "/openai/v1/chat/completions"),
    "fireworks": (ChatServer, "/inference/v1", "/inference/v1/chat/completions"),
    "mistral": (ChatServer, "", "/v1/chat/completions"),
    "moonshot": (ChatServer, "/v1", "/v1/chat/completions"),
    "ollama": (ChatServer, "", "/v1/chat/completions"),
    "compatible": (ChatServer, "/v1", "/v1/chat/completions"),
}


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def server(provider):
    with WIRES[provider][0]() as server:
        yield server


@pytest.fixture
async def llm(provider, server, monkeypatch):
    """Set up with one key and nothing else, where the provider has a default model."""
    known, url = PROVIDERS[provider], server.origin + WIRES[provider][1]
    monkeypatch.setitem(PROVIDERS, provider, replace(known, url=url))
    settings = LLMSettings(max_retries=1)
    if not known.default_model:
        settings.reasoning_model = f"{provider}:llama3:8b"
    if provider == "compatible":
        settings.base_url = url
    async with LLM(settings, {(*known.keys, "PILOT_API_KEY")[0]: KEY}) as llm:
        yield llm


async def test_an_image_and_a_tool_go_out_and_the_call_and_its_result_make_the_round_trip(provider, server, llm):
    server.script = [Answer("Clicking.", [Call("click", {"element": 7})]), "Finished."]
    history = [UserMessage(["Press Save, s'il vous plaît.", screenshot()])]

    reply = await llm.complete(history, system="You work a desktop.", tools=[CLICK])
    history += [reply, answering(reply, "The screen now:", screenshot(colour="red"))]
    last = await llm.complete(history, system="You work a desktop.", tools=[CLICK])

    assert server.rejections == []
    assert (reply.text, last.text) == ("Clicking.", "Finished.")
    assert [(call.name, call.arguments, bool(call.id)) for call in reply.tool_calls] == [
        ("click", {"element": 7}, True)
    ]
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (1000, 100)
    assert (reply.usage.cost_usd or 0) > 0 or not PROVIDERS[provider].default_model
    first, second = server.requests
    assert first.path.partition("?")[0] == WIRES[provider][2]
    assert second.images == [screenshot().data, screenshot(colour="red").data]
    sent = json.dumps(second.body, ensure_ascii=False)
    assert all(text in sent for text in ("You work a desktop.", "plaît", "Click an element.", "Done."))
    assert "temperature" not in sent
    assert "discriminator" not in sent


async def test_a_refused_key_fails_at_once_naming_its_variable_but_not_its_value(provider, server, llm):
    server.key = "another"
    with pytest.raises(ModelError, match=r"refused the key \(HTTP 401: invalid key: \[key\]\). Check \w+\.$"):
        await llm.complete("Hello")
    assert len(server.requests) == 1


async def test_only_pilot_retries(server, llm):
    server.script = lambda _: HttpError(503, retry_after=0)
    with pytest.raises(ModelError, match="Gave up after 2 tries"):
        await llm.complete("Hello")
    assert len(server.requests) == 2


async def test_a_wait_of_hours_ends_the_call(server, llm):
    server.script = [HttpError(429, retry_after=10800)]
    with pytest.raises(RateLimitedError, match="3 hours"):
        await llm.complete("Hello")


async def test_an_empty_reply_is_returned_and_can_go_back_as_history(server, llm):
    server.script = [Answer(), "Sorry."]
    empty = await llm.complete("Hello")
    assert (empty.text, empty.tool_calls) == ("", ())
    assert (await llm.complete([UserMessage(["Hello"]), empty, UserMessage(["Say something."])])).text == "Sorry."


async def test_a_web_page_in_place_of_a_reply_is_a_model_error(server, llm):
    server.script = lambda _: HttpError(200, body=b"<html>Sign in to the network</html>")
    with pytest.raises(ModelError, match="address"):
        await llm.complete("Hello")


def still_in_a_call():
    def calling(thread):
        frame = sys._current_frames().get(thread.ident)
        return frame and any("pydantic_ai" in entry.filename for entry in traceback.extract_stack(frame))

    deadline = time.monotonic() + 20
    while (found := [t for t in threading.enumerate() if not t.daemon and calling(t)]) and time.monotonic() < deadline:
        time.sleep(0.01)
    return found


async def test_a_call_in_flight_can_be_cancelled_and_then_holds_up_no_exit(server, llm):
    arrived, release = threading.Event(), threading.Event()
    server.script = lambda _: (arrived.set(), release.wait(60), "Too late.")[-1]
    call = asyncio.create_task(llm.complete("Hello"))
    assert await asyncio.to_thread(arrived.wait, 60)
    call.cancel()
    await asyncio.wait([call], timeout=30)
    await llm.aclose()
    # Python waits for such threads before it exits.
    stuck = await asyncio.to_thread(still_in_a_call)
    release.set()
    assert call.cancelled()
    assert stuck == []


async def test_bedrock_signs_with_the_access_key_that_it_was_given():
    with BedrockServer(["Hello."], key=None) as server:
        variables = {"AWS_ACCESS_KEY_ID": "AKIDTEST", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_REGION": "eu-west-1"}
        settings = LLMSettings(reasoning_model="bedrock:us.amazon.nova-pro-v1:0", base_url=server.origin)
        async with LLM(settings, variables) as llm:
            await llm.complete("Hello")
    assert server.requests[0].path == "/model/us.amazon.nova-pro-v1%3A0/converse"
    assert server.requests[0].headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIDTEST/")
    assert "/eu-west-1/bedrock/" in server.requests[0].headers["authorization"]


@pytest.mark.parametrize(("model", "sent"), [("local-model", "no-key"), ("openai:gpt-6.2-sol", KEY)])
async def test_the_openai_key_goes_to_a_base_url_only_when_openai_is_named(model, sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    with ChatServer(["Hello."], key=None) as server:
        async with LLM(server.settings(reasoning_model=model), {"OPENAI_API_KEY": KEY}) as llm:
            await llm.complete("Hello")
    assert server.requests[0].headers["authorization"] == f"Bearer {sent}"
    assert "org-private" not in str(server.requests[0].headers)


async def test_an_azure_deployment_of_another_makers_model_gets_chat_completions():
    with ChatServer(["Hello."]) as server:
        variables = {"AZURE_OPENAI_API_KEY": KEY, "AZURE_OPENAI_ENDPOINT": server.origin + "/"}
        async with LLM(LLMSettings(reasoning_model="azure:my-llama"), variables) as llm:
            assert (await llm.complete("Hello")).text == "Hello."
    assert server.requests[0].path == "/openai/v1/chat/completions"


async def test_an_unknown_server_gets_the_plainest_form_of_a_text_request():
    with ChatServer(["Hello."]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            await llm.complete([UserMessage(["One.", "Two."])])
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "One.\n\nTwo."}]
    assert server.requests[0].body["max_tokens"] == 4096
