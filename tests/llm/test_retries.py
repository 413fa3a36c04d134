import asyncio
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest

from pilot.core.errors import ModelError, RateLimitedError
from pilot.core.events import EventStream
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, ScriptedModel, UserMessage
from tests.llm.samples import of_kind, screenshot, watched
from tests.support.providers import KEY, AnthropicServer, ChatServer, HttpError


async def failure(server, request="Hello", **settings):
    async with LLM(server.settings(**settings), server.variables) as llm:
        with pytest.raises(ModelError) as raised:
            await llm.complete(request)
    return raised.value


async def test_two_rate_limits_are_waited_out_and_count_as_one_call():
    with AnthropicServer([HttpError(429, retry_after=1), HttpError(429, retry_after=1), "OK"]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            await llm.warm_up()
            run, events = watched(llm)
            assert (await run.complete("Hello")).text == "OK"
    assert [event.kind for event in events] == ["noticed", "noticed", "span_ended", "model_called"]
    assert events[0].text.endswith("Trying again in 1 s.")
    assert events[-1].seconds >= 2
    assert server.requests[0].body == server.requests[2].body


async def test_retry_after_may_be_a_date():
    with ChatServer([HttpError(429, retry_after=formatdate(time.time() + 5 * 3600, usegmt=True))]) as server:
        error = await failure(server)
    assert isinstance(error, RateLimitedError)
    assert "5 hours" in str(error)


@pytest.mark.parametrize(("status", "kind"), [(429, RateLimitedError), (500, ModelError), (529, ModelError)])
async def test_a_failure_that_outlasts_the_retries_ends_the_call(status, kind):
    with AnthropicServer(lambda _: HttpError(status, retry_after="soon")) as server:
        error = await failure(server, max_retries=2, max_retry_wait=0.01)
    assert type(error) is kind
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (HttpError(400, "Bad\x1b[2J field\n" + "and more " * 900), "rejected the request (HTTP 400: Bad [2J field and"),
        (HttpError(400, "This model does not support tools"), "llm.tool_calls"),
        (HttpError(401, f"Wrong key {KEY}"), "Check PILOT_API_KEY"),
        (HttpError(402), "no credit"),
        (HttpError(429, code="insufficient_quota"), "no credit"),
        (HttpError(404), "retired or misspelt"),
        (HttpError(413), "llm.max_request_mb"),
    ],
)
async def test_what_waiting_cannot_mend_is_not_retried_and_is_explained_in_a_line(refusal, message):
    with ChatServer([refusal]) as server:
        error = await failure(server)
    assert message in str(error)
    assert str(error).isprintable()
    assert len(str(error)) < 500
    assert KEY not in "".join(traceback.format_exception(error))
    assert len(server.requests) == 1


@pytest.mark.parametrize("kind", [AnthropicServer, ChatServer])
@pytest.mark.parametrize("limit", [{"max_images": 1}, {"max_image_side": 50}, {"max_body_bytes": 200}])
async def test_a_request_past_the_providers_limits_names_the_setting(kind, limit):
    with kind(["OK"], **limit) as server:
        assert "llm.max_images" in str(await failure(server, [UserMessage([screenshot(), screenshot()])]))


async def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening.getsockname()[1]}"
        settings = LLMSettings(reasoning_model="openai:m", max_retries=1, max_retry_wait=0.01)
        variables = {"OPENAI_BASE_URL": f"http://me:hunter2@{address}/v1", "OPENAI_API_KEY": "sk-test"}
        async with LLM(settings, variables) as llm:
            with pytest.raises(ModelError, match=f"Cannot reach openai:m at http://{address}/v1.*2 tries"):
                await llm.complete("Hello")


async def test_a_server_that_never_answers_times_out():
    release = threading.Event()
    with ChatServer(lambda _: (release.wait(60), "Too late.")[-1]) as server:
        error = await failure(server, request_timeout=0.2, max_retries=0)
        release.set()
    assert "did not answer in time" in str(error)


async def test_a_wait_can_be_cancelled():
    waiting = asyncio.Event()
    with ChatServer([HttpError(429, retry_after=100)]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            call = asyncio.create_task(llm.metered(EventStream("run", [lambda _: waiting.set()])).complete("Hello"))
            await waiting.wait()
            call.cancel()
            await asyncio.wait([call], timeout=30)
    assert call.cancelled()


async def test_the_pace_holds_over_parallel_runs():
    llm = LLM(LLMSettings(requests_per_minute=600), {}, model=ScriptedModel(lambda _: "OK"))
    started = time.monotonic()
    await asyncio.gather(*(watched(llm)[0].complete("Hello") for _ in range(4)))
    assert time.monotonic() - started >= 0.29


@pytest.mark.filterwarnings("ignore:Model .* is deprecated")
async def test_probing_asks_each_distinct_model_once_and_reports_a_retired_one():
    with AnthropicServer(lambda _: "OK", models=["claude-sonnet-5-5"]) as server:
        async with LLM(server.settings(grounding_model="claude-sonnet-4-5"), server.variables) as llm:
            run, events = watched(llm)
            with pytest.raises(ModelError, match=r"claude-sonnet-4-5 was not found.*retired"):
                await run.probe()
    assert [request.body["model"] for request in server.requests] == ["claude-sonnet-5-5", "claude-sonnet-4-5"]
    assert of_kind(events, "model_called") == []
