"""Cut what is drawn on a panel into pieces of text, leaving out borders, carets and the highlight of a selection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pilot.core.geometry import Box
from pilot.perception.ink import FAINT, Ink
from pilot.perception.widgets.shapes import Blobs, Grey, commonest, contrast, part, stretches

VISIBLE = 16
_LOWEST_TEXT, _TALLEST_TEXT = 5, 44
_WIDEST_CARET = 3
_WIDEST_SPACE = 1.6
"""In heights of the text. A space in a fixed-width font comes near it."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Words that stand together on one line."""

    box: Box
    ink: Ink

    def shifted(self, dx: int, dy: int) -> Piece:
        return replace(self, box=self.box.shifted(dx, dy))

    def word_starts(self) -> list[int]:
        return [self.box.x + left for left, _ in stretches(self.ink.any(axis=0), 2)]

    def between(self, left: int, right: int) -> Piece | None:
        left, right = max(left - self.box.x, 0), max(right - self.box.x, 0)
        return trimmed(self.ink[:, left:right], self.box.x + left, self.box.y)


def trimmed(ink: Ink, x: int, y: int) -> Piece | None:
    rows, columns = np.flatnonzero(ink.any(axis=1)).tolist(), np.flatnonzero(ink.any(axis=0)).tolist()
    if not rows:
        return None
    box = Box.from_corners(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)
    return Piece(box.shifted(x, y), part(ink, box))


def joined(pieces: Sequence[Piece]) -> Piece:
    box = around([it.box for it in pieces])
    ink = np.zeros((box.height, box.width), np.uint8)
    for piece in pieces:
        part(ink, piece.box.shifted(-box.x, -box.y))[:] = piece.ink
    return Piece(box, ink)


def around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*(it.corners for it in boxes), strict=True)
    return Box.from_corners(min(lefts), min(tops), max(rights), max(bottoms))


def level(first: Box, second: Box) -> bool:
    return first.y <= second.center.y < first.bottom or second.y <= first.center.y < second.bottom


def lines_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda it: it.box.center.y):
        if lines and level(lines[-1][0].box, piece.box):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [sorted(line, key=lambda it: it.box.x) for line in lines]


def writing_on(pixels: Grey, shade: int, holes: Sequence[Box]) -> tuple[list[Piece], list[Box]]:
    """The text on a panel apart from the panels in it, and the outlines of everything that is not text."""
    ink = contrast(pixels, shade)
    marked = ink > VISIBLE
    for hole in holes:
        part(marked, hole.grown(1))[:] = True
    blobs = Blobs(marked)
    letters = blobs.heights[(blobs.heights >= _LOWEST_TEXT) & (blobs.heights <= _TALLEST_TEXT)]
    usual = int(np.sort(letters)[len(letters) * 3 // 5]) if len(letters) else 0
    drawn = (blobs.heights > _TALLEST_TEXT) | ((blobs.heights < _LOWEST_TEXT) & (blobs.widths > 40))
    drawn |= (blobs.heights >= len(pixels) - 1) & (blobs.corners[:, 0] == 0)
    left, top, right, bottom = blobs.corners.T
    for hole in holes:
        drawn |= (left <= hole.x) & (top <= hole.y) & (right >= hole.right) & (bottom >= hole.bottom)
    pieces = list(_cut(ink * blobs.pixels(~drawn), 0, 0, usual))
    return pieces, blobs.boxes(drawn)


def typed_in(pixels: Grey, shade: int) -> list[Piece]:
    """The lines in a field, as they would look without the focus."""
    ink = _without_highlight(pixels, shade)
    ink[ink <= VISIBLE] = 0
    lines = []
    for top, bottom in _bands(ink):
        line = trimmed(_without_caret(ink[top:bottom]), 0, top)
        if line and line.ink.max() > FAINT:
            lines.append(line)
    return lines


def _cut(ink: Ink, x: int, y: int, usual: int) -> Iterator[Piece]:
    """Cut along blank rows, then at wide gaps, and again, since columns need not keep to the same lines."""
    for top, bottom in _bands(ink):
        band = ink[top:bottom]
        columns = stretches(band.any(axis=0), _WIDEST_SPACE * min(bottom - top, 1.3 * usual))
        if len(columns) > 1:
            for left, right in columns:
                yield from _cut(band[:, left:right], x + left, y + top, usual)
        elif (piece := trimmed(band, x, y + top)) and piece.ink.max() > FAINT and piece.box.width > 1:
            yield piece


def _bands(ink: Ink) -> list[tuple[int, int]]:
    """Stretches of rows with ink. A thin one, such as the dots on a line of i's, goes with its neighbour."""
    bands: list[tuple[int, int]] = []
    for top, bottom in stretches(ink.any(axis=1)):
        if bands and top - bands[-1][1] <= 2 and min(bottom - top, bands[-1][1] - bands[-1][0]) < _LOWEST_TEXT - 1:
            top = bands.pop()[0]
        bands.append((top, bottom))
    return bands


def _without_highlight(pixels: Grey, shade: int) -> Ink:
    ink = contrast(pixels, shade)
    blobs = Blobs(ink > 4)
    for box in blobs.boxes((blobs.widths > _WIDEST_CARET + 1) & (blobs.heights >= 2 * _LOWEST_TEXT)):
        block = part(pixels, box)
        fill = commonest(block)
        same = block == fill
        if fill != shade and same.mean() > 0.45 and same[0].mean() > 0.6 and same[-1].mean() > 0.6:
            # What is left of the field's own shade is the letters', unless it lies along the edge.
            inner = contrast(block, fill)
            inner[:, (block == block[0]).all(axis=0)] = 0
            part(ink, box)[:] = inner
    return ink


def _without_caret(line: Ink) -> Ink:
    """A caret is a bar of one shade from above the tallest letter to below the baseline."""
    solid = stretches((line == line[0]).all(axis=0) & (line[0] > FAINT))
    if len(solid) != 1 or solid[0][1] - solid[0][0] > _WIDEST_CARET or len(line) < 2 * _LOWEST_TEXT:
        return line
    rest = line.copy()
    rest[:, slice(*solid[0])] = 0
    if not rest.any():
        return rest
    depths = (rest[::-1, rest.any(axis=0)] > 0).argmax(axis=0)
    return rest if np.median(depths) >= 2 and (rest[0] > FAINT).sum() == 0 else line
