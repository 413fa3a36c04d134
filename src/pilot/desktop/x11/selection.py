"""Both sides of the X selection protocol for CLIPBOARD, with incremental transfers for large content."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from Xlib import X, Xatom
from Xlib.protocol import event, request

from pilot.core.errors import DesktopError
from pilot.desktop.x11.connection import Connection, answer, id_of

MAX_BYTES = 64 * 2**20
OWNER_TIMEOUT = 5
_ABANDON_AFTER = 600
_UNRESPONSIVE = "The application that holds the clipboard is not responding."
# One request holds at most 256 KiB.
_PIECE = 2**17
_INBOX = "_PILOT_SELECTION"


@dataclass(frozen=True)
class Value:
    kind: int
    bits: int
    data: bytes


Content = dict[int, Value]
"""The clipboard in each of its formats, by the atom of the format."""


class SelectionReader:
    def __init__(self, x: Connection):
        self._x = x
        self._notices: dict[int, set[int]] = {}
        self._transfers: set[asyncio.Task[Value | None]] = set()
        x.on(X.SelectionNotify, self._note)
        x.on(X.PropertyNotify, self._note)

    async def owner(self) -> int:
        return id_of((await self._x.call(request.GetSelectionOwner, selection=self._x.atom("CLIPBOARD"))).owner)

    async def read(self, target: int) -> Value | None:
        """The content in one format, or None if its owner does not offer that."""
        # An owner whose reader walks away may hang or crash, and lose the content. So a transfer runs to its end.
        transfer = asyncio.create_task(self._transfer(target))
        self._transfers.add(transfer)
        transfer.add_done_callback(self._forget)
        await asyncio.wait([transfer], timeout=OWNER_TIMEOUT)
        if not transfer.done():
            raise DesktopError(_UNRESPONSIVE)
        return transfer.result()

    def _forget(self, transfer: asyncio.Task[Value | None]) -> None:
        self._transfers.discard(transfer)
        if not transfer.cancelled():
            transfer.exception()

    async def _transfer(self, target: int) -> Value | None:
        x = self._x
        with self._inbox() as window:
            names = {"selection": x.atom("CLIPBOARD"), "target": target, "property": x.atom(_INBOX)}
            x.send(request.ConvertSelection, requestor=window, time=X.CurrentTime, **names)
            await self._notice(window, X.SelectionNotify)
            value = await self._take(window)
            if value is None or value.kind != x.atom("INCR"):
                return value
            data = bytearray()
            while True:
                await self._notice(window, X.PropertyNotify)
                piece = await self._take(window)
                if piece and not piece.data:
                    break
                if piece and len(data) <= MAX_BYTES:
                    data += piece.data
        if len(data) > MAX_BYTES:
            raise DesktopError(f"The clipboard holds more than {MAX_BYTES // 2**20} MiB, which is too much to read.")
        return Value(piece.kind, piece.bits, bytes(data))

    @contextmanager
    def _inbox(self) -> Iterator[int]:
        """A window for one transfer, so that a late answer to an earlier one cannot be taken for it."""
        window = self._x.create_window()
        self._notices[window] = set()
        try:
            yield window
        finally:
            del self._notices[window]
            self._x.destroy_window(window)

    async def _notice(self, window: int, event_type: int) -> None:
        notices = self._notices[window]
        if not await self._x.until(lambda: event_type in notices, _ABANDON_AFTER):
            raise DesktopError(_UNRESPONSIVE)
        notices.clear()

    async def _take(self, window: int) -> Value | None:
        question = self._x.ask_property(window, _INBOX, delete=True)
        await self._x.sync()
        reply = answer(question)
        return Value(reply.property_type, reply.value[0], bytes(reply.value[1])) if reply and reply.value else None

    def _note(self, notice: Any) -> None:
        window = notice.requestor if notice.type == X.SelectionNotify else notice.window
        if window.id in self._notices and (notice.type == X.SelectionNotify or notice.state == X.PropertyNewValue):
            self._notices[window.id].add(notice.type)


class SelectionOwner:
    def __init__(self, x: Connection, on_delivery: Callable[[int], None]):
        """`on_delivery` is told the window of each reader that has been given content."""
        self._x = x
        self._on_delivery = on_delivery
        self._window = x.create_window()
        self._clipboard, self._targets, self._timestamp, self._incr = map(
            x.atom, ("CLIPBOARD", "TARGETS", "TIMESTAMP", "INCR")
        )
        self._since = 0
        self._transfers: dict[tuple[int, int], tuple[Value, int]] = {}
        self.content: Content = {}
        """Empty unless the clipboard is ours."""
        x.on(X.SelectionRequest, self._serve)
        x.on(X.SelectionClear, self._lose)
        x.on(X.PropertyNotify, self._continue_transfer)
        x.on(X.DestroyNotify, self._drop_transfers)

    async def claim(self, content: Content, when: int) -> bool:
        """Take the clipboard, unless somebody has taken it since the server's time `when`."""
        self.content, self._since = content, when
        self._announce()
        reply = await self._x.call(request.GetSelectionOwner, selection=self._clipboard)
        self.content = content if id_of(reply.owner) == self._window else {}
        return bool(self.content)

    def replace(self, content: Content) -> None:
        """Swap the content. This keeps the time of the claim, so the server ignores it after any newer copy."""
        if self.content:
            self.content = content
            self._announce()

    def _announce(self) -> None:
        window = self._window if self.content else X.NONE
        self._x.send(request.SetSelectionOwner, window=window, selection=self._clipboard, time=self._since)

    def _lose(self, _: Any) -> None:
        self.content = {}

    def _serve(self, wish: Any) -> None:
        x, reader = self._x, wish.requestor.id
        name = wish.property or wish.target
        if self.content and wish.target == self._targets:
            x.set_property(reader, name, Xatom.ATOM, 32, [self._targets, self._timestamp, *self.content])
        elif self.content and wish.target == self._timestamp:
            x.set_property(reader, name, Xatom.INTEGER, 32, [self._since])
        elif (value := self.content.get(wish.target)) is None:
            name = X.NONE
        elif len(value.data) <= _PIECE:
            x.set_property(reader, name, value.kind, value.bits, value.data)
            self._on_delivery(reader)
        else:
            x.watch(reader)
            x.set_property(reader, name, self._incr, 32, [len(value.data)])
            self._transfers[reader, name] = (value, 0)
        fields = {"time": wish.time, "selection": wish.selection, "target": wish.target}
        x.send_event(reader, event.SelectionNotify(requestor=reader, property=name, **fields))

    def _continue_transfer(self, notice: Any) -> None:
        key = (notice.window.id, notice.atom)
        if notice.state != X.PropertyDelete or key not in self._transfers:
            return
        value, offset = self._transfers.pop(key)
        piece = value.data[offset : offset + _PIECE]
        self._x.set_property(*key, value.kind, value.bits, piece)
        if piece:
            self._transfers[key] = (value, offset + _PIECE)
        else:
            self._on_delivery(notice.window.id)

    def _drop_transfers(self, notice: Any) -> None:
        self._transfers = {key: it for key, it in self._transfers.items() if key[0] != notice.window.id}
