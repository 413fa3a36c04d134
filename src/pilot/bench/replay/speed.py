"""Replay against the floor: a script that knows the coordinates and waits on the application's own ready signal."""

from __future__ import annotations

import csv
import itertools
import statistics
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pilot.bench.apps.shop import RECENT
from pilot.bench.replay.jobs import ORDER, App, Job
from pilot.bench.replay.learning import learn, pilot_at
from pilot.bench.replay.results import Pace, ReplayReport
from pilot.bench.replay.venues import ShopVenue, opened
from pilot.core.errors import DesktopError
from pilot.core.events import ActionFinished, Event, RunFinished
from pilot.core.geometry import Point

APPS: tuple[App, ...] = ("gtk", "web")
DELAY_MS, MOST_RATIO, MOST_ADDED_MS = 300, 1.5, 150
# Each step is one click, and then perhaps a value to type.
_STEPS = {
    "New order button": None,
    "Quantity field": "quantity",
    "Customer field": "customer",
    "Reference field": "reference",
    "Express checkbox": None,
    "Save button": None,
}
_WORK = replace(
    ORDER,
    task="Enter an express order for {customer} with the reference {reference} and the quantity {quantity}.",
    write=ORDER.write_for({name: f"{{{name}}}" for name in ORDER.example} | {"product": ORDER.setup.rows[0][0]}),
    example={name: ORDER.example[name] for name in _STEPS.values() if name},
    setup=replace(ORDER.setup, suggestions=()),
)

Values = Mapping[str, str]


@dataclass
class _Seconds:
    rows: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)


async def speed(apps: Sequence[App], rows: int, report: ReplayReport, say: Callable[[str], None]) -> None:
    actions = [
        f'type("{_WORK.example[name]}", description="{target}")' if name else f'click(description="{target}")'
        for target, name in _STEPS.items()
    ]
    for app in apps:
        job = Job(f"{app}-speed", app, _WORK, [[it] for it in actions])
        async with opened(app) as venue:
            assert isinstance(venue, ShopVenue)
            await learn(job, venue)
            for delay_ms in (DELAY_MS, 0):
                say(f"Timing {rows} rows in the {app} application, which answers in {delay_ms} ms")
                report.paces.append(pace := await _pace(job, venue, delay_ms, rows))
                _judge(pace, report)


def orders() -> Iterator[Values]:
    """No two alike, even between runs that share a journal."""
    batch = uuid.uuid4().hex[:4].upper()
    for number in itertools.count(1):
        yield {"customer": f"Buyer {number}", "reference": f"PO-{batch}-{number}", "quantity": str(number % 90 + 10)}


def write_sheet(path: Path, rows: Sequence[Values]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])


async def _pace(job: Job, venue: ShopVenue, delay_ms: int, count: int) -> Pace:
    setup = replace(job.setup, delay=delay_ms / 1000, sluggish=bool(delay_ms))
    rows, floor = list(itertools.islice(orders(), RECENT + 2 + 2 * count)), _Seconds()
    own, batch = rows[-2 * count : -count], rows[-count:]
    # The first page's layout is steady only once its list is full and it shows a message.
    await venue.arrange(setup, map(_WORK.write_for, rows[:RECENT]))
    for values in rows[RECENT : RECENT + 2]:
        points = await _locate_and_enter(venue, values)
    await _floor(venue, points, own[: count // 2], floor)
    replay = await _replay(job, venue, batch)
    await _floor(venue, points, own[count // 2 :], floor)
    if sorted(venue.writes()) != sorted(map(_WORK.write_for, rows)):
        raise DesktopError(f"The {job.app} application did not store exactly the rows that were timed.")
    floor_row, replay_row, floor_step, replay_step = (
        round(1000 * statistics.median(it), 1) for it in (floor.rows, replay.rows, floor.steps, replay.steps)
    )
    return Pace(
        app=job.app, delay_ms=delay_ms, floor_row_ms=floor_row, replay_row_ms=replay_row, floor_step_ms=floor_step,
        replay_step_ms=replay_step,
    )  # fmt: skip


async def _locate_and_enter(venue: ShopVenue, values: Values) -> list[Point]:
    points = []
    async with pilot_at(venue) as pilot:
        for target, name in _STEPS.items():
            await venue.rest()
            found = await pilot.locate(target)
            points.append(Point(found.x, found.y))
            await _send(venue, points[-1], name and values[name])
    return points


async def _floor(venue: ShopVenue, points: Sequence[Point], rows: Sequence[Values], seconds: _Seconds) -> None:
    await venue.rest()
    for values in rows:
        moments = [time.monotonic()]
        for point, name in zip(points, _STEPS.values(), strict=True):
            await _send(venue, point, name and values[name])
            moments.append(time.monotonic())
        seconds.steps += _gaps(moments)
        seconds.rows.append(moments[-1] - moments[0])


async def _send(venue: ShopVenue, point: Point, text: str | None) -> None:
    before = venue.shop.answers(venue.setup)
    await venue.desktop.click(point, "left", 1, ())
    await venue.answered(before)
    if text:
        await venue.desktop.type_text(text, None)


async def _replay(job: Job, venue: ShopVenue, rows: Sequence[Values]) -> _Seconds:
    """From the end of one step or row to the end of the next, so that all waits, checks and records count."""
    steps: list[float] = []
    ends: dict[str, float] = {}

    def watch(event: Event) -> None:
        if isinstance(event, ActionFinished):
            steps.append(event.at)
        elif isinstance(event, RunFinished):
            ends[event.run_id] = event.at

    write_sheet(sheet := venue.shop.path / "rows.csv", rows)
    async with pilot_at(venue, watch) as pilot:
        result = await pilot.run_playbook(job.name, rows=sheet, use_model=False)
    if not result.succeeded:
        raise DesktopError(f"The batch that was to be timed ended as {result.status}. {result.reason}")
    return _Seconds(_gaps([ends[row.run_id] for row in result.rows if row.run_id]), _gaps(steps))


def _gaps(moments: Sequence[float]) -> list[float]:
    return [later - earlier for earlier, later in itertools.pairwise(moments)]


def _judge(pace: Pace, report: ReplayReport) -> None:
    scene = f"{pace.app}, {pace.delay_ms} ms"
    if pace.delay_ms:
        ratio = pace.replay_row_ms / pace.floor_row_ms
        report.judge("speed", scene, f"at most {MOST_RATIO}x the floor", f"{ratio:.2f}x", ratio <= MOST_RATIO)
    else:
        added = pace.replay_step_ms - pace.floor_step_ms
        report.judge(
            "speed", scene, f"adds at most {MOST_ADDED_MS} ms a step", f"{added:.0f} ms", added <= MOST_ADDED_MS
        )
