import pytest

from pilot.actions.values import Values
from pilot.client.ledger import standing_of
from pilot.storage.journal import Entry
from pilot.verification.check import CommandCheck, LocalShell

PROVABLE = {"commits": 1, "presence_shows": True, "absence_shows": True}


@pytest.mark.parametrize(
    ("entry", "check", "standing"),
    [
        ({"status": "halted"}, None, None),
        ({"status": "succeeded", "commits": 1}, "false", "succeeded"),
        ({"status": "succeeded", "commits": 1, "check": "of another system"}, "false", "halted"),
        (PROVABLE | {"check": "in another folder"}, "false", "halted"),
        ({"commits": 1}, None, "halted"),
        (PROVABLE, "true", "succeeded"),
        (PROVABLE, "false", None),
        (PROVABLE, "no-such-command", "halted"),
        ({"commits": 1}, "true", "halted"),
        (PROVABLE | {"absence_shows": False}, "false", "halted"),
        (PROVABLE | {"saved": True}, "false", "halted"),
        ({"commits": 1, "saved": True}, None, "unverified"),
        (PROVABLE | {"status": "failed"}, "false", "failed"),
        (PROVABLE | {"status": "halted"}, "true", "succeeded"),
        ({"commits": 1, "status": "failed", "rejected": True}, None, "failed"),
        ({"commits": 1, "status": "failed", "rejected": True, "content": "before it was corrected"}, None, None),
    ],
)
async def test_a_row_runs_again_only_where_nothing_can_have_been_written(entry, check, standing, tmp_path):
    shell = LocalShell(str(tmp_path))
    now = Entry(batch_id="new", run_id="r", content="c")
    earlier = now.model_copy(update={"batch_id": "old"} | entry)
    found = await standing_of(earlier, now, check and CommandCheck(check, Values(), 30, shell), 0)
    await shell.close()
    assert (found and found[0]) == standing
