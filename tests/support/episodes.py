"""Made-up runs, stored and remembered as real ones are."""

import time

from pilot.core.events import ActionFinished
from pilot.core.geometry import Box
from pilot.core.target import Target
from pilot.memory.narrative import remember
from pilot.storage.runs import RunStore
from tests.support.events import finished, observed, record, stamped, started


def did(verb, role="", name="", outcome="changed", detail="", app="editor", **arguments):
    targets = [Target(role=role, name=name, app=app, box=Box(10, 20, 40, 20))] if role else []
    return ActionFinished(
        name=verb, arguments=arguments, text=f"{verb}({arguments})", targets=targets, before="o1",
        points=[it.box.center for it in targets], outcome=outcome, detail=detail,
    )  # fmt: skip


def events_of(run_id, task, *actions, status="succeeded", days_ago=0, values=None, **result):
    steps = [[started(task, options={"values": values or {}}), observed("o1")], *([it] for it in actions)]
    return stamped(run_id, [*steps, [finished(status, task=task, **result)]], time.time() - 86400 * days_ago)


def remembered(home, run_id, task, *actions, **ending):
    events = events_of(run_id, task, *actions, **ending)
    with RunStore(home) as store:
        record(store, events)
    remember(home, events[-1].result)


def stored_bytes(home):
    """Of every file, in lower case, as the search index keeps its words."""
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
