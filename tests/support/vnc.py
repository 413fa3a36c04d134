"""A VNC server as plain as a virtual machine's: it presses a symbol's key, and never adds the Shift that it implies."""

import asyncio
import contextlib
import struct

from pilot.desktop.vnc.address import Address
from pilot.desktop.vnc.desktop import VncDesktop

SHIFT = 0xFFE1
US_KEYS = ["`~", "1!", "2@", "3#", "4$", "5%", "6^", "7&", "8*", "9(", "0)", "-_", "=+", "[{", "]}", "\\|", ";:", "'\""]
US_KEYS += [",<", ".>", "/?", "  ", *(it + it.upper() for it in "abcdefghijklmnopqrstuvwxyz")]


def rectangle(box, encoding, data=b""):
    return struct.pack("!4Hi", *box, encoding) + data


def update(*rectangles):
    return struct.pack("!BxH", 0, len(rectangles)) + b"".join(rectangles)


@contextlib.asynccontextmanager
async def listening(serve):
    async def handle(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError):
            await serve(reader, writer)

    async with await asyncio.start_server(handle, "127.0.0.1", 0) as server:
        yield Address("127.0.0.1", server.sockets[0].getsockname()[1])


@contextlib.asynccontextmanager
async def connected(address, password=""):
    desktop = await VncDesktop.connect(address, password)
    try:
        yield desktop
    finally:
        await desktop.close()


class FakeVnc:
    def __init__(self, minor=8):
        self.minor, self.size, self.answers = minor, (64, 48), True
        self.pixels = bytearray(b"\x80\x80\x80\x00" * 64 * 48)
        self.typed, self.down, self.buttons = "", set(), 0

    def raw(self, box):
        x, y, width, height = box
        starts = (4 * (row * self.size[0] + x) for row in range(y, y + height))
        return rectangle(box, 0, b"".join(self.pixels[start : start + 4 * width] for start in starts))

    def fill(self, box, shade):
        x, y, width, height = box
        for row in range(y, y + height):
            start = 4 * (row * self.size[0] + x)
            self.pixels[start : start + 4 * width] = bytes([shade, shade, shade, 0]) * width

    async def serve(self, reader, writer):
        self.writer = writer
        writer.write(b"RFB 003.%03d\n" % self.minor)
        await reader.readexactly(12)
        if self.minor < 7:
            writer.write(struct.pack("!I", 1))
        else:
            writer.write(b"\x01\x01")
            await reader.readexactly(1)
            writer.write(bytes(4 if self.minor > 7 else 0))
        await reader.readexactly(1)
        writer.write(struct.pack("!HH16xI", *self.size, 0))
        while True:
            (kind,) = await reader.readexactly(1)
            layout = {0: "!19x", 2: "!xH", 3: "!?4H", 4: "!?xxI", 5: "!BHH"}[kind]
            fields = struct.unpack(layout, await reader.readexactly(struct.calcsize(layout)))
            if kind == 2:
                await reader.readexactly(4 * fields[0])
            elif kind == 3 and not fields[0] and self.answers:
                writer.write(update(self.raw(fields[1:])))
            elif kind == 4:
                self._key(*fields)
            elif kind == 5:
                self.buttons = fields[0]

    def _key(self, down, keysym):
        (self.down.add if down else self.down.discard)(keysym)
        if down and keysym < 0x80:
            self.typed += next(key for key in US_KEYS if chr(keysym) in key)[SHIFT in self.down]
