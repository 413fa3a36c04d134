"""Read a server's messages, trusting no size that it gives."""

from __future__ import annotations

import asyncio
import struct
from typing import Any


class ProtocolError(Exception):
    """What the server did wrong, worded to follow its address."""


async def read_fields(reader: asyncio.StreamReader, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, await reader.readexactly(struct.calcsize(layout)))


async def read_block(reader: asyncio.StreamReader, what: str, limit: int) -> bytes:
    """Bytes that follow their own count."""
    (length,) = await read_fields(reader, "!I")
    if length > limit:
        raise ProtocolError(f"announced {what} of {length} bytes, and the limit is {limit}")
    return await reader.readexactly(length)
