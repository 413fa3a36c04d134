"""What programs do to a Pilot that its examples do not show."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pilot import AsyncPilot, Pilot, PilotError, ScriptedModel, UsageError, tool
from pilot.core.home import pilot_home
from pilot.storage.runs import RunStore
from tests.support.pilots import does
from tests.support.witness import Witness, eventually


async def test_a_tool_that_exits_and_a_subscriber_that_raises_do_not_end_the_run(place, caplog):
    @tool
    def leave():
        sys.exit(2)

    model = ScriptedModel([does("leave()"), does("done()")])
    assert (await place.pilot(model=model, tools=[leave], on_event=lambda _: 1 / 0).run("Go", check="true")).succeeded
    assert "sys.exit(2)" in model.requests[1].last_text
    assert "on_event failed" in caplog.text


async def test_closing_from_another_thread_stops_the_run(place):
    events = []
    pilot = Pilot(place.name, model=ScriptedModel([does("wait(200)")]), on_event=events.append)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(pilot.run, "Wait")
        await eventually(lambda: any(event.kind == "action_started" for event in events))
        await asyncio.to_thread(pilot.close)
        with pytest.raises(PilotError, match="closed"):
            running.result(30)
    with RunStore(pilot_home()) as store:
        assert store.result(events[0].run_id).reason.startswith("It was stopped.")


async def test_actions_from_two_tasks_take_turns(place):
    witness, pilot = await Witness.start(place.desktop, place.share), place.pilot()
    results = await asyncio.gather(pilot.act('type("one ")'), pilot.act('type("two ")'))
    assert ([it.outcome for (it,) in results], witness.value("Name")) == (["confirmed"] * 2, "one two ")


@pytest.mark.parametrize(("answer", "outcome"), [(True, "confirmed"), (False, "refused"), (None, "refused")])
async def test_ask_may_answer_with_a_boolean(place, answer, outcome):
    assert (await place.pilot(ask=lambda _: answer).act('shell("true")'))[0].outcome == outcome


def test_a_password_in_the_address_is_refused_without_being_shown():
    with pytest.raises(UsageError, match="PILOT_API_KEY") as error:
        AsyncPilot(base_url="http://ada:canary@127.0.0.1:9/v1")
    assert "canary" not in str(error.value)
