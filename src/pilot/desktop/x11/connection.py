"""A connection to an X server that waits for replies and events without blocking the event loop."""

from __future__ import annotations

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from Xlib import X, Xatom, error
from Xlib.display import Display
from Xlib.protocol import request

from pilot.core.errors import DesktopUnavailableError
from pilot.core.geometry import Size

ANSWER_TIMEOUT = 20
# A client has one event mask for each window, so everything that watches a window must ask for the same one.
_WATCHED = X.PropertyChangeMask | X.StructureNotifyMask
_WHOLE_PROPERTY = 2**28


class Connection:
    def __init__(self, name: str):
        self.name = name
        self.display = open_display(name)
        screen = self.display.screen()
        self.root: int = screen.root.id
        self.size = Size(screen.width_in_pixels, screen.height_in_pixels)
        self._loop = asyncio.get_running_loop()
        self._socket: int = self.display.fileno()
        self._handlers: dict[int, list[Callable[[Any], None]]] = defaultdict(list)
        self._waiters: set[asyncio.Future[None]] = set()
        self._exchange_due = self._gone = False
        self._syncs_sent = self._syncs_seen = self._server_time = 0
        self._clock = self.create_window()
        self.send(request.ChangeWindowAttributes, window=self.root, attrs=_mask(_WATCHED | X.SubstructureNotifyMask))
        self.on(X.PropertyNotify, self._count_sync)
        self.on(X.ConfigureNotify, self._note_size)
        self._loop.add_reader(self._socket, self._exchange)

    def on(self, event_type: int, handler: Callable[[Any], None]) -> None:
        self._handlers[event_type].append(handler)

    def send(self, kind: Any, **fields: Any) -> None:
        """Queue a request that has no reply. It never waits or fails, so it is safe while cleaning up."""
        if not self._gone:
            kind(display=self.display.display, **fields)
            self._exchange_soon()

    def ask(self, kind: Any, **fields: Any) -> Any:
        """Queue a request whose reply `answer` can read after the next `sync`."""
        self._require_server()
        return kind(display=self.display.display, defer=True, **fields)

    def ask_property(self, window: int, name: str, *, delete: bool = False) -> Any:
        span = {"long_offset": 0, "long_length": _WHOLE_PROPERTY}
        atom = self.atom(name)
        return self.ask(request.GetProperty, delete=delete, window=window, property=atom, type=X.NONE, **span)

    async def call(self, kind: Any, **fields: Any) -> Any:
        question = self.ask(kind, **fields)
        await self.sync()
        return answer(question)

    async def numbers(self, window: int, name: str) -> list[int]:
        question = self.ask_property(window, name)
        await self.sync()
        return numbers_in(question)

    async def sync(self) -> int:
        """Wait until the server has handled every request so far and its events are in. Returns the server's time."""
        self._syncs_sent += 1
        number = self._syncs_sent
        self.set_property(self._clock, Xatom.NOTICE, Xatom.STRING, 8, b"")
        if not await self.until(lambda: self._syncs_seen >= number, ANSWER_TIMEOUT):
            raise DesktopUnavailableError(f"Display unavailable: {self.name} has not answered for {ANSWER_TIMEOUT} s.")
        return self._server_time

    async def until(self, condition: Callable[[], object], timeout: float | None) -> bool:
        """Wait for something that only an event can make true. False if time runs out first."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    self._require_server()
                    self._waiters.add(waiter := self._loop.create_future())
                    try:
                        await waiter
                    finally:
                        self._waiters.discard(waiter)
        return bool(condition())

    async def pause(self, seconds: float) -> None:
        """Sleep, but not beyond the end of the server."""
        await self.until(lambda: False, seconds)

    def atom(self, name: str) -> int:
        self._require_server()
        # The first use of a name is a round trip, which may leave events in the library's queue.
        self._exchange_soon()
        try:
            return int(self.display.get_atom(name))
        except error.ConnectionClosedError:
            self._lose_server()
            raise self._unavailable() from None

    def create_window(self) -> int:
        window: int = self.display.display.allocate_resource_id()
        shape = {"x": 0, "y": 0, "width": 1, "height": 1, "border_width": 0, "depth": 0, "visual": X.CopyFromParent}
        attrs = _mask(_WATCHED)
        self.send(request.CreateWindow, wid=window, parent=self.root, window_class=X.InputOnly, attrs=attrs, **shape)
        return window

    def destroy_window(self, window: int) -> None:
        self.send(request.DestroyWindow, window=window)
        self.display.display.free_resource_id(window)

    def watch(self, window: int) -> None:
        """Receive the changes to a window's properties and geometry."""
        if window != self.root:
            self.send(request.ChangeWindowAttributes, window=window, attrs=_mask(_WATCHED))

    def set_property(self, window: int, name: int, kind: int, bits: int, data: Any) -> None:
        mode = X.PropModeReplace
        self.send(request.ChangeProperty, mode=mode, window=window, property=name, type=kind, data=(bits, data))

    def send_event(self, destination: int, event: Any, mask: int = 0) -> None:
        self.send(request.SendEvent, propagate=False, destination=destination, event_mask=mask, event=event)

    def same_client(self, first: int, second: int) -> bool:
        return not (first ^ second) & ~self.display.display.info.resource_id_mask

    async def close(self) -> None:
        # A server may drop the last requests of a client that has left, and those are the ones that release keys.
        with contextlib.suppress(DesktopUnavailableError, TimeoutError):
            await asyncio.wait_for(self.sync(), 1)  # noqa: TID251
        self._lose_server()
        with contextlib.suppress(error.ConnectionClosedError):
            self.display.close()

    def _exchange_soon(self) -> None:
        if not self._exchange_due:
            self._exchange_due = True
            self._loop.call_soon(self._exchange)

    def _exchange(self) -> None:
        """Write the queued requests and hand out the events that have arrived."""
        self._exchange_due = False
        if self._gone:
            return
        try:
            events = [self.display.next_event() for _ in range(self.display.pending_events())]
        except error.ConnectionClosedError:
            self._lose_server()
            return
        if self.display.display.data_send:
            self._exchange_soon()
        self._wake()
        for event in events:
            for handler in self._handlers[event.type]:
                handler(event)

    def _wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _lose_server(self) -> None:
        if not self._gone:
            self._gone = True
            self._loop.remove_reader(self._socket)
            self._wake()

    def _require_server(self) -> None:
        if self._gone:
            raise self._unavailable()

    def _unavailable(self) -> DesktopUnavailableError:
        return DesktopUnavailableError(f"Display unavailable: the X server of {self.name} has ended.")

    def _count_sync(self, event: Any) -> None:
        if event.window.id == self._clock and event.atom == Xatom.NOTICE:
            self._syncs_seen += 1
            self._server_time = event.time

    def _note_size(self, event: Any) -> None:
        if event.window.id == self.root and not event.send_event:
            self.size = Size(event.width, event.height)


