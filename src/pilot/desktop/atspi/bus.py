"""Pipelined D-Bus calls.

dbus-fast's `MessageBus` makes a system call for each message and cannot talk to a peer that is not a bus, so only
its wire format is used here.
"""

from __future__ import annotations

import asyncio
import os
import socket
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from dbus_fast import Message, MessageType
from dbus_fast._private.address import parse_address
from dbus_fast._private.unmarshaller import Unmarshaller

DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
_NO_SUCH_OBJECT = "org.freedesktop.DBus.Error.UnknownObject"

Reply = asyncio.Future[Any]
"""The first value of an answer. None if the call failed, or the connection did."""


def socket_of(address: str) -> str | None:
    """The first Unix socket in a D-Bus address. An abstract one starts with a zero byte."""
    try:
        places = [options for transport, options in parse_address(address) if transport == "unix"]
    except ValueError:
        return None
    sockets = (it.get("path") or "\0" + it["abstract"] for it in places if it.get("path") or "abstract" in it)
    return next(sockets, None)


@contextmanager
def _confined(path: str, folder: Path | None) -> Iterator[str]:
    """A name for a socket that lies inside `folder`, and that no link can redirect after this check."""
    if folder is None:
        yield path
        return
    if not path.startswith("/"):
        raise PermissionError(f"{path!r} is not in {folder}")
    descriptor = os.open(path, os.O_PATH)
    try:
        pinned = Path(f"/proc/self/fd/{descriptor}")
        if not pinned.readlink().is_relative_to(folder):
            raise PermissionError(f"{path!r} is not in {folder}")
        yield str(pinned)
    finally:
        os.close(descriptor)


class Connection:
    def __init__(self, stream: socket.socket):
        self.on_signal: Callable[[Message], None] = lambda _: None
        self.closed = False
        self.vanished: set[str] = set()
        """The paths that were asked about and no longer exist. Whoever needs them clears them."""
        self._socket = stream
        self._loop = asyncio.get_running_loop()
        self._unmarshaller = Unmarshaller(None, stream, False)
        self._serial = 0
        self._waiting: dict[int, tuple[Reply, str]] = {}
        self._outgoing = bytearray()
        self._loop.add_reader(stream, self._receive)

    @classmethod
    async def open(cls, address: str, folder: Path | None) -> Connection:
        """Connect to a Unix socket, inside `folder` if one is given. Raises `OSError`. The caller sets the deadline."""
        if not (path := socket_of(address)):
            raise ConnectionError(f"{address!r} names no Unix socket")
        loop = asyncio.get_running_loop()
        stream = socket.socket(socket.AF_UNIX)
        try:
            stream.setblocking(False)
            with _confined(path, folder) as name:
                await loop.sock_connect(stream, name)
            # No user id is claimed, since a sandbox may know this user by another.
            for line, expected in ((b"\0AUTH EXTERNAL\r\n", b"DATA"), (b"DATA\r\n", b"OK ")):
                await loop.sock_sendall(stream, line)
                if not (await loop.sock_recv(stream, 256)).startswith(expected):
                    raise PermissionError(f"{path} refused the connection")
            await loop.sock_sendall(stream, b"BEGIN\r\n")
        except BaseException:
            stream.close()
            raise
        return cls(stream)

    @classmethod
    async def to_bus(cls, address: str, folder: Path | None) -> Connection:
        connection = await cls.open(address, folder)
        connection.call(*DAEMON, "Hello")
        return connection

    def call(self, destination: str, path: str, interface: str, member: str, signature: str = "", *body: Any) -> Reply:
        reply = self._loop.create_future()
        if self.closed:
            reply.set_result(None)
            return reply
        self._serial = self._serial % 0xFFFFFFFF + 1
        if not self._outgoing:
            self._loop.call_soon(self._send)
        self._outgoing += marshalled(self._serial, path, destination, interface, member, signature, body)
        self._waiting[self._serial] = reply, path
        return reply

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        for reply, _ in self._waiting.values():
            if not reply.done():
                reply.set_result(None)
        self._waiting.clear()

    def forget_abandoned_calls(self) -> None:
        self._waiting = {serial: it for serial, it in self._waiting.items() if not it[0].done()}

    def _send(self, waited: bool = False) -> None:
        if self.closed:
            return
        try:
            del self._outgoing[: self._socket.send(self._outgoing)]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
            return
        if self._outgoing:
            self._loop.add_writer(self._socket, self._send, True)
        elif waited:
            self._loop.remove_writer(self._socket)

    def _receive(self) -> None:
        try:
            while message := self._unmarshaller.unmarshall():
                if message.message_type is MessageType.SIGNAL:
                    self.on_signal(message)
                elif (waiting := self._waiting.pop(message.reply_serial, None)) and not waiting[0].done():
                    reply, path = waiting
                    if message.error_name == _NO_SUCH_OBJECT:
                        self.vanished.add(path)
                    reply.set_result(None if message.error_name else _value_of(message.body))
        # The peer is not trusted to send well-formed messages, and the parser has no one error for those.
        except Exception:
            self.close()


def marshalled(serial: int, path: str, *rest: Any) -> bytes:
    """A call's bytes. Thousands differ only in their path, which is the first field of the header."""
    start, fields_length, tail = _template(*rest)
    name = path.encode()
    field = b"\1\1o\0" + len(name).to_bytes(4, "little") + name + bytes(8 - len(name) % 8)
    return start + struct.pack("<II", serial, fields_length + len(field)) + field + tail


@lru_cache(maxsize=4096)
def _template(destination: str, interface: str, member: str, signature: str, body: Any) -> tuple[bytes, int, bytes]:
    message = Message(destination, "/", interface, member, signature=signature, body=list(body), validate=False)
    whole = bytes(message._marshall(False))
    # The fixed part of the header takes 16 bytes, and so does the field for this path.
    return whole[:8], int.from_bytes(whole[12:16], "little") - 16, whole[32:]


def _value_of(body: list[Any]) -> Any:
    return body[0] if len(body) == 1 else body
