"""Tasks to remember, and the words in which they are asked for again."""

from __future__ import annotations

import random
import re
from importlib.resources import files
from typing import NamedTuple

import yaml


class Pair(NamedTuple):
    task: str
    reworded: str
    held_out: bool


def pairs() -> list[Pair]:
    lines = [it for it in _text("reworded.txt").splitlines() if not it.startswith("#")]
    halves = (line.partition(" | ") for line in lines)
    return [Pair(task, reworded, number % 3 == 2) for number, (task, _, reworded) in enumerate(halves)]


class Distractors:
    def __init__(self, seed: int):
        written = yaml.safe_load(_text("distractors.yaml"))
        self._kinds: list[str] = written["tasks"]
        self._slots = written["slots"] | {"number": range(1000, 10_000), "few": range(2, 40)}
        self._random = random.Random(seed)

    def one_of_each(self) -> list[str]:
        return [*map(self._of_kind, self._kinds)]

    def many(self, count: int) -> list[str]:
        """No two are the same."""
        tasks: dict[str, None] = {}
        while len(tasks) < count:
            tasks[self._of_kind(self._random.choice(self._kinds))] = None
        return list(tasks)

    def _of_kind(self, kind: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: str(self._random.choice(self._slots[slot[1]])), kind)


def _text(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
