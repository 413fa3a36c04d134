"""The time to read a screen: cold, after a small change, and far into a long document."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack

from pilot.bench import scenes
from pilot.bench.peers import CUA_DRIVER, PYATSPI, Peer
from pilot.bench.results import PILOT, Report, Timing
from pilot.bench.scenes import Scene
from pilot.bench.stage import Stage, found_in, staged, text_of
from pilot.core.element import Window
from pilot.perception.observer import Observer

WITH_OCR = "Pilot with OCR"
FAR_ROW, LONG_PAGE = 40_000, 2_000
_PAUSE = 0.2


async def cold(stage: Stage, scene: Scene, peers: Sequence[Peer], repeats: int, report: Report) -> None:
    window = await _active_window(stage)
    reads: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for _ in range(repeats + 1):
        reads[PILOT].append(await _cold_read(stage))
        reads[WITH_OCR].append(await _cold_read(stage, ocr=True))
        for peer in peers:
            await stage.rest(_PAUSE)
            reads[peer.name].append(await peer.read(window, again=False))
    timings = {reader: _timing("cold", scene.name, reader, its, scene.shows) for reader, its in reads.items()}
    report.timings += timings.values()
    factor = 1 if scene.name == "Calc" else 2
    _compare(report, timings[PILOT], timings.get(CUA_DRIVER), f"{factor}x as fast as {CUA_DRIVER}", factor)


async def small_change(stage: Stage, scene: Scene, peers: Sequence[Peer], repeats: int, report: Report) -> None:
    """Each reader in turn gets a typed letter of its own to find, having read the screen just before."""
    window, observer = await _active_window(stage), stage.observer(ocr=False)
    seconds: dict[str, list[float]] = defaultdict(list)
    seen: dict[str, int] = defaultdict(int)
    typed = "zq"
    await stage.desktop.type_text(typed, None)
    for _ in range(repeats):
        for peer in (None, *peers):
            await stage.rest(_PAUSE)
            if peer is None or peer.name != PYATSPI:
                await (peer.read(window, again=True) if peer else observer.observe())
            typed += "x"
            mark = await stage.desktop.change_mark()
            await stage.desktop.type_text("x", None)
            await stage.desktop.settle(mark, 2, 3)
            taken, text = await (peer.read(window, again=True) if peer else _timed(observer))
            name = peer.name if peer else PILOT
            seconds[name].append(taken)
            seen[name] += typed in text
    own, *others = [Timing.of("change", scene.name, it, seconds[it], seen[it], repeats) for it in seconds]
    report.timings += [own, *others]
    fastest = None if report.skipped else min(others, key=lambda it: it.median_ms)
    _compare(report, own, fastest, "10x as fast as the fastest peer", 10)


async def length(name: str, repeats: int, report: Report) -> None:
    """Cold reads of two sandboxes in turn, which differ only in how long the document is or where it is scrolled."""
    sheet = name == "calc"
    pair = [scenes.calc(FAR_ROW + 200)] * 2 if sheet else [scenes.chromium(), scenes.chromium(LONG_PAGE)]
    labels = ("row 1", f"row {FAR_ROW:,}") if sheet else ("200 rows", f"{LONG_PAGE:,} rows")
    words = [it.shows for it in pair]
    async with AsyncExitStack() as stack:
        stages = [await stack.enter_async_context(staged([it])) for it in pair]
        if sheet:
            # Coming back up from below leaves the row in the upper half of the window.
            for row in (FAR_ROW + 150, FAR_ROW):
                await stages[1].act('press("ctrl+shift+f5")', f'type("A{row}", enter=True)')
            words[1] = scenes.sheet_words(range(FAR_ROW, FAR_ROW + scenes.SHEET_ROWS_SHOWN // 2))
        rounds = [[await _cold_read(it) for it in stages] for _ in range(repeats + 1)]
    near, far = (
        _timing("length", f"{pair[at].name}, {labels[at]}", PILOT, [it[at] for it in rounds], words[at])
        for at in (0, 1)
    )
    report.timings += [near, far]
    ratio = far.median_ms / near.median_ms
    complete = all(it.found == it.expected for it in (near, far))
    report.judge("length", far.scene, f"at most 1.5x {labels[0]}", f"{ratio:.2f}x", ratio <= 1.5 and complete)


async def _cold_read(stage: Stage, *, ocr: bool = False) -> tuple[float, str]:
    await stage.rest(_PAUSE)
    await stage.desktop.forget()
    return await _timed(stage.observer(ocr=ocr))


async def _timed(observer: Observer) -> tuple[float, str]:
    started = time.perf_counter()
    observation = await observer.observe()
    return time.perf_counter() - started, text_of(observation)


async def _active_window(stage: Stage) -> Window:
    return next(it for it in await stage.desktop.windows() if it.active)


def _timing(measure: str, scene: str, reader: str, reads: list[tuple[float, str]], words: Sequence[str]) -> Timing:
    """The first read pays for connecting, and is left out. Completeness is that of the worst read."""
    found = min(found_in(text, words) for _, text in reads[1:])
    return Timing.of(measure, scene, reader, [seconds for seconds, _ in reads[1:]], found, len(words))


def _compare(report: Report, own: Timing, peer: Timing | None, target: str, factor: float) -> None:
    if peer is None:
        report.judge(own.measure, own.scene, target, "a peer is missing", None)
        return
    ratio = peer.median_ms / own.median_ms
    met = ratio >= factor and own.found == own.expected
    report.judge(own.measure, own.scene, target, f"{ratio:.1f}x {peer.reader}", met)
