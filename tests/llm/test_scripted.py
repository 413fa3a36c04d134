import pytest

from pilot.core.errors import ModelError, UsageError
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, Reply, ScriptedModel, ToolCall, UserMessage
from tests.llm.samples import answering, screenshot


async def test_replies_come_in_order_and_each_request_is_kept_as_it_was_sent():
    model = ScriptedModel([Reply("Clicking.", [ToolCall("click")]), lambda request: request.last_text.upper()])
    llm = LLM(LLMSettings(), {}, model=model)
    history = [UserMessage(["Go.", screenshot()])]

    reply = await llm.complete(history, system="Rules.")
    history += [reply, answering(reply, "Next?")]

    assert reply.tool_calls[0].id
    assert (await llm.complete(history)).text == "DONE.\nNEXT?"
    assert [request.text for request in model.requests] == ["Rules.\nGo.", "Go.\nClicking.\nDone.\nNext?"]
    assert model.requests[1].images == [screenshot()]
    with pytest.raises(ModelError, match="no reply left for call 3"):
        await llm.complete("More?")


@pytest.mark.parametrize(("messages", "role"), [([], "reasoning"), ([Reply("I")], "reasoning"), ("Go.", "judge")])
async def test_a_request_that_no_provider_would_take_is_refused(messages, role):
    with pytest.raises(UsageError):
        await LLM(LLMSettings(), {}, model=ScriptedModel(["OK"])).complete(messages, role=role)
