"""Send a driver only the elements and pixels that it does not have yet."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pilot.core.element import Element, Window
from pilot.desktop.protocol import Desktop, Frame, Tree, Update


class Sight(NamedTuple):
    tree: Tree
    windows: tuple[Window, ...]
    frame: Frame
    marks: tuple[int, int]


class Updates:
    """The host's side. Only the latest sight is kept, so a driver that has missed an update gets a whole one."""

    def __init__(self) -> None:
        self._number = 0
        self._latest: Sight | None = None

    def forget(self) -> None:
        self._latest = None

    def telling(self, sight: Sight, after: int | None) -> Update:
        known = self._latest if after == self._number else None
        self._number, self._latest = self._number + 1, sight
        old = known.tree.elements if known else ()
        places = {it.handle: index for index, it in enumerate(old)}
        new: list[Element] = []
        order = []
        for element in sight.tree.elements:
            place = places.get(element.handle)
            if place is None or not (old[place] is element or old[place] == element):
                place = len(old) + len(new)
                new.append(element)
            order.append(place)
        # Slices count from the first new element, so that a whole update means the same whatever its driver holds.
        runs = tuple((start - len(old), end - len(old)) for start, end in runs_in(order))
        strips = tuple(sight.frame.strips_unlike(known.frame if known else None).items())
        tree = replace(sight.tree, elements=tuple(new))
        return Update(self._number, sight.frame.size, sight.windows, tree, runs, strips, sight.marks)


class Follower:
    """The driver's side. What has not changed stays the very same object."""

    def __init__(self, desktop: Desktop):
        self._desktop = desktop
        self._number: int | None = None
        self._latest: Sight | None = None
        self._turn = asyncio.Lock()

    async def sight(self) -> Sight:
        async with self._turn:
            update = await self._desktop.update(self._number)
            self._number, self._latest = update.number, updated(self._latest, update)
            return self._latest


def updated(known: Sight | None, update: Update) -> Sight:
    old = known.tree.elements if known else ()
    pool = old + update.tree.elements
    elements = tuple(it for start, end in update.runs for it in pool[len(old) + start : len(old) + end])
    strips = dict(enumerate(known.frame.strips)) if known and known.frame.size == update.size else {}
    strips.update(update.strips)
    frame = Frame(update.size, tuple(strips.values()))
    return Sight(replace(update.tree, elements=elements), update.windows, frame, update.marks)


def runs_in(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The start and end of each stretch of consecutive numbers."""
    runs: list[tuple[int, int]] = []
    for number in numbers:
        start = runs.pop()[0] if runs and runs[-1][1] == number else number
        runs.append((start, number + 1))
    return runs
