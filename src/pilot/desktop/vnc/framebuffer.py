"""A copy of the server's screen, and the history of its changes."""

from __future__ import annotations

import time

import numpy as np
from numpy.typing import NDArray

from pilot.core.geometry import Box, Size
from pilot.core.settings import MAX_SCREEN_SIDE
from pilot.desktop.protocol import STRIP_HEIGHT, Frame
from pilot.desktop.vnc.wire import ProtocolError
from pilot.desktop.x11.repaints import Repaints

Pixels = NDArray[np.uint32]
_COLOUR_BITS = np.uint32(0xFFFFFF)


class Framebuffer:
    """Servers send whole tiles, and send unchanged ones again, so a repaint is only what really differs."""

    def __init__(self, size: Size):
        self.repaints = Repaints()
        self.resize(size)

    def resize(self, size: Size) -> None:
        if not all(0 < side <= MAX_SCREEN_SIDE for side in size):
            raise ProtocolError(
                f"announced a screen of {size.width}x{size.height}, and a side must be 1 to {MAX_SCREEN_SIDE} pixels"
            )
        self.size, self.box = size, Box(0, 0, *size)
        self._pixels: Pixels = np.zeros((size.height, size.width), "<u4")
        self._strips: dict[int, bytes] = {}
        self._changes = [self.box]
        self._missing_pixels = self.box.area

    @property
    def is_complete(self) -> bool:
        """The server has filled it since it took its size."""
        return self._missing_pixels <= 0

    def require_inside(self, box: Box) -> None:
        if not self.box.encloses(box):
            raise ProtocolError(f"sent a rectangle of {box.width}x{box.height} at ({box.x}, {box.y}), off its screen")

    def paint(self, box: Box, bgrx: bytes) -> None:
        self._put(box, np.frombuffer(bgrx, "<u4").reshape(box.height, box.width) & _COLOUR_BITS)

    def copy(self, source: Box, box: Box) -> None:
        self.require_inside(source)
        self._put(box, self._area(source).copy())

    def finish_update(self) -> None:
        now = time.monotonic()
        for box in self._changes:
            self.repaints.add(box, now)
        self._changes = []

    def frame(self) -> Frame:
        tops = range(0, self.size.height, STRIP_HEIGHT)
        for index, top in enumerate(tops):
            if index not in self._strips:
                self._strips[index] = self._pixels[top : top + STRIP_HEIGHT].tobytes()
        return Frame(self.size, tuple(self._strips[index] for index in range(len(tops))))

    def _area(self, box: Box) -> Pixels:
        return self._pixels[box.y : box.bottom, box.x : box.right]

    def _put(self, box: Box, pixels: Pixels) -> None:
        self._missing_pixels -= box.area
        differs = self._area(box) != pixels
        rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
        if not rows.size:
            return
        self._area(box)[:] = pixels
        change = Box.from_corners(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
        change = change.shifted(box.x, box.y)
        for index in range(change.y // STRIP_HEIGHT, (change.bottom - 1) // STRIP_HEIGHT + 1):
            self._strips.pop(index, None)
        # A caret that lies across two tiles has to be whole to be recognised.
        if self._changes and (last := self._changes[-1]).union(change).area <= last.area + change.area:
            change = self._changes.pop().union(change)
        self._changes.append(change)
