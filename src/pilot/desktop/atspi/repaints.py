"""What has happened to the screen's pixels between two reads of the tree."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pilot.core.geometry import Box
from pilot.desktop.protocol import STRIP_HEIGHT, Frame, Screen
from pilot.desktop.updates import runs_in

_SHORT_GAP = 8
# Every node is tested against each box.
_MAX_BOXES = 32


class Repaints(NamedTuple):
    repainted: list[Box]
    changed: list[Box]
    """Where the pixels differ too. LibreOffice repaints its whole window to move the cursor by one cell."""


class RepaintWatch:
    def __init__(self, screen: Screen):
        self._screen = screen
        self._mark = 0
        self._frame: Frame | None = None
        self._unsettled: list[Box] = []

    async def before_read(self) -> Repaints:
        since, self._mark = self._mark, await self._screen.change_mark()
        repainted = await self._screen.changed_boxes(since)
        changed = self._unsettled
        if repainted or self._frame is None:
            before, self._frame = self._frame, await self._screen.capture()
            changed = changed + differences(before, self._frame)
        return Repaints(_fewer(repainted), _fewer(changed))

    async def after_read(self) -> None:
        """What was painted during the read may be undone before the next, which no difference would show."""
        painted = await self._screen.change_mark() != self._mark
        self._unsettled = await self._screen.changed_boxes(self._mark) if painted else []


def differences(before: Frame | None, after: Frame) -> list[Box]:
    """Boxes that cover every pixel that differs."""
    width, height = after.size
    if before is None or before.size != after.size:
        return [Box(0, 0, width, height)]
    boxes = []
    for first, end in runs_in(after.strips_unlike(before)):
        old, new = (np.frombuffer(b"".join(it.strips[first:end]), np.uint32) for it in (before, after))
        differs = (old != new).reshape(-1, width)
        boxes += [
            Box.from_corners(left, top, right, bottom).shifted(0, first * STRIP_HEIGHT)
            for top, bottom in _runs(differs.any(axis=1))
            for left, right in _runs(differs[top:bottom].any(axis=0))
        ]
    return boxes


def _runs(flags: NDArray[Any]) -> list[tuple[int, int]]:
    """The stretches of set flags, joined across short gaps."""
    at = np.flatnonzero(flags)
    if not at.size:
        return []
    breaks = np.flatnonzero(np.diff(at) > _SHORT_GAP)
    return list(zip([int(at[0]), *at[breaks + 1].tolist()], [*(at[breaks] + 1).tolist(), int(at[-1]) + 1], strict=True))


def _fewer(boxes: list[Box]) -> list[Box]:
    boxes = sorted(set(boxes), key=lambda it: (it.y, it.x))
    while len(boxes) > _MAX_BOXES:
        boxes = [boxes[at].union(boxes[min(at + 1, len(boxes) - 1)]) for at in range(0, len(boxes), 2)]
    return boxes
