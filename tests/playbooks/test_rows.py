"""Batches on a real GTK application, judged by what it has written."""

import asyncio
import gc
import json
import re
import signal
import subprocess
import sys
import uuid

import pytest

from pilot import Observation, ScriptedModel, UsageError
from pilot.playbooks.sheets import read_sheet
from tests.support.pilots import command, does
from tests.support.till import cashier, paying

# Dies as a commit of the given row is announced, before its input, or as soon as the application has answered it.
DYING = """
import os, signal, sys
from pilot import Pilot
desktop, playbook, sheet, row, moment = sys.argv[1:]
seen = []
def watch(event):
    if event.kind == moment and event.commit:
        seen.append(event)
        if len(seen) == int(row):
            os.kill(os.getpid(), signal.SIGKILL)
Pilot(desktop, on_event=watch, settings={"playbooks.step_timeout": 3}).run_playbook(playbook, rows=sheet)
"""


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        (tmp_path / "rows.csv").write_text("\n".join(lines))
        return tmp_path / "rows.csv"

    return write


@pytest.fixture
def task():
    """The journal knows a job by its task, so each test has one of its own."""
    return f"Pay {{amount}} to {{payee}} (ledger {uuid.uuid4().hex[:8]})."


@pytest.fixture
def playbook(till, tmp_path):
    path = tmp_path / f"pay-{uuid.uuid4().hex[:8]}.yaml"
    path.write_text(f"""
format: 1
parameters: {{payee: {{example: Ada}}, amount: {{example: 100}}}}
steps:
  - {{do: 'type("{{payee}}", overwrite=True)', target: {{role: textbox, name: Payee}}}}
  - {{do: 'type("{{amount}}", overwrite=True)', target: {{role: textbox, name: Amount}}}}
  - {{do: click(), target: {{role: button, name: Save}}, then: {{shows: 'Payment {{#}} saved.'}}}}
check: {till.check}
""")
    return path


async def test_the_model_works_one_row_and_the_same_command_again_writes_nothing_twice(till, task, sheet, tmp_path):
    rows = sheet("\ufeffPayments;", "", " PAYEE ;Amount", "Ada;100", "Bob;lots", "", "=Cy;007", "Ada;100")
    arguments = {"check": till.check, "rows": rows, "out": tmp_path / "out.xlsx", "junit": tmp_path / "out.xml"}
    told = f"cat > {tmp_path}/told.json; echo {{status}} > {tmp_path}/status"
    result = await till.pilot(model=cashier()).run(task, on_finish=told, replay=True, **arguments)
    assert till.writes() == ["paid|Ada|100", "paid|=Cy|007", "paid|Ada|100"]
    assert (result.status, result.model_calls) == ("failed", 1)
    assert [(it.row, it.line, it.status) for it in result.rows] == [
        (1, 4, "succeeded"), (2, 5, "failed"), (3, 7, "succeeded"), (4, 8, "succeeded"),
    ]  # fmt: skip
    written = [row.values for row in read_sheet(tmp_path / "out.xlsx").rows]
    assert "must be a number" in written[1]["reason"]
    assert (written[2]["payee"], written[2]["amount"], written[2]["status"]) == ("=Cy", "007", "succeeded")
    assert 'failures="1"' in (tmp_path / "out.xml").read_text()
    assert json.loads((tmp_path / "told.json").read_text())["run_id"] == result.run_id
    assert (tmp_path / "status").read_text() == "failed\n"

    assert 'type(text="{payee}"' in await till.pilot().save_playbook(result.run_id, "from-the-batch")

    for same in (rows, tmp_path / "out.xlsx"):
        again = await till.pilot(impatient=True).run(task, check=till.check, rows=same, replay=True)
        assert [it.skipped for it in again.rows] == [True, False, True, True]
    assert len(till.writes()) == 3

    await till.pilot().run(task, check=till.check, rows=sheet("payee,amount", "Ada,100"), again=True, replay=True)
    assert len(till.writes()) == 4


async def test_a_row_that_differs_where_no_step_follows_goes_to_the_model_and_is_learned_too(till, task, sheet):
    rows = sheet("payee,amount,urgent", "Ada,100,yes", "Bob,200,no", "Cy,300,yes", "Di,400,no")
    result = await till.pilot(model=cashier()).run(task + " Urgent: {urgent}", check=till.check, rows=rows)
    assert till.writes() == ["paid|Ada|100|urgent", "paid|Bob|200", "paid|Cy|300|urgent", "paid|Di|400"]
    assert (result.status, result.model_calls) == ("succeeded", 2)


async def test_an_ambiguous_first_row_is_not_learned_from(till, task, sheet):
    result = await till.pilot(model=cashier()).run(
        task, check=till.check, rows=sheet("payee,amount", "7,7", "A,8", "B,9")
    )
    assert (till.writes(), result.model_calls) == (["paid|7|7", "paid|A|8", "paid|B|9"], 2)


async def test_a_column_that_the_playbook_knows_nothing_of_halts_the_rows_that_differ(till, playbook, sheet):
    with pytest.raises(UsageError, match="differ in currency"):
        await till.pilot().run_playbook(playbook, rows=sheet("payee,amount,currency", "Bob,5,EUR", "Cy,6,USD"))
    rows = sheet("payee,amount,currency", "Cy,6,USD", "Ada,100,EUR")
    result = await till.pilot().run_playbook(playbook, rows=rows)
    assert ([it.status for it in result.rows], till.writes()) == (["halted", "succeeded"], ["paid|Ada|100"])
    assert '--ignore "currency"' in result.rows[0].reason
    assert (await till.pilot().run_playbook(playbook, rows=rows, ignore=["Currency"])).succeeded