def answer(question: Any) -> Any:
    """The reply to a request, or None if the server refused it, as it does when a window has gone."""
    try:
        question.reply()
    except error.XError:
        return None
    return question


def numbers_in(question: Any) -> list[int]:
    reply = answer(question)
    return list(reply.value[1]) if reply and reply.value and reply.value[0] == 32 else []


def bytes_in(question: Any) -> bytes:
    reply = answer(question)
    return bytes(reply.value[1]) if reply and reply.value and reply.value[0] == 8 else b""


def id_of(resource: Any) -> int:
    """The library gives an object for a window, but a plain number for a constant such as None."""
    return int(getattr(resource, "id", resource))


def _mask(events: int) -> dict[str, int]:
    return {"event_mask": events}


def open_display(name: str) -> Any:
    if not name:
        raise DesktopUnavailableError("Display unavailable: DISPLAY is not set. Set it, or use a sandbox.")
    try:
        display = Display(name)
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError) as cause:
        raise DesktopUnavailableError(f"Display unavailable: {cause}. Check DISPLAY and XAUTHORITY.") from cause
    if missing := [it for it in ("XTEST", "DAMAGE", "XKEYBOARD") if it not in display.list_extensions()]:
        display.close()
        raise DesktopUnavailableError(f"Display unavailable: {name} lacks {' and '.join(missing)}. Use a sandbox.")
    # python-xlib shares these tables between connections, so the next one to open would overwrite ours. It also files
    # RandR's errors under the core's numbers, and then cannot parse the core's.
    display.display.event_classes = dict(display.display.event_classes)
    display.display.error_classes = dict(error.xerror_class)
    # Requests without a reply fail only when their window has just gone, which is no fault.
    display.set_error_handler(lambda *_: None)
    return display
