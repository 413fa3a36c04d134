"""From an action to a correct observation: how long after the last repaint it comes, and whether it is stale."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from pilot.bench.results import PILOT, Report, Timing
from pilot.bench.scenes import Scene
from pilot.bench.stage import Stage, staged
from pilot.bench.witness import Witness
from pilot.core.element import Snapshot
from pilot.perception.observation import Observation

# An application has surely finished once it has painted nothing for this long.
FINISHED_AFTER = 0.8
_LONGEST_WAIT = 10
TARGET_MS = 250


class Outcome(NamedTuple):
    seconds: float
    staleness: str


async def actions(scenes: Sequence[Scene], count: int, report: Report) -> None:
    outcomes: list[Outcome] = []
    for index, scene in enumerate(scenes[:count]):
        texts = (text for number in itertools.count() for text in scene.round(number))
        async with staged([scene]) as stage:
            bus = await stage.desktop.run(["printenv", "DBUS_SESSION_BUS_ADDRESS"], 20, b"")
            with closing(Witness(stage.seat.info, bus.stdout.decode().strip())) as witness:
                share = len(range(index, count, len(scenes)))
                own = [await _outcome(stage, witness, text) for text in itertools.islice(texts, share)]
        report.timings.append(_timing(scene.name, own))
        report.stale += [f"{scene.name}, {it.staleness}" for it in own if it.staleness]
        outcomes += own
    report.timings.append(whole := _timing("all", outcomes))
    target, stale = f"median at most {TARGET_MS} ms", whole.expected - whole.found
    report.judge("actions", "all", target, f"{whole.median_ms:.0f} ms", whole.median_ms <= TARGET_MS)
    report.judge("actions", "all", "none stale", f"{stale} of {whole.expected}", stale == 0)


def staleness(observation: Observation, truth: Snapshot) -> str:
    """How an observation differs from a later, cold one. Empty if it does not."""
    seen, real = _facts(observation.snapshot), _facts(truth)
    if seen == real:
        return ""
    return f"{len(seen ^ real)} differences: had {sorted(seen - real)[:2]}, lacked {sorted(real - seen)[:2]}"


def _facts(snapshot: Snapshot) -> set[str]:
    """A tooltip comes of the pointer's resting, and not of the action."""
    windows = [repr(it) for it in snapshot.windows if it.kind != "tooltip"]
    elements = [it for it in snapshot.elements if it.source == "accessibility"]
    lines = [f"{it.role} {it.name!r} {it.value!r} {it.states} {tuple(it.box)}" for it in elements]
    return {*windows, *lines, f"URL {snapshot.url}"}


async def _outcome(stage: Stage, witness: Witness, text: str) -> Outcome:
    witness.repaints()
    started = time.monotonic()
    await stage.act(text)
    ended = time.monotonic()
    observation = stage.performer.senses.latest
    assert observation
    repaints = [started, *witness.repaints()]
    while (wait := repaints[-1] + FINISHED_AFTER - time.monotonic()) > 0 and repaints[-1] < ended + _LONGEST_WAIT:
        await asyncio.sleep(wait)
        repaints += witness.repaints()
    difference = staleness(observation, await witness.cold_look())
    # A repaint that came after the observation must not make it look early.
    return Outcome(ended - max(it for it in repaints if it <= ended), difference and f"{text}: {difference}")


def _timing(scene: str, outcomes: Sequence[Outcome]) -> Timing:
    fresh = sum(not it.staleness for it in outcomes)
    return Timing.of("actions", scene, PILOT, [it.seconds for it in outcomes], fresh, len(outcomes))
