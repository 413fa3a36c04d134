"""The pixels of the whole root window, which spans every monitor."""

from __future__ import annotations

import asyncio
import math
import threading
from typing import Any
from unittest import mock

from mss import MSS
from mss.exception import ScreenShotError
from mss.linux import xcb
from mss.linux.xcbgen import depth_visuals, screen_allowed_depths

from pilot.core.errors import DesktopError
from pilot.core.geometry import Size
from pilot.desktop.protocol import STRIP_HEIGHT, Frame
from pilot.desktop.updates import runs_in
from pilot.desktop.x11.connection import Connection
from pilot.desktop.x11.damage import Damage


class Camera:
    def __init__(self, x: Connection, damage: Damage | None):
        """With `damage`, only what it reports as repainted is grabbed again."""
        self._x = x
        self._damage = damage
        self._frame: Frame | None = None
        self._turn = asyncio.Lock()
        self._lock = threading.Lock()
        self._grabber: MSS | None = None
        self._size: Size | None = None

    async def capture(self) -> Frame:
        async with self._turn:
            # No frame is kept unless this succeeds, because it uses up the evidence of what has changed.
            kept, self._frame = self._frame, None
            self._frame = await self._renewed(kept)
            return self._frame

    def forget(self) -> None:
        self._frame = None

    async def _renewed(self, kept: Frame | None) -> Frame:
        if self._damage:
            repainted = await self._damage.take_strips()
        else:
            await self._x.sync()
        size = self._x.size
        every = range(math.ceil(size.height / STRIP_HEIGHT))
        old = kept.strips if kept and kept.size == size else ()
        wanted = [it for it in every if it in repainted] if old and self._damage else list(every)
        try:
            new = await asyncio.to_thread(self._grab, size, wanted) if wanted else {}
        except ScreenShotError as error:
            await self._x.sync()
            if self._x.size != size:
                return await self._renewed(None)
            raise DesktopError(f"The screen cannot be captured: {error}") from error
        # A strip that is the very same object compares at no cost.
        return Frame(size, tuple(old[it] if old and new.get(it, old[it]) == old[it] else new[it] for it in every))

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    def _grab(self, size: Size, wanted: list[int]) -> dict[int, bytes]:
        with self._lock:
            # Its shared memory is as large as the screen was when it connected.
            if self._grabber is None or size != self._size:
                self._disconnect()
                self._grabber, self._size = _connect(self._x.name), size
            strips, length = {}, 4 * size.width * STRIP_HEIGHT
            for first, end in runs_in(wanted):
                area = (0, first * STRIP_HEIGHT, size.width, min(end * STRIP_HEIGHT, size.height))
                pixels = memoryview(self._grabber.grab(area).raw)
                strips.update({first + at: bytes(pixels[at * length : (at + 1) * length]) for at in range(end - first)})
            return strips

    def _close(self) -> None:
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        grabber, self._grabber = self._grabber, None
        if grabber is not None:
            grabber.close()


def _connect(display: str) -> MSS:
    """Xvnc lists depth 24 twice, and mss looks for the root's visual in the first entry only.

    Its Xlib backend has no such trouble, but is slower and exits the process when the server ends.
    """

    def with_root_visual(screen: Any) -> list[Any]:
        depths = screen_allowed_depths(screen)
        return [it for it in depths if any(visual.visual_id == screen.root_visual for visual in depth_visuals(it))]

    with mock.patch.object(xcb, "screen_allowed_depths", with_root_visual):
        return MSS(display=display)
