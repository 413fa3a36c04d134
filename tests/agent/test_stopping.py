"""A person stops, pauses and steers a run. xdotool stands for their keyboard."""

import asyncio

import pytest

from pilot import ScriptedModel
from tests.support.pilots import does, workplace
from tests.support.witness import Witness, eventually
from tests.support.xserver import anything_down, server_of


@pytest.fixture(scope="module")
async def place(tmp_path_factory):
    async with workplace(tmp_path_factory.mktemp("share")) as started:
        yield started


@pytest.fixture
async def witness(place):
    yield (started := await Witness.start(place.desktop, place.share))
    await started.close()


async def presses(place, key):
    await place.desktop.run(["xdotool", "key", key], 30, b"")


class Thinking(ScriptedModel):
    """Answers only when it is let."""

    def __init__(self, replies):
        super().__init__(replies)
        self.asked, self.may_answer = asyncio.Event(), asyncio.Event()

    async def complete(self, request):
        self.asked.set()
        await self.may_answer.wait()
        return await super().complete(request)


@pytest.mark.parametrize("by_key", [True, False])
@pytest.mark.parametrize(
    "action", ['hold_key("ctrl", 30)', f'type("{"a" * 60_000}", description="Notes")'], ids=["hold", "type"]
)
async def test_the_stop_key_and_a_cancel_end_input_and_leave_nothing_down(place, witness, action, by_key):
    pilot = place.pilot(model=ScriptedModel([does(action, 'click("Save button")')]))
    running = asyncio.create_task(pilot.run("Go on and on"))
    await witness.expect("key")
    await presses(place, "F12") if by_key else pilot.controls.stop()
    result = await running
    assert (result.status, result.exit_code, witness.events("pressed")) == ("stopped", 130, [])
    async with server_of(place.desktop) as server:
        await eventually(lambda: not anything_down(server))
    assert len(witness.value("Notes")) < 60_000


async def test_a_drag_that_is_stopped_lets_go_of_its_button_and_its_modifier(place, witness):
    (x, y), (to_x, to_y) = witness.box("Status").center, witness.box("Notes").center
    dragging = f'drag_to(x={x}, y={y}, to_x={to_x}, to_y={to_y}, modifiers="shift")'
    pilot = place.pilot(model=ScriptedModel([does(dragging, 'hold_key("ctrl", 30)', 'click("Save button")')]))
    running = asyncio.create_task(pilot.run("Drag it"))
    await witness.expect("click")
    pilot.controls.stop()
    assert ((await running).status, witness.events("pressed")) == ("stopped", [])
    async with server_of(place.desktop) as server:
        await eventually(lambda: not anything_down(server))


async def test_the_stop_key_ends_a_model_call_and_a_lone_action(place, witness):
    model = Thinking([])
    running = asyncio.create_task(place.pilot(model=model).run("Think"))
    await model.asked.wait()
    await presses(place, "F12")
    assert (await running).status == "stopped"
    acting = asyncio.create_task(place.pilot().act('hold_key("shift", 30)', 'type("late")'))
    while not (await asyncio.wait([acting], timeout=0.3))[0]:
        await presses(place, "F12")
    assert [(it.outcome, it.detail) for it in await acting] == [("failed", "It was stopped.")]


async def test_a_task_that_presses_f12_does_not_stop_itself(place, witness):
    model = ScriptedModel([does('press("f12")', 'type("on")', "done()")])
    assert (await place.pilot(model=model).run("Press F12", check="true")).succeeded
    assert (witness.events("key")[0]["key"], witness.value("Name")) == ("F12", "on")


async def test_what_was_decided_before_a_pause_is_decided_again_after_it(place, witness):
    model, events = Thinking([does('type("stale")'), does('type(" Lovelace")', "done()")]), []
    pilot = place.pilot(model=model, on_event=events.append)
    running = asyncio.create_task(pilot.run("Enter the name", check="true"))
    await model.asked.wait()
    await presses(place, "Pause")
    await eventually(lambda: pilot.controls.is_paused)
    model.may_answer.set()
    await eventually(lambda: any(it.kind == "paused" for it in events))
    await place.desktop.run(["xdotool", "type", "Ada"], 30, b"")
    await witness.expect_value("Name", "Ada")
    await presses(place, "Pause")
    assert ((await running).status, witness.value("Name")) == ("succeeded", "Ada Lovelace")
    assert '"Ada"' in model.requests[1].last_text


async def test_a_message_is_read_before_any_further_action_and_reaches_the_verifier(place, witness):
    model = Thinking([does('click("Save button")'), does("done()"), "VERDICT: pass"])
    pilot = place.pilot(model=model)
    running = asyncio.create_task(pilot.run("Save it"))
    await model.asked.wait()
    pilot.controls.tell("Do not save after all.")
    model.may_answer.set()
    assert ((await running).status, witness.events("pressed")) == ("succeeded", [])
    assert all("Do not save after all." in it.last_text for it in model.requests[1:])


async def test_a_message_that_comes_during_verification_is_not_lost(place):
    def judge(request):
        pilot.controls.tell("Make it 200.")
        return "VERDICT: pass"

    pilot = place.pilot(model=ScriptedModel([does("done()"), judge, does('infeasible("Too late.")')]))
    assert (await pilot.run("Enter 100")).status == "infeasible"
