"""Actions on a real GTK application, judged by what it received."""

import asyncio

import pytest

from pilot.core.geometry import Size
from tests.support.pilots import number_of, workplace
from tests.support.witness import Witness, eventually

QUICK = {"execution.effect_timeout": 2}


@pytest.fixture
async def witness(place):
    return await Witness.start(place.desktop, place.share)


def outcomes(results):
    return [result.outcome for result in results]


def pressed(witness):
    return [event["widget"] for event in witness.events("pressed")]


async def move(place, witness, x, y):
    old = witness.box("Save")
    await place.desktop.run(["xdotool", "windowmove", str(witness.window), str(x), str(y)], 30, b"")
    await eventually(lambda: witness.box("Save") != old)


async def test_each_kind_of_click_arrives_as_asked(place, witness):
    pilot = place.pilot(settings={"execution.effect_timeout": 0.2})
    x, y = witness.box("Status").center
    await pilot.act(*(f"{verb}({x}, {y})" for verb in ("double_click", "triple_click", "middle_click", "right_click")))
    await pilot.act(f"click(x={x}, y={y}, modifiers=['ctrl', 'shift'])")
    clicks = await witness.expect("click", 8)
    assert [it["button"] for it in clicks] == [1, 1, 1, 1, 1, 2, 3, 1]
    assert {(it["x"], it["y"]) for it in clicks} == {(x, y)}
    assert clicks[-1]["modifiers"] == ["ctrl", "shift"]
    assert len(witness.events("triple_click")) == 1


async def test_outcomes_tell_a_read_back_effect_from_a_change_and_from_nothing(place, witness):
    results = await place.pilot(settings=QUICK).act('click("Subscribe")', 'click("Save")', 'click("Name label")')
    assert outcomes(results) == ["confirmed", "changed", "no_effect"]
    assert 'new: text "Save was pressed"' in results[1].detail
    assert (witness.value("Subscribe"), pressed(witness)) == (True, ["Save"])


async def test_typing_appends_overwrites_pastes_and_is_read_back(place, witness):
    results = await place.pilot().act(
        'type("Grüße {x} ", description="Email")',
        'type("one\\ntwo", description="Notes")',
        'type("日本", description="Email")',
        'type("old", description="Name")',
        'type("new", overwrite=True, paste=True)',
        'type("hunter2", description="Password")',
        'type("", description="Notes", overwrite=True)',
    )
    assert outcomes(results) == ["confirmed"] * 7, results
    values = [witness.value(name) for name in ("Email", "Name", "Password", "Notes")]
    assert values == ["Grüße {x} 日本", "new", "hunter2", ""]
    assert "hunter2" not in results[5].detail


@pytest.mark.parametrize("arguments", ['"abc", enter=True', '"abc\\n"', '"fixed", enter=True', '"a\\nb"'])
async def test_enter_is_not_sent_when_the_field_rejects_the_text(place, witness, arguments):
    results = await place.pilot().act(f'type({arguments}, description="Reference")', 'click("Save")')
    assert outcomes(results) == ["failed"]
    assert "Enter was not pressed" in results[0].detail
    assert (witness.events("enter"), pressed(witness)) == ([], [])


async def test_what_cannot_be_aimed_or_sent_is_refused_before_any_input(place, witness):
    pilot = place.pilot()
    await pilot.observe()
    for action in (
        "click(x=99999, y=-5)", "click(element=999)", 'click("Launch")', 'click("the button")',
        'press("ctrl+nosuchkey")', 'click("Save", modifiers=["q"])', 'focus_window("Nothing")',
        'type("a", description="Delete")',
    ):  # fmt: skip
        assert outcomes(await pilot.act(action, 'click("Save")')) == ["refused"], action
    assert (witness.events("click"), witness.events("key")) == ([], [])


async def test_a_target_that_moved_after_the_observation_is_followed(place, witness):
    pilot = place.pilot()
    save = number_of(await pilot.observe(), "Save")
    await move(place, witness, 300, 80)
    assert outcomes(await pilot.act(f"click(element={save})")) == ["changed"]
    assert pressed(witness) == ["Save"]


async def test_a_target_that_was_covered_by_its_look_alike_is_refused(place, witness):
    pilot = place.pilot()
    save = number_of(await pilot.observe(), "Save")
    cover = await Witness.start(place.desktop, place.share)
    assert cover.box("Save") == witness.box("Save")
    assert outcomes(await pilot.act(f"click(element={save})")) == ["refused"]
    assert (witness.events("click"), cover.events("click")) == ([], [])


async def test_a_window_that_took_the_focus_receives_nothing(place, witness):
    pilot = place.pilot()
    await pilot.observe()
    thief = await Witness.start(place.desktop, place.share, title="Thief", at=(650, 80))
    assert outcomes(await pilot.act('type("private")')) == ["refused"]
    assert outcomes(await pilot.act('focus_window("witn")', 'type("private")')) == ["confirmed", "confirmed"]
    assert (witness.value("Name"), thief.events("key")) == ("private", [])


