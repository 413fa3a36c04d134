"""A bounded history of repainted boxes that tells changes from carets, spinners and clocks."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

from pilot.core.geometry import Box

HISTORY = 4096
MAX_BOXES = 64
CARET_WIDTH = 3
CARET_HEIGHTS = range(8, 81)
SMALL_AREA = 160 * 160
_MAX_TICKERS = 12
# Boxes that arrive within this many seconds of each other are one frame.
_FRAME = 0.012
_LONGEST_FRAME = 0.35
_CLOCK_TOLERANCE = 0.15
# A ticker is recognised after this many frames, over this many seconds, with no input to explain them.
_PROOF_FRAMES = 3
_PROOF_SECONDS = 0.5


@dataclass
class _Ticker:
    """A small region that keeps being repainted."""

    box: Box
    started: float
    painted: float
    frames: int = 1
    recognised_at: float = math.inf
    """The change mark at which it was seen to move by itself."""

    def covers(self, box: Box) -> bool:
        if self.recognised_at < math.inf:
            return self.box.grown(4).encloses(box)
        return self.box.grown(8).intersection(box) is not None and self.box.union(box).area <= SMALL_AREA


class Repaints:
    def __init__(self) -> None:
        self.mark = 0
        self.input_time = -math.inf
        self._history: deque[tuple[int, Box]] = deque()
        self._oldest_mark = 0
        self._tickers: list[_Ticker] = []
        self._last_plain = (0, -math.inf)

    def add(self, box: Box, now: float) -> None:
        entry = (self.mark, box)
        if not self._history or self._history[-1] != entry:
            self._history.append(entry)
        if len(self._history) > HISTORY:
            self._oldest_mark = self._history.popleft()[0] + 1
        if box.width <= CARET_WIDTH and box.height in CARET_HEIGHTS:
            return
        self.mark += 1
        if box.area > SMALL_AREA or not self._ticks(box, now):
            self._last_plain = (self.mark, now)

    def last_change(self, since: int) -> float | None:
        """When the screen last changed after a mark, leaving out what already moved by itself at that mark."""
        mark, when = self._last_plain
        times = [ticker.painted for ticker in self._tickers if since < ticker.recognised_at < math.inf]
        return max([when, *times]) if mark > since else None

    def boxes(self, since: int, screen: Box) -> list[Box]:
        if not self._oldest_mark <= since <= self.mark:
            return [screen]
        merged: list[Box] = []
        for box in dict.fromkeys(box for mark, box in self._history if mark >= since):
            _merge(merged, box)
        return [visible for box in merged if (visible := box.intersection(screen))]

    def _ticks(self, box: Box, now: float) -> bool:
        """Follow a small repaint, and say whether it is the next frame of a recognised ticker."""
        ticker = next((it for it in reversed(self._tickers) if it.covers(box)), None)
        if ticker is not None and not _keeps_the_beat(now - ticker.painted):
            self._tickers.remove(ticker)
            ticker = None
        if ticker is None:
            self._follow(_Ticker(box, now, now))
            return False
        ticker.frames += now - ticker.painted > _FRAME
        ticker.painted = now
        if ticker.recognised_at < math.inf:
            return True
        ticker.box = ticker.box.union(box)
        if ticker.started <= self.input_time:
            ticker.started, ticker.frames = now, 1
        elif ticker.frames >= _PROOF_FRAMES and now - ticker.started >= _PROOF_SECONDS:
            ticker.recognised_at = self.mark
        return False

    def _follow(self, ticker: _Ticker) -> None:
        if len(self._tickers) == _MAX_TICKERS:
            stale = ticker.started - 1 - _CLOCK_TOLERANCE
            self._tickers.remove(min(self._tickers, key=lambda it: (it.painted > stale, it.frames)))
        self._tickers.append(ticker)


def _keeps_the_beat(gap: float) -> bool:
    return gap <= _LONGEST_FRAME or abs(gap - 1) <= _CLOCK_TOLERANCE


def _merge(boxes: list[Box], box: Box) -> None:
    """Add a box, joined to one that it touches if that wastes little, or to all of them if there are too many."""
    for index in reversed(range(len(boxes))):
        both = boxes[index].union(box)
        if both.area <= boxes[index].area + box.area:
            box = both
            del boxes[index]
    if len(boxes) == MAX_BOXES:
        while boxes:
            box = box.union(boxes.pop())
    boxes.append(box)
