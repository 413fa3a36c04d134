"""Give a window the focus, and learn when its application has caught up with the input."""

from __future__ import annotations

import time
from typing import Any

from Xlib import X
from Xlib.protocol import event, request

from pilot.core.errors import DesktopError, InputRefusedError
from pilot.desktop.x11.connection import Connection
from pilot.desktop.x11.windows import EVERY_WORKSPACE, WindowStack

FOCUS_TIMEOUT = 5
# Window managers obey a pager, but may take the same request from an application for focus stealing.
_FROM_PAGER = 2


class Focus:
    def __init__(self, x: Connection, stack: WindowStack):
        self._x = x
        self._stack = stack
        self._ping = x.atom("_NET_WM_PING")
        self._pings_sent = 0
        self._unanswered: dict[int, int] = {}
        x.on(X.ClientMessage, self._note_answer)
        x.on(X.DestroyNotify, self._note_end)

    async def active(self) -> int | None:
        return await self._stack.active()

    async def activate(self, window: int) -> None:
        x = self._x
        if not any(it.id == window and it.kind not in ("popup", "tooltip") for it in await self._stack.windows()):
            raise InputRefusedError(f"There is no window {window} that can take the focus. It may have closed.")
        if await self._has_window_manager():
            workspace = await x.numbers(window, "_NET_WM_DESKTOP")
            now = await x.sync()
            if workspace not in ([], [EVERY_WORKSPACE], await x.numbers(x.root, "_NET_CURRENT_DESKTOP")):
                self._tell_window_manager(x.root, "_NET_CURRENT_DESKTOP", workspace[0], now)
            self._tell_window_manager(window, "_NET_ACTIVE_WINDOW", _FROM_PAGER, now)
        else:
            x.send(request.ConfigureWindow, window=window, attrs={"stack_mode": X.Above})
            x.send(request.SetInputFocus, revert_to=X.RevertToPointerRoot, focus=window, time=X.CurrentTime)
        end = time.monotonic() + FOCUS_TIMEOUT
        while await self.active() != window:
            if time.monotonic() > end:
                raise DesktopError("The window did not take the focus. A dialog or a menu may be holding it.")
            await x.pause(0.01)

    async def ping(self, window: int | None, timeout: float) -> bool | None:
        """Whether the application has read all the input so far, or has closed the window. None if it cannot say."""
        x = self._x
        if window is None or self._ping not in await x.numbers(window, "WM_PROTOCOLS"):
            return None
        self._pings_sent += 1
        serial = self._pings_sent
        self._unanswered[serial] = window
        try:
            x.send_event(window, self._message(window, "WM_PROTOCOLS", self._ping, serial, window))
            if not await x.call(request.GetGeometry, drawable=window):
                return True
            return await x.until(lambda: serial not in self._unanswered, timeout)
        finally:
            self._unanswered.pop(serial, None)

    async def _has_window_manager(self) -> bool:
        # The property outlives a window manager, but the window that it names does not.
        named = await self._x.numbers(self._x.root, "_NET_SUPPORTING_WM_CHECK")
        return bool(named and await self._x.call(request.GetGeometry, drawable=named[0]))

    def _tell_window_manager(self, window: int, name: str, *values: int) -> None:
        mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
        self._x.send_event(self._x.root, self._message(window, name, *values), mask)

    def _message(self, window: int, name: str, *values: int) -> Any:
        return event.ClientMessage(window=window, client_type=self._x.atom(name), data=(32, [*values, 0, 0, 0][:5]))

    def _note_answer(self, message: Any) -> None:
        bits, values = message.data
        if bits == 32 and values[0] == self._ping:
            self._unanswered.pop(values[1], None)

    def _note_end(self, notice: Any) -> None:
        self._unanswered = {serial: it for serial, it in self._unanswered.items() if it != notice.window.id}