async def test_menus_sliders_keys_and_the_wheel_work(place, witness):
    slider = witness.box("Volume")
    left, right, y = slider.x + 12, slider.right - 2, slider.bottom - 16
    results = await place.pilot().act(
        'click("File")', 'hover("Export")', 'click("As text")',
        f"drag_to(x={left}, y={y}, to_x={right}, to_y={y})",
        'press("ctrl+s")', 'hold_key("shift", 0.1)', 'scroll("up", 2, description="Notes")',
    )  # fmt: skip
    assert all(result.ok for result in results), results
    assert (pressed(witness), witness.value("Volume")) == (["As text", "Save"], 100)
    assert witness.events("scroll")[0]["direction"] in ("up", "smooth")
    assert witness.events("key_up")[-1]["key"] == "Shift_L"


async def test_what_was_read_can_be_typed_and_expected(place, witness):
    pilot = place.pilot(settings=QUICK)
    results = await pilot.act(
        'read(description="Reference", name="ref")',
        'type("{ref}-1", description="Name")',
        'expect(description="Name", text="{ref}-1", state="focused")',
        'expect(description="Subscribe", state="unchecked")',
        'expect(description="Error", absent=True)',
        'wait(until_text="Ready")',
        'expect(description="Subscribe", state="checked")',
    )
    assert outcomes(results) == ["confirmed"] * 6 + ["failed"]
    assert witness.value("Name") == "fixed-1"


async def test_waits_end_on_evidence_or_fail_at_their_limit(place):
    pilot = place.pilot(approve="all")
    writing = 'shell("sleep 0.5; echo ready > export.csv", background=True)'
    assert outcomes(await pilot.act(writing, 'wait(until_file="export.csv")')) == ["confirmed", "confirmed"]
    assert (place.share / "export.csv").read_text() == "ready\n"
    assert outcomes(await pilot.act('wait(0.3, until_file="never.csv")')) == ["failed"]
    assert outcomes(await pilot.act('wait(0.3, until_text="never")')) == ["failed"]


async def test_each_field_is_read_back_before_a_tab_leaves_it(place, witness):
    (result,) = await place.pilot().act('type("Ada\\ta@b.c\\n", enter=True)')
    assert (result.outcome, witness.value("Name"), witness.value("Email")) == ("confirmed", "Ada", "a@b.c")
    assert [event["widget"] for event in witness.events("enter")] == ["Email"]


async def test_an_observation_says_what_changed_since_the_last(place, witness):
    pilot = place.pilot()
    await pilot.observe()
    await pilot.act('click("Subscribe")')
    assert (await pilot.observe()).changes == ('checkbox "Subscribe" is now checked',)


@pytest.mark.parametrize("x", [2200, -150], ids=["second monitor", "negative origin"])
async def test_an_element_is_clicked_on_any_monitor_and_in_a_window_left_of_the_origin(share, x):
    async with workplace(share, size=Size(3200, 1080)) as place:
        for monitor in (["left", "1600/400x1080/270+0+0", "VNC-0"], ["right", "1600/400x1080/270+1600+0", "none"]):
            assert (await place.desktop.run(["xrandr", "--setmonitor", *monitor], 30, b"")).exit_code == 0
        witness = await Witness.start(place.desktop, share)
        await move(place, witness, x, 300)
        pilot = place.pilot()
        seen = await pilot.observe()
        await pilot.act(f"click(element={number_of(seen, 'Stall')})")
        assert (seen.snapshot.active_window.box.x - x in range(8), pressed(witness)) == (True, ["Stall"])


async def test_the_end_of_a_long_text_is_seen_by_expect_and_read(place, witness):
    pilot = place.pilot(settings=QUICK)
    await pilot.act(f'type("{"word " * 500}tail", description="Notes", paste=True)')
    results = await pilot.act('expect(text="tail")', 'read("Notes", "all")', 'expect(text="tail", absent=True)')
    assert (outcomes(results), results[1].detail.endswith('tail"')) == (["confirmed", "confirmed", "failed"], True)


async def test_keys_do_not_follow_the_focus_to_a_stranger_that_appeared_during_the_same_reply(place, witness):
    acting = asyncio.create_task(place.pilot().act('type("a")', 'wait(60, until_text="Thief")', 'type("private")'))
    await witness.expect_value("Name", "a")
    thief = await Witness.start(place.desktop, place.share, title="Thief", at=(650, 80))
    assert outcomes(await acting)[-1] == "refused"
    assert thief.events("key") == []


async def test_a_secret_at_the_end_of_a_long_text_is_masked(place, witness, monkeypatch):
    monkeypatch.setenv("TOKEN", "canary-7Qx")
    pilot = place.pilot(secrets="TOKEN")
    await pilot.act(f'type("{"word " * 500}", description="Notes", paste=True)', 'type("{{TOKEN}}")')
    assert witness.value("Notes").endswith("canary-7Qx")
    assert (await pilot.observe()).image.crop(witness.box("Notes").grown(-20).corners).getcolors(maxcolors=1)
