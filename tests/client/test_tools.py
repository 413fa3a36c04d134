import asyncio
from enum import Enum

import pytest

from pilot import AsyncPilot, Pilot, ScriptedModel, UsageError, tool
from pilot.llm import Reply, ToolCall
from tests.support.pilots import does


class Unit(Enum):
    BOX = "box"


async def test_a_tool_is_offered_with_its_schema_and_called_with_checked_arguments(place):
    received = []

    @tool(params={"copy": "How many."})
    async def order(copy: int, unit: Unit = Unit.BOX, *, note: str | None = None) -> dict:
        """Order parts."""
        received.append((copy, unit, note))
        return {"id": 7}

    good, bad = (Reply(tool_calls=[ToolCall("order", it)]) for it in ({"copy": "3", "unit": "box"}, {"copy": "many"}))
    model = ScriptedModel([bad, good, does("done()")])
    assert (await place.pilot(model=model, tools=[order]).run("Order", check="true")).succeeded
    (offered,) = [it for it in model.requests[0].tools if it.name == "order"]
    assert (offered.description, offered.parameters["required"]) == ("Order parts.", ["copy"])
    assert offered.parameters["properties"]["copy"] == {"type": "integer", "description": "How many."}
    assert received == [(3, Unit.BOX, None)]
    assert 'Returned {"id":7}' in model.requests[2].last_text


async def test_a_tool_that_raises_fails_its_step_and_a_risky_one_needs_approval(place):
    @tool
    def broken():
        raise KeyError("bolts")

    @tool(risky=True)
    def wipe():
        raise AssertionError("It ran.")

    pilot = place.pilot(tools=[broken, wipe])
    assert [(it.outcome, it.detail) for it in await pilot.act("broken()")] == [("failed", "KeyError: \"'bolts'\"")]
    assert (await pilot.act("wipe()"))[0].outcome == "refused"


async def test_a_method_of_a_blocking_pilot_may_act_in_the_middle_of_a_run(place):
    class Clerk(Pilot):
        @tool
        def stamp(self, name: str) -> str:
            return self.act(f'shell("touch {name}")')[0].outcome

    def work():
        model = ScriptedModel([does('stamp("made")', "done()"), "Hello."])
        with Clerk(place.name, model=model, approve="all") as clerk:
            return clerk.run("Stamp it", check=f"test -e {place.share}/made").status, clerk.llm.complete("Hi").text

    assert await asyncio.to_thread(work) == ("succeeded", "Hello.")


def click(): ...
def varying(*parts): ...
def opaque(lock: asyncio.Lock): ...


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (click, "already an action named click"),
        (varying, "by name"),
        (opaque, "cannot be written as JSON"),
        (lambda: None, "needs a name"),
    ],
)
def test_a_function_that_cannot_be_a_tool_is_a_usage_error(function, message):
    with pytest.raises(UsageError, match=message):
        AsyncPilot(tools=[function])


def test_both_classes_have_the_same_methods():
    assert {it for it in dir(Pilot) if it[0] != "_"} == {it for it in dir(AsyncPilot) if it[0] != "_"}
