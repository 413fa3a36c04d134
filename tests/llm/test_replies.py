"""Whatever a model says comes back as a reply, and can be sent to it again."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_ai.messages import ModelResponse, ToolCallPart

from pilot.llm import LLM, Usage, UserMessage
from pilot.llm.wire.translation import to_reply
from tests.llm.samples import CLICK, answering
from tests.support.providers import Answer, AnthropicServer, Call, ChatServer


async def round_trip(kind, answer):
    with kind([answer, "Sorry."]) as server:
        async with LLM(server.settings(), server.variables) as llm:
            reply = await llm.complete("Go.", tools=[CLICK])
            await llm.complete([UserMessage(["Go."]), reply, answering(reply, "Try again.")], tools=[CLICK])
    assert server.rejections == []
    return reply


@pytest.mark.parametrize("kind", [AnthropicServer, ChatServer])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(thinking=None),
        Answer(" \n"),
        Answer(" ", [Call("click")]),
        Answer(stop="max_tokens"),
        Answer(stop="refusal"),
        Answer("I will cli", stop="max_tokens"),
        Answer("Half an emoji: \ud83d"),
        Answer(calls=[Call("click", {"text": "\ud83d"})]),
        Answer(calls=[Call("agent.click(7)")]),
        Answer(calls=[Call("click", id=""), Call("click", id="same"), Call("click", id="same")]),
    ],
)
async def test_an_odd_reply_is_returned_and_accepted_as_history(kind, answer):
    reply = await round_trip(kind, answer)
    assert reply.stop == (answer.stop or "end")
    assert [call.name for call in reply.tool_calls] == [call.name for call in answer.calls]
    assert len({call.id for call in reply.tool_calls} - {""}) == len(answer.calls)


@pytest.mark.parametrize("arguments", ['{"text": "cut of', "[1, 2]", "element=7", '{"x": NaN}', "[" * 5000])
async def test_arguments_that_are_not_a_json_object_come_back_as_text(arguments):
    reply = await round_trip(ChatServer, Answer(calls=[Call("click", arguments)]))
    assert reply.tool_calls[0].arguments == arguments


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.dictionaries(st.text(), st.text() | st.integers() | st.none()), st.integers(1, 20))
def test_arguments_are_parsed_exactly_and_never_completed_when_cut_off(arguments, lost):
    def parsed(text):
        return to_reply(ModelResponse([ToolCallPart("type", text)]), Usage()).tool_calls[0].arguments

    text = json.dumps(arguments)
    cut = text[:-lost] or "{"
    assert (parsed(text), parsed(cut)) == (arguments, cut)
