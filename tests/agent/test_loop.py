"""Whole runs on a real desktop, with a scripted model."""

import asyncio
import io
import re
from pathlib import Path

import PIL.Image
import pytest

from pilot import ScriptedModel
from pilot.core.geometry import Size
from pilot.core.home import pilot_home
from pilot.llm import Reply, ToolCall
from pilot.storage.runs import RunStore
from tests.support.pilots import does, workplace
from tests.support.witness import Witness, eventually

PASS, FAIL = "REASON: It is there.\nVERDICT: pass", "REASON: Name is empty.\nVERDICT: fail"
QUICK = {"execution.effect_timeout": 0.3}


@pytest.fixture
async def witness(place):
    return await Witness.start(place.desktop, place.share)


def stored(result, kind):
    with RunStore(pilot_home()) as store:
        return [event for event in store.events(result.run_id) if event.kind == kind]


@pytest.mark.parametrize("old_content", [None, "goodbye"])
async def test_claiming_success_at_once_fails_and_names_the_check(place, old_content):
    if old_content:
        (place.share / "out.txt").write_text(old_content)
    model, check = ScriptedModel(lambda _: does("done()")), f"grep -qx hello {place.share}/out.txt"
    result = await place.pilot(model=model).run("Write hello to out.txt", check=check)
    assert (result.status, result.exit_code, result.steps) == ("failed", 1, 4)
    assert check in result.reason
    assert all(check in request.last_text for request in model.requests[1:])


async def test_a_rejected_claim_can_be_made_good(place, witness):
    model = ScriptedModel([does("done()"), FAIL, does('type("Ada")', 'done("Entered Ada.")'), PASS])
    result = await place.pilot(model=model).run("Enter Ada")
    assert (result.status, result.summary, result.model_calls) == ("succeeded", "Entered Ada.", 4)
    assert "Name is empty" in model.requests[2].last_text
    first, last = model.requests[3].images
    assert (model.requests[3].role, first == model.requests[1].images[0], first == last) == ("vision", True, False)


async def test_endings_that_nothing_confirmed_are_not_successes(place):
    async def ending(*replies, **options):
        result = await place.pilot(model=ScriptedModel(replies), settings=QUICK).run("Do it", **options)
        return result.status, result.exit_code

    assert await ending(does("done()"), verify="none") == ("unverified", 3)
    assert await ending(does("done()"), check="no-such-checker") == ("unverified", 3)
    assert await ending(does("done()"), "Looks good to me.") == ("unverified", 3)
    assert await ending(does("done()"), "VERDICT: unsure", check="true", verify="visual") == ("unverified", 3)
    assert await ending(does('infeasible("No such file.")'), check="true") == ("infeasible", 1)
    assert await ending(does('expect(text="Saved")', "done()"), check="true") == ("failed", 1)
    assert await ending(does("wait(0)"), does("wait(0)"), check="true", max_steps=2) == ("out_of_budget", 1)
    assert await ending(does("wait(60)"), check="true", timeout=1) == ("out_of_budget", 1)
    assert await ending() == ("error", 1)


async def test_the_cost_cap_counts_the_judge_too(place):
    model = ScriptedModel([does("done()"), FAIL, does("done()"), PASS], cost_usd=0.02)
    result = await place.pilot(model=model).run("Do it", max_cost=0.05)
    assert (result.status, result.cost_usd, len(model.requests)) == ("out_of_budget", pytest.approx(0.04), 2)


