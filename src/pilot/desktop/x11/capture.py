"""The pixels of the whole root window, which spans every monitor."""

from __future__ import annotations

import asyncio
import threading
from typing import Any
from unittest import mock

from mss import MSS
from mss.exception import ScreenShotError
from mss.linux import xcb
from mss.linux.xcbgen import depth_visuals, screen_allowed_depths

from pilot.core.errors import DesktopError
from pilot.core.geometry import Size
from pilot.desktop.protocol import Frame
from pilot.desktop.x11.connection import Connection


class Camera:
    def __init__(self, x: Connection):
        self._x = x
        self._lock = threading.Lock()
        self._grabber: MSS | None = None
        self._size: Size | None = None

    async def capture(self) -> Frame:
        await self._x.sync()
        size = self._x.size
        try:
            return await asyncio.to_thread(self._grab, size)
        except ScreenShotError as error:
            await self._x.sync()
            if self._x.size != size:
                return await self.capture()
            raise DesktopError(f"The screen cannot be captured: {error}") from error

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    def _grab(self, size: Size) -> Frame:
        with self._lock:
            # Its shared memory is as large as the screen was when it connected.
            if self._grabber is None or size != self._size:
                self._disconnect()
                self._grabber, self._size = _connect(self._x.name), size
            return Frame(size, bytes(self._grabber.grab((0, 0, *size)).raw))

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
