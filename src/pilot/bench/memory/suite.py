"""Fill a memory of its own with episodes, ask for some of them in other words, and time the lookups."""

from __future__ import annotations

import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from pydantic import BaseModel, Field

from pilot.bench.memory.corpus import Distractors, Pair, pairs
from pilot.bench.results import SuiteReport
from pilot.core.settings import MemorySettings
from pilot.memory.blueprints import similar_episode
from pilot.memory.embeddings import EXTRA_FIX, Encoder, NoEncoderError, encoder_for
from pilot.memory.search import embed_new, search
from pilot.storage.database import connect, transaction
from pilot.storage.episodes import Episode, EpisodeStore

MOST_SLOWDOWN, LEAST_FOUND = 2.0, 0.9
_ROUNDS = 3


class Share(BaseModel):
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count}/{self.of}"


class Figures(BaseModel):
    search: str
    episodes: int
    median_ms: float
    first: Share
    top_three: Share
    top_three_held_out: Share


class Offers(BaseModel):
    """How often a blueprint was offered."""

    search: str
    asked: str
    right: Share
    wrong: Share


class Report(SuiteReport):
    figures: list[Figures] = Field(default=[])
    offers: list[Offers] = Field(default=[])
    skipped: str = ""


def measure(episodes: int, settings: MemorySettings, tell: Callable[[str], None]) -> Report:
    report, began = Report(), time.monotonic()
    try:
        encoder = encoder_for(settings, tell)
        report.skipped = "" if encoder else f"Search by meaning needs memory.embeddings and {EXTRA_FIX}."
    except NoEncoderError as error:
        encoder, report.skipped = None, str(error)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stores = []
        for tasks in (Distractors(seed=2).one_of_each(), _tasks(episodes // 10), _tasks(episodes)):
            tell(f"Remembering {len(tasks):,} episodes...")
            stores.append(stack.enter_context(filled_store(Path(folder, str(len(tasks))), tasks)))
            if encoder:
                embed_new(stores[-1], encoder, None)
        kinds, *stores = stores
        for each in [None, *filter(None, [encoder])]:
            tell(f"Searching by {_name(each)}...")
            times = _median_times(stores, each)
            small, large = (_figures(store, each, ms) for store, ms in zip(stores, times, strict=True))
            report.figures += [small, large]
            report.offers += _offers(stores[-1], kinds, each)
            _judge(report, small, large)
    report.seconds = round(time.monotonic() - began, 1)
    return report


def filled_store(home: Path, tasks: Sequence[str]) -> EpisodeStore:
    """Each task is a verified episode of a run that has no events."""
    store, ids = EpisodeStore(home), [f"run-{number}" for number in range(len(tasks))]
    with closing(connect(store.home / "pilot.db")) as db, transaction(db):
        db.executemany("INSERT INTO runs (id, started_at) VALUES (?, 0)", zip(ids))
    store.add(
        Episode(run_id=it, steps_of=it, task=task, summary="", status="succeeded", verified=True, steps=1, at=0)
        for it, task in zip(ids, tasks, strict=True)
    )
    return store


def _tasks(size: int) -> list[str]:
    wanted = [it.task for it in pairs()]
    tasks = [*wanted, *Distractors(seed=1).many(size - len(wanted))]
    random.Random(1).shuffle(tasks)
    return tasks


def _median_times(stores: Sequence[EpisodeStore], encoder: Encoder | None) -> list[float]:
    """Processor time, since waiting on a busy machine would hide the difference. The stores take turns."""
    times: list[list[float]] = [[] for _ in stores]
    for _ in range(_ROUNDS):
        for store, own in zip(stores, times, strict=True):
            for pair in pairs():
                began = time.thread_time()
                search(store, pair.reworded, 3, encoder)
                own.append(time.thread_time() - began)
    return [round(1000 * statistics.median(it), 2) for it in times]


def _figures(store: EpisodeStore, encoder: Encoder | None, median_ms: float) -> Figures:
    found = {pair: [it.task for it in search(store, pair.reworded, 3, encoder)] for pair in pairs()}

    def share(test: Callable[[Pair], bool], among: Sequence[Pair] = tuple(found)) -> Share:
        return Share(count=sum(map(test, among)), of=len(among))

    return Figures(
        search=_name(encoder),
        episodes=store.count(),
        median_ms=median_ms,
        first=share(lambda pair: found[pair][:1] == [pair.task]),
        top_three=share(lambda pair: pair.task in found[pair]),
        top_three_held_out=share(lambda pair: pair.task in found[pair], [it for it in found if it.held_out]),
    )


def _offers(large: EpisodeStore, kinds: EpisodeStore, encoder: Encoder | None) -> Iterator[Offers]:
    """`kinds` has one episode of each kind of distractor, and none of the reworded tasks."""
    others = zip(Distractors(seed=3).one_of_each(), Distractors(seed=2).one_of_each(), strict=True)
    questions: dict[str, tuple[EpisodeStore, list[tuple[str, str]]]] = {
        "with other values": (kinds, list(others)),
        "in other words": (large, [(it.reworded, it.task) for it in pairs()]),
        "never done": (kinds, [(it.task, "") for it in pairs()]),
    }
    for name, (store, asked) in questions.items():
        offered = [it.task == wanted for task, wanted in asked if (it := similar_episode(store, task, encoder))]
        right, wrong = (Share(count=offered.count(it), of=len(asked)) for it in (True, False))
        yield Offers(search=_name(encoder), asked=name, right=right, wrong=wrong)


def _judge(report: Report, small: Figures, large: Figures) -> None:
    slowdown, held_out = large.median_ms / small.median_ms, large.top_three_held_out
    target = f"at most {MOST_SLOWDOWN:g}x the time of {small.episodes:,} episodes"
    report.judge("lookup", large.search, target, f"{slowdown:.2f}x", slowdown <= MOST_SLOWDOWN)
    target = f"{LEAST_FOUND:.0%} of held-out tasks in the top three"
    report.judge("reworded", large.search, target, str(held_out), held_out.count >= LEAST_FOUND * held_out.of)


def _name(encoder: Encoder | None) -> str:
    return "meaning and words" if encoder else "words"