async def test_a_missing_column_or_a_repeated_key_is_named_before_anything_runs(till, task, sheet):
    with pytest.raises(UsageError, match="amount"):
        await till.pilot().run(task, rows=sheet("payee,sum", "Ada,1"))
    with pytest.raises(UsageError, match=r"The check names .amont."):
        await till.pilot().run(task, rows=sheet("payee,amount", "Ada,1"), check="awk '{print}' log | grep {amont}")
    with pytest.raises(UsageError, match=r"Lines 2 and 3 .* same key"):
        await till.pilot().run(task, rows=sheet("payee,amount", "Ada,1", "Ada,2"), key="Payee")
    assert till.writes() == []


@pytest.mark.parametrize("moment", ["action_started", "action_finished"])
async def test_a_row_killed_at_its_commit_is_checked_and_written_exactly_once(till, playbook, sheet, moment):
    rows = sheet("payee,amount", "Al,1", "Bo,2", "Cy,3")
    dying = [sys.executable, "-c", DYING, till.place.name, playbook, rows, "2", moment]
    assert (await asyncio.to_thread(subprocess.run, dying)).returncode == -signal.SIGKILL
    resumed = await asyncio.to_thread(command, "resume", "last", "--json")
    assert till.writes() == ["paid|Al|1", "paid|Bo|2", "paid|Cy|3"]
    assert (resumed.returncode, [it["status"] for it in resumed.json["rows"]]) == (0, ["succeeded"] * 3)
    assert ("it is done again" in resumed.stderr) == (moment == "action_started")


async def test_a_write_that_nothing_confirms_is_reported_in_doubt_and_never_sent_again(till, playbook, sheet):
    await till.arrange(hangs_on="Bo")
    playbook.write_text(playbook.read_text().partition("check:")[0])
    rows = sheet("payee,amount", "Al,1", "Bo,2", "Cy,3")
    for _ in range(2):
        result = await till.pilot(impatient=True).run_playbook(playbook, rows=rows)
        assert [it.status for it in result.rows] == ["unverified", "halted", "unverified"]
    assert till.writes() == ["paid|Al|1", "paid|Bo|2", "paid|Cy|3"]


async def test_a_batch_gives_up_when_row_after_row_breaks_and_can_be_resumed(till, playbook, sheet):
    await till.arrange(buttons=["Delete"])
    settings = {"playbooks.step_timeout": 0.2, "playbooks.give_up_after": 1}
    pilot = till.place.pilot(settings=settings)
    result = await pilot.run_playbook(playbook, rows=sheet("payee,amount", "Al,1", "Bo,2"))
    assert (result.status, [it.status for it in result.rows]) == ("halted", ["halted", "stopped"])
    await till.arrange()
    assert (await till.pilot().resume(result.run_id)).succeeded
    assert till.writes() == ["paid|Al|1", "paid|Bo|2"]


async def test_a_line_break_in_a_value_does_not_send_the_form(till, playbook, sheet):
    result = await till.pilot().run_playbook(playbook, rows=sheet("payee,amount", '"Al\nBo",1'))
    assert (result.status, till.writes()) == ("halted", [])
    assert "line break" in result.rows[0].reason


async def test_a_key_added_later_or_a_note_beside_a_row_does_not_make_it_a_new_one(till, playbook, sheet):
    async def statuses(note, **more):
        result = await till.pilot().run_playbook(playbook, rows=sheet("payee,amount,note", f"Al,1,{note}"), **more)
        return [it.status for it in result.rows]

    assert await statuses("", ignore=["note"]) == await statuses("", ignore=["note"], key="payee") == ["succeeded"]
    assert await statuses("done", ignore=["note"]) == ["halted"]
    assert till.writes() == ["paid|Al|1"]


async def test_what_one_row_has_ticked_is_not_saved_with_the_next(till, playbook, sheet):
    await till.arrange(keeps_values=True)
    tick = "{do: click(), target: {name: Urgent}, then: {state: checked}}"
    condition = f"  - {{if: {{value: '{{payee}}', equals: Al}}, steps: [{tick}]}}\n  - {{do: click()"
    playbook.write_text(playbook.read_text().replace("  - {do: click()", condition))
    result = await till.pilot(impatient=True).run_playbook(playbook, rows=sheet("payee,amount", "Al,1", "Bo,2"))
    assert (result.status, till.writes()) == ("halted", ["paid|Al|1|urgent"])


async def test_a_figure_that_nothing_gives_is_replayed_only_for_the_values_that_two_rows_agreed_on(till, task, sheet):
    def respond(request):
        amount, payee = re.search(r"Task: Pay (\S+) to (\w+)", request.messages[0].text).groups()
        return does(*paying(f"{payee} {len(payee) * 1111}", amount), "done()")

    rows = sheet("payee,amount", "Al,10", "Al,20", "Al,30", "Cyd,40")
    check = f'grep -q "^paid|{{payee}} [0-9]*|{{amount}}" {till.log}'
    result = await till.pilot(model=ScriptedModel(respond)).run(task, check=check, rows=rows)
    assert (till.writes()[2:], result.model_calls) == (["paid|Al 2222|30", "paid|Cyd 3333|40"], 3)


async def test_a_finished_row_lets_go_of_its_screens_without_a_collection(till, playbook, sheet):
    def screens():
        return sum(type(it) is Observation for it in gc.get_objects())

    counts = []
    pilot = till.pilot(on_event=lambda event: event.kind == "row_finished" and counts.append(screens()))
    gc.disable()
    try:
        await pilot.run_playbook(playbook, rows=sheet("payee,amount", *(f"P{it},1" for it in range(6))))
    finally:
        gc.enable()
    assert len(till.writes()) == 6
    assert counts[-1] <= counts[1] + 1