async def test_malformed_replies_send_no_input_and_three_in_a_row_end_the_run(place, witness):
    marker = place.share / "marker"
    malformed = [
        "",
        "I think that I should click Save.",
        'ACTION: click("Save")\nACTION: type("cut of',
        '{"click": {"element": 1}}',
        does("click(start_box='=')"),
        Reply(tool_calls=[ToolCall("click", {"description": "Save"}), ToolCall("teleport")]),
        does('click("Save")', "click(element=999)"),
        does(f"click(x=open('{marker}','w').write('1'), y=1)"),
    ]
    script = [reply for index, bad in enumerate(malformed) for reply in (bad, does(f'remember("{index}")'))]
    model = ScriptedModel([*script, *malformed[:3]])
    result = await place.pilot(model=model).run("Save")
    assert (result.status, result.steps) == ("error", len(script) + 3)
    assert "3 unusable replies in a row" in result.reason
    problems = [event.problem for event in stored(result, "decided")]
    assert all(problems[step] and problems[step] in model.requests[step + 1].text for step in range(0, len(script), 2))
    assert (witness.events("click"), witness.events("key"), marker.exists()) == ([], [], False)


async def test_a_reply_stops_at_its_first_failure_and_every_call_is_answered(place, witness):
    calls = [ToolCall("type", {"text": "x", "description": "Reference"}), ToolCall("click", {"description": "Save"})]
    model = ScriptedModel([Reply(tool_calls=calls), does('infeasible("Read-only.")')])
    await place.pilot(model=model).run("Change the reference")
    answers = [part.text for part in model.requests[1].messages[-1].parts[:2]]
    assert (answers[0].startswith("failed."), answers[1].startswith("Not run")) == (True, True)
    assert witness.events("pressed") == []


async def test_clicking_a_dead_label_with_jitter_is_warned_of_and_then_stuck(place, witness):
    x, y = witness.box("Status").center
    model = ScriptedModel([does(f"click({x + jitter}, {y})") for jitter in (0, 2, -2, 1, 0, 2)])
    result = await place.pilot(model=model, settings=QUICK).run("Click")
    assert (result.status, len(witness.events("click"))) == ("stuck", 5)
    assert ["Try another way" in request.last_text for request in model.requests[:3]] == [False, False, True]


async def test_the_same_action_on_a_changing_screen_is_no_loop(place, witness):
    model = ScriptedModel([*[does('type("a")')] * 8, does("done()")])
    assert (await place.pilot(model=model).run("Type", check="true")).succeeded
    assert witness.value("Name") == "a" * 8


async def test_a_point_on_a_4k_screen_lands_where_the_model_meant_even_after_the_window_moved(share):
    async with workplace(share, size=Size(3840, 2160)) as place:
        witness = await Witness.start(place.desktop, share, at=(2800, 1500))
        box = witness.box("Save")
        x, y = box.center.x // 3, box.center.y // 3

        class Slow(ScriptedModel):
            async def complete(self, request):
                if len(self.requests) == 1:
                    await place.desktop.run(["xdotool", "windowmove", str(witness.window), "2600", "1400"], 30, b"")
                    await eventually(lambda: witness.box("Save") != box)
                return await super().complete(request)

        model = Slow([does(f"click({x}, {y})"), does(f"click({x}, {y})", "done()")])
        await place.pilot(model=model, settings=QUICK).run("Save twice", check="true")
    assert PIL.Image.open(io.BytesIO(model.requests[0].images[0].data)).size == (1280, 720)
    assert (witness.events("click")[0]["x"], witness.events("click")[0]["y"]) == (3 * x, 3 * y)
    assert [event["widget"] for event in witness.events("pressed")] == ["Save", "Save"]


