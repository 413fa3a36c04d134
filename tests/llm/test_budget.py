import asyncio
import json

import pytest

from pilot.core.errors import BudgetError, UsageError
from pilot.core.settings import LLMSettings
from pilot.llm import LLM, ScriptedModel, UserMessage
from pilot.llm.providers import PROVIDERS
from tests.llm.samples import of_kind, screenshot, watched
from tests.support.providers import KEY, AnthropicServer, ChatServer, HttpError, Tokens

TWO_CENTS = Tokens(input=5000, output=1000)


def scripted(cost):
    return LLM(LLMSettings(), {}, model=ScriptedModel(lambda _: "OK", cost_usd=cost))


async def calls_until_refused(run, roles=("reasoning",) * 20):
    for made, role in enumerate(roles):
        try:
            await run.complete("Hello", role=role)
        except BudgetError:
            return made
    return None


@pytest.mark.parametrize("roles", [["reasoning"] * 3, ["reasoning", "vision", "grounding"]])
async def test_a_cap_of_five_cents_allows_two_calls_of_two_cents_in_any_role(roles):
    with AnthropicServer(lambda _: "OK", tokens=TWO_CENTS) as server:
        async with LLM(server.settings(), server.variables) as llm:
            run, events = watched(llm, max_cost=0.05)
            assert await calls_until_refused(run, roles) == 2
    assert len(server.requests) == 2
    assert [(event.role, event.cost_usd) for event in of_kind(events, "model_called")] == [(r, 0.02) for r in roles[:2]]


async def test_a_first_call_that_is_too_large_for_the_cap_is_not_made():
    with AnthropicServer(["OK"]) as server:
        run, _ = watched(LLM(server.settings(), server.variables), max_cost=0.01)
        with pytest.raises(BudgetError, match="--max-cost"):
            await run.complete([UserMessage([screenshot()] * 8)])
    assert server.requests == []


@pytest.mark.parametrize(("cap", "spent", "calls"), [(0.3, 0, 3), (0.3, 0.1, 2), (0.05, 0, 0)])
async def test_a_cap_may_be_reached_exactly_and_counts_what_was_spent_before(cap, spent, calls):
    assert await calls_until_refused(watched(scripted(0.1), max_cost=cap, spent=spent)[0]) == calls


async def test_each_run_has_a_budget_of_its_own():
    llm = scripted(0.02)
    assert [await calls_until_refused(watched(llm, max_cost=0.05)[0]) for _ in range(2)] == [2, 2]


async def test_parallel_calls_cannot_pass_the_cap_together():
    with ChatServer(lambda _: "OK") as server:
        async with LLM(server.settings(input_price=0, output_price=60), server.variables) as llm:
            run, _ = watched(llm, max_cost=0.05)
            results = await asyncio.gather(*(run.complete("Hello") for _ in range(4)), return_exceptions=True)
    assert [isinstance(result, BudgetError) for result in results] == [False, False, True, True]


async def test_a_server_that_reports_no_usage_has_an_unknown_cost_but_still_meets_the_cap():
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "OK"}}
    body = json.dumps({"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]})
    with ChatServer(lambda _: HttpError(200, body=body.encode())) as server:
        async with LLM(server.settings(input_price=0, output_price=60), server.variables) as llm:
            run, events = watched(llm, max_cost=0.05)
            assert await calls_until_refused(run) == 2
    assert [event.cost_usd for event in of_kind(events, "model_called")] == [None, None]


@pytest.mark.parametrize(
    ("changes", "role", "cost"),
    [
        ({}, "reasoning", None),
        ({"input_price": 3, "output_price": 20}, "reasoning", 0.005),
        ({"input_price": 3, "output_price": 20, "reasoning_model": "claude-sonnet-5-5"}, "reasoning", 0.005),
        ({"input_price": 3, "output_price": 20, "vision_model": "claude-sonnet-5-5"}, "vision", 0.003),
        ({"input_price": 3, "output_price": 20, "vision_model": "another-unknown"}, "vision", 0.005),
        ({"provider": "ollama"}, "reasoning", 0),
    ],
)
async def test_the_price_settings_cover_the_reasoning_model_and_unknown_ones(changes, role, cost):
    with ChatServer(["OK"], key=None) as server:
        async with LLM(server.settings(**changes), {}) as llm:
            assert (await llm.complete("Hello", role=role)).usage.cost_usd == pytest.approx(cost)


def test_a_cap_needs_the_price_of_every_roles_model():
    llm = LLM(LLMSettings(grounding_model="anthropic:homemade"), {"ANTHROPIC_API_KEY": KEY})
    llm.validate()
    with pytest.raises(UsageError, match=r"anthropic:homemade is unknown.*input_price"):
        llm.validate(max_cost=1)


@pytest.mark.parametrize("provider", [name for name, known in PROVIDERS.items() if known.default_model])
def test_every_default_model_has_a_price(provider):
    llm = LLM(LLMSettings(), {PROVIDERS[provider].keys[0]: KEY, "AZURE_OPENAI_ENDPOINT": "http://127.0.0.1"})
    llm.validate(max_cost=1)
    assert llm.model_name() == f"{provider}:{PROVIDERS[provider].default_model}"
