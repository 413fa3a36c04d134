"""A second view of a sandbox, which shares no connection and no memory with the host that is measured."""

from __future__ import annotations

import os
import struct
import time
from unittest import mock

from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.ext import damage

from pilot.core.element import Snapshot
from pilot.desktop.atspi.reader import AccessibilityReader
from pilot.desktop.protocol import DesktopInfo
from pilot.desktop.x11.screen import X11Screen

CARET_WIDTH = 3


class _Repaint:
    """python-xlib's own parser would take longer than the actions."""

    def __init__(self, binarydata: bytes, **_: object):
        self.type, self.sequence_number, self.time, self.width = struct.unpack("=BxH8xI4xH10x", binarydata)


class Witness:
    def __init__(self, info: DesktopInfo, session_bus: str):
        self._info = info
        self._session_bus = session_bus
        self._cookie = mock.patch.dict(os.environ, XAUTHORITY=info.xauthority or "")
        with self._cookie:
            self._display = display = Display(info.display)
        display.display.event_classes = dict(display.display.event_classes)
        root = display.screen().root
        # The server stamps each repaint, so it does not matter when they are collected.
        clock = root.create_window(0, 0, 1, 1, 0, 0, X.InputOnly, event_mask=X.PropertyChangeMask)
        clock.change_property(Xatom.NOTICE, Xatom.STRING, 8, b"")
        self._epoch = display.next_event().time, time.monotonic()
        display.damage_query_version()
        display.display.add_extension_event(display.extension_event.DamageNotify, _Repaint)
        root.damage_create(damage.DamageReportRawRectangles)

    def repaints(self) -> list[float]:
        """When anything wider than a caret was repainted since the last call, by `time.monotonic`."""
        self._display.sync()
        events = [self._display.next_event() for _ in range(self._display.pending_events())]
        stamp, moment = self._epoch
        wide = (it for it in events if isinstance(it, _Repaint) and it.width > CARET_WIDTH)
        return [moment + (it.time - stamp) % 2**32 / 1000 for it in wide]

    async def cold_look(self) -> Snapshot:
        with self._cookie:
            screen = X11Screen(self._info.display)
            reader = AccessibilityReader(screen, self._session_bus)
            try:
                tree, windows = await reader.tree(), await screen.windows()
            finally:
                await reader.close()
                await screen.close()
        return Snapshot(screen.size, tuple(windows), tree.elements, tree.url)

    def close(self) -> None:
        self._display.close()