async def test_a_step_is_stored_with_its_target_its_unsubstituted_arguments_and_its_spans(place, witness):
    x, y = witness.box("Save").center
    reading = 'read(description="Reference", name="ref")'
    model = ScriptedModel(
        [does(reading, 'type("{ref}")', f"click({x}, {y})", "zoom([0, 0, 200, 100])"), does("done()")]
    )
    result = await place.pilot(model=model).run("Copy the reference", check="true")
    _, typed, clicked, *_ = stored(result, "action_finished")
    assert (result.outputs, typed.arguments, witness.value("Name")) == ({"ref": "fixed"}, {"text": "{ref}"}, "fixed")
    (target,) = clicked.targets
    assert (target.role, target.name, target.window, target.patch is None) == ("button", "Save", "Witness", False)
    observations = {event.observation: event.snapshot for event in stored(result, "observed")}
    texts = [[it.name for it in observations[key].elements] for key in (clicked.before, clicked.after)]
    assert ["Save was pressed" in names for names in texts] == [False, True]
    assert {event.name for event in stored(result, "span_ended")} == {
        "observe",
        "model",
        "ground",
        "act",
        "settle",
        "verify",
    }
    assert len(model.requests[1].images) == 3
    assert "Copy the reference" in Path(result.report).read_text()


async def test_a_text_only_model_gets_a_description_and_the_grounder_gives_points(place, witness):
    x, y = witness.box("Delete").center
    answers = {"vision": iter(["A form.", "A form."]), "grounding": iter([f"({x * 1000 // 1280}, {y * 1000 // 800})"])}
    answers["reasoning"] = iter([does('click("the thing that discards")'), does("done()")])
    model = ScriptedModel(lambda request: next(answers[request.role]))
    settings = {"llm.text_only": True, "llm.tool_calls": False, "grounding.coordinates": "thousand"}
    assert (await place.pilot(model=model, settings=settings, approve="all").run("Discard", check="true")).succeeded
    asked = next(request for request in model.requests if request.role == "reasoning")
    assert (list(asked.images), list(asked.tools), '"A form."' in asked.text) == ([], [], True)
    assert "press(key, repeat=)" in asked.system
    assert [event["widget"] for event in witness.events("pressed")] == ["Delete"]


async def test_a_secret_is_typed_but_never_sent_stored_or_shown(place, witness, monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN", "canary-7Qx")
    reading = does('read(description="Name", name="name")', "done()")
    model = ScriptedModel([does('type("{{TOKEN}}")'), reading, PASS])
    pilot = place.pilot(model=model, secrets="TOKEN", record_llm=tmp_path / "replies.jsonl")
    result = await pilot.run("Enter canary-7Qx")
    assert (witness.value("Name"), result.outputs) == ("canary-7Qx", {"name": "{{TOKEN}}"})
    files = [tmp_path / "replies.jsonl", *(path for path in pilot_home().rglob("*") if path.is_file())]
    texts = [repr(stored(result, "observed")), result.model_dump_json(), *(request.text for request in model.requests)]
    assert not any(b"canary" in path.read_bytes() for path in files)
    assert not any("canary" in text for text in texts)
    field = PIL.Image.open(io.BytesIO(model.requests[2].images[-1].data)).crop(witness.box("Name").grown(-6).corners)
    assert field.convert("L").getextrema()[1] < 70


async def test_a_cancelled_run_is_stored_as_stopped_and_its_keys_rise(place, witness):
    events = []
    pilot = place.pilot(model=ScriptedModel([does('hold_key("ctrl", 60)')]), on_event=events.append)
    running = asyncio.create_task(pilot.run("Hold"))
    await witness.expect("key")
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert (await witness.expect("key_up"))[-1]["key"] == "Control_L"
    assert events[-1].result.status == "stopped"

    model = ScriptedModel([does('infeasible("Enough.")')])
    assert (await place.pilot(model=model).resume(events[-1].run_id)).steps == 2
    assert re.search(r"hold_key.*may or may not have taken effect", model.requests[0].text)


async def test_a_display_that_vanishes_ends_the_run_and_keeps_its_trace(place):
    class Saboteur(ScriptedModel):
        async def complete(self, request):
            await place.desktop.stop()
            return await super().complete(request)

    result = await place.pilot(model=Saboteur([does("click(5, 5)")])).run("Click")
    assert (result.status, result.reason.startswith("Display unavailable")) == ("error", True)
    assert (len(stored(result, "decided")), stored(result, "action_started")) == (1, [])
