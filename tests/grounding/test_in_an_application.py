"""The cascade on a real GTK window, judged by what the window logs."""

import shutil
from pathlib import Path

import pytest

from pilot.client.locating import NotLocatedError
from pilot.core.events import Grounded
from pilot.core.home import pilot_home
from pilot.llm import ScriptedModel
from pilot.storage.runs import RunStore
from pilot.storage.sightings import Sightings
from tests.support.pilots import does, workplace
from tests.support.witness import SYSTEM_PYTHON

GROUNDER = {"grounding.grounders": "showui=any"}


@pytest.fixture(scope="module")
async def place(tmp_path_factory):
    async with workplace(tmp_path_factory.mktemp("share")) as started:
        shutil.copy(Path(__file__).with_name("apps") / "icons.py", started.share)
        await started.pilot(open=f"{SYSTEM_PYTHON} icons.py log").observe()
        yield started


@pytest.fixture
def log(place):
    with Sightings(pilot_home()) as sightings:
        sightings.forget_all()
    (place.share / "log").write_text("")
    return lambda: (place.share / "log").read_text().split()


async def icons(pilot):
    return sorted(
        (it for it in (await pilot.observe()).elements if it.role == "button" and not it.caption),
        key=lambda it: it.box.x,
    )


def pointing_at(element, *decisions):
    replies, (x, y) = iter(decisions), element.box.center
    return ScriptedModel(lambda it: f"[{x / 1280:.4f}, {y / 800:.4f}]" if it.role == "grounding" else next(replies))


async def test_an_icon_costs_one_call_is_followed_when_it_moves_and_goes_with_its_runs(place, log):
    ring, _ = await icons(place.pilot())
    click, events = 'click("the ring icon")', []
    model = pointing_at(
        ring, does(click, "done()"), does(click, 'click("Swap the two")', click, 'click("Swap the two")', "done()")
    )
    pilot = place.pilot(model=model, settings=GROUNDER, on_event=events.append)
    runs = [await pilot.run("Ring", check="true") for _ in range(2)]
    assert log() == ["ring"] * 3
    assert [it.role for it in model.requests].count("grounding") == 1
    layers = [it.layer for it in events if isinstance(it, Grounded) and "ring" in it.description]
    assert layers == ["vision", "cache", "anticipation"]
    with RunStore(pilot_home()) as store, Sightings(pilot_home()) as sightings:
        assert {it.run_id for it in sightings.list()} == {it.run_id for it in runs}
        for run in runs:
            store.delete(run.run_id)
        assert sightings.count() == 0


async def test_a_remark_beside_a_number_teaches_with_no_grounder(place, log):
    pilot = place.pilot()
    with pytest.raises(NotLocatedError):
        await pilot.locate("the diamond")
    _, diamond = await icons(pilot)
    await pilot.act(f'click(element={diamond.id}, description="the diamond icon")')
    found = await pilot.locate("diamond button")
    assert ((found.x, found.y), found.layer, found.cost_usd) == (diamond.box.center, "cache", 0)


async def test_a_click_that_shows_no_effect_teaches_nothing(place, log):
    label = next(it for it in (await place.pilot().observe()).elements if it.role == "text")
    pilot = place.pilot(model=pointing_at(label), settings=GROUNDER | {"execution.effect_timeout": 0.2})
    assert (await pilot.act('click("the ring icon")'))[0].outcome == "no_effect"
    with Sightings(pilot_home()) as sightings:
        assert sightings.count() == 0


async def test_a_script_with_a_grounding_reply_is_asked_for_it_every_time(place, log):
    ring, _ = await icons(place.pilot())
    script = [does('click("the first icon")', "done()"), "({}, {})".format(*ring.box.center)]
    pilot = place.pilot(model=ScriptedModel(script * 2), settings={"llm.grounding_model": "any"})
    assert [(await pilot.run("Ring", check="true")).model_calls for _ in range(2)] == [2, 2]
    assert log() == ["ring", "ring"]


async def test_a_missing_save_button_becomes_its_shortcut_for_a_plain_click_only(place, log):
    pilot = place.pilot()
    assert (await pilot.act('double_click("the Save button")'))[0].outcome == "refused"
    (result,) = await pilot.act('click("the Save button")')
    assert (log(), "ctrl+s" in result.detail) == (["saved"], True)


@pytest.mark.parametrize(
    ("proposal", "done"), [("PRESS: ctrl+s", ["saved"]), ("CLICK: Store button", []), ("NONE", [])]
)
async def test_a_replan_is_carried_out_only_if_it_can_be(place, log, proposal, done):
    model = ScriptedModel([does('click("Store")'), proposal, does("done()")])
    pilot = place.pilot(model=model, settings={"grounding.layers": "accessibility,replan"})
    assert (await pilot.run("Store it", check="true")).model_calls == 3
    assert log() == done
