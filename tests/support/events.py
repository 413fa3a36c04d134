"""Events of made-up runs, for the tests of whatever subscribes to them."""

from PIL import Image

from pilot.core.element import Element, Snapshot, Window
from pilot.core.events import (
    ActionFinished,
    ActionStarted,
    Decided,
    ModelCalled,
    Noticed,
    Observed,
    RunFinished,
    RunStarted,
    SpanEnded,
    Verified,
)
from pilot.core.geometry import Box, Point, Size
from pilot.core.picture import Picture
from pilot.core.result import RunResult
from pilot.core.target import Target

START = 1_700_000_000.0
SAVE = Box(40, 30, 80, 20)
HOSTILE = (
    "<script>alert(1)</script>\"'><img src=x onerror=alert(1)></style>{{7*7}} [bold red]x[/nope] :smile: "
    "\x1b[2J\x1b]0;title\x07\x9b31m\r\x08\x00\u202e\ud83d end"
)


def picture(colour, size=(320, 200)):
    return Picture.of(Image.new("RGB", size, colour))


def started(task="Save the note", **fields):
    return RunStarted(task=task, **{"desktop": "sandbox", "model": "test:model"} | fields)


def observed(name, colour="white", size=(320, 200), text="Save", elements=1):
    area = Box(0, 0, *size)
    snapshot = Snapshot(
        Size(*size),
        windows=(Window(1, text, area, area, app="editor", active=True),),
        elements=tuple(
            Element("button", text, SAVE.shifted(0, number), states=("focused",), window=1, id=number + 1)
            for number in range(elements)
        ),
        url=text,
    )
    return Observed(observation=name, snapshot=snapshot, screenshot=picture(colour, size))


def called(cost=0.01):
    return ModelCalled(role="reasoning", model="test:model", input_tokens=1000, output_tokens=50, cost_usd=cost)


def clicked(before, after, text="click(element=1)", name="Save", box=SAVE, outcome="changed", **ending):
    """The two events of a click."""
    target = Target(role="button", name=name, box=box, patch=picture("grey", (8, 8)), offset=Point(2, 3))
    call = {"name": "click", "arguments": {name: text}, "text": text, "targets": [target], "points": [box.center]}
    return ActionStarted(**call, before=before), ActionFinished(
        **call, before=before, after=after, outcome=outcome, **ending
    )


def finished(status="succeeded", **fields):
    return RunFinished(result=RunResult(run_id="", status=status, **fields))


def stamped(run_id, steps, at=START, first_step=0):
    """One list of events from a list for each step, a second apart."""
    events = []
    for number, step in enumerate(steps, first_step):
        for event in step:
            stamp = {"run_id": run_id, "step": number, "at": at + len(events)}
            if isinstance(event, RunFinished):
                stamp["result"] = event.result.model_copy(update={"run_id": run_id})
            events.append(event.model_copy(update=stamp))
    return events


def whole_run(run_id="abc123", text="Save the note", colour="white", at=START):
    """A run of two steps that succeeds, with `text` wherever a user, a screen or a model has a say."""
    begin, end = clicked("o1", "o2", text, text, detail=text, outputs={text: text}, evidence=picture("blue", (60, 40)))
    totals = {"steps": 2, "model_calls": 2, "input_tokens": 2000, "output_tokens": 100, "cost_usd": 0.02}
    steps = [
        [started(text, desktop=text, model=text, options={"open": [text]}), Noticed(text=text)],
        [
            observed("o1", colour, text=text),
            SpanEnded(name="observe", seconds=0.25),
            called(),
            SpanEnded(name="model", seconds=1.5),
            Decided(observation="o1", thought=text, actions=[text]),
            begin,
            observed("o2", "green", text=text),
            end,
        ],
        [
            called(),
            Decided(observation="o2", thought=text, actions=["done()"]),
            ActionFinished(name="done", text="done()", outcome="confirmed"),
            Verified(channel="check", passed=True, reason=text),
            finished(task=text, summary=text, outputs={text: text, "rows": [[text], [text]]}, seconds=14, **totals),
        ],
    ]
    return stamped(run_id, steps, at)


def record(store, events):
    for event in events:
        store.record(event)
    return events[0].run_id
