"""Connected shapes in a picture, found from its horizontal runs, which are far fewer than its pixels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pilot.core.geometry import Box, Size

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]

_SAME_SHADE = 2
_DOTS = 8


class Runs(NamedTuple):
    rows: Numbers
    lefts: Numbers
    rights: Numbers

    def only(self, chosen: Mask) -> Runs:
        return Runs(self.rows[chosen], self.lefts[chosen], self.rights[chosen])


class Blobs:
    """The groups of marked pixels that touch, if only at a corner."""

    def __init__(self, marked: Mask):
        self._shape = marked.shape
        stride = marked.shape[1] + 2
        padded = np.zeros((marked.shape[0], stride), bool)
        padded[:, 1:-1] = marked
        flat = padded.ravel()
        changes = np.flatnonzero(flat[1:] != flat[:-1])
        starts, ends = changes[::2], changes[1::2]
        first = np.searchsorted(ends, starts + stride)
        counts = np.searchsorted(starts, ends + stride, "right") - first
        self._owners = _groups(len(starts), np.repeat(np.arange(len(starts)), counts), _ranges(first, counts))
        self._rows, self._lefts = np.divmod(starts, stride)
        self._lengths = ends - starts
        self.corners = _corners(self._owners, self._rows, self._lefts, self._lengths)
        self.widths, self.heights = (self.corners[:, 2:] - self.corners[:, :2]).T

    def boxes(self, chosen: Mask) -> list[Box]:
        return [Box.from_corners(*it) for it in self.corners[chosen].tolist()]

    def pixels(self, chosen: Mask) -> Mask:
        runs = chosen[self._owners]
        marked = np.zeros(self._shape, bool)
        marked.ravel()[_ranges(self._rows[runs] * self._shape[1] + self._lefts[runs], self._lengths[runs])] = True
        return marked


def part(pixels: Grey, box: Box) -> Grey:
    return pixels[max(box.y, 0) : max(box.bottom, 0), max(box.x, 0) : max(box.right, 0)]


def contrast(first: Grey, second: Grey | int) -> Grey:
    difference: Grey = np.maximum(first, second) - np.minimum(first, second)
    return difference


def commonest(pixels: Grey) -> int:
    return int(np.bincount(pixels.ravel()).argmax())


def columns_in(marks: Grey | Mask) -> Mask:
    """Which columns have any mark."""
    return np.asarray(marks.any(axis=0))


def stretches(marked: Mask, gap: float = 0) -> list[tuple[int, int]]:
    """The start and end of each stretch of marks in a line, bridging holes of up to `gap`."""
    places = np.flatnonzero(marked)
    if not len(places):
        return []
    breaks = np.flatnonzero(places[1:] - places[:-1] > gap + 1)
    starts, lasts = [int(places[0]), *places[breaks + 1].tolist()], [*places[breaks].tolist(), int(places[-1])]
    return [(start, last + 1) for start, last in zip(starts, lasts, strict=True)]


def without_focus_rings(grey: Grey) -> Grey:
    """A dotted ring comes and goes with the focus, and would be read as punctuation."""
    clean = grey.copy()
    for source, goal in ((grey, clean), (grey.T, clean.T)):
        middle = source[1:-1, 1:-1]
        dots = (middle != source[:-2, 1:-1]) & (middle != source[2:, 1:-1]) & (middle != source[1:-1, :-2])
        dotted = dots[:, :-2] & (middle[:, :-2] == middle[:, 2:]) & (source[1:-1, :-4] == source[1:-1, 2:-2])
        for step in (2, 4):
            dotted = dotted[:, :-step] & dotted[:, step:]
        if dotted.any():
            rows, columns = np.nonzero(dotted)
            dot, paper = source[rows + 1, columns + 1], source[rows + 1, columns + 2]
            for offset in range(-1, _DOTS + 4, 2):
                at = rows + 1, (columns + offset).clip(0, source.shape[1] - 1)
                goal[at] = np.where(source[at] == dot, paper, goal[at])
    return clean


def regions_of(grey: Grey, least: Size) -> Iterator[Runs]:
    """The connected areas of one shade that reach at least this size."""
    width = grey.shape[1]
    begins = np.ones(grey.shape, bool)
    begins[:, 1:] = contrast(grey[:, 1:], grey[:, :-1]) > _SAME_SHADE
    starts = np.flatnonzero(begins)
    links = np.flatnonzero((contrast(grey[1:], grey[:-1]) <= _SAME_SHADE) & (begins[1:] | begins[:-1]))
    run_at = np.repeat(np.arange(len(starts)), lengths := np.diff(starts, append=grey.size))
    owners = _groups(len(starts), run_at[links], run_at[links + width])
    rows, lefts = np.divmod(starts, width)
    corners = _corners(owners, rows, lefts, lengths)
    sizes = corners[:, 2:] - corners[:, :2]
    more_than_a_line = np.bincount(owners, lengths) > 2.2 * sizes.sum(axis=1)
    for index in np.flatnonzero((sizes >= least).all(axis=1) & more_than_a_line):
        own = np.flatnonzero(owners == index)
        yield Runs(rows[own], lefts[own], lefts[own] + lengths[own])


def _groups(count: int, first: Numbers, second: Numbers) -> Numbers:
    """Number things from 0 so that each linked pair has the same number."""
    roots = np.arange(count)
    while len(first):
        roots[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        first, second = roots[first], roots[second]
        apart = first != second
        first, second = first[apart], second[apart]
    numbers: Numbers = (np.cumsum(roots == np.arange(count)) - 1)[roots]
    return numbers


def _corners(owners: Numbers, rows: Numbers, lefts: Numbers, lengths: Numbers) -> Numbers:
    corners = np.zeros((4, owners.max(initial=-1) + 1), np.intp)
    corners[:2] = np.iinfo(np.intp).max
    np.minimum.at(corners[0], owners, lefts)
    np.minimum.at(corners[1], owners, rows)
    np.maximum.at(corners[2], owners, lefts + lengths)
    np.maximum.at(corners[3], owners, rows + 1)
    return corners.T


def _ranges(starts: Numbers, counts: Numbers) -> Numbers:
    joined: Numbers = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return joined
