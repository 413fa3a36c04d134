"""Caps Lock, the active layout group and the symbols of keys, through XKB requests that python-xlib lacks."""

from __future__ import annotations

import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from Xlib import X
from Xlib.ext.record import RawField
from Xlib.protocol import rq

from pilot.desktop.x11.connection import Connection

_CORE_KEYBOARD = 0x100
_CASE_LOCKS = X.LockMask | X.ShiftMask
_TYPES_AND_SYMBOLS = 3


def _request(minor: int, *fields: Any) -> Any:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)


def _reply(*fields: Any) -> Any:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


class _UseExtension(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(0, rq.Card16("major"), rq.Card16("minor"))
    _reply = _reply(rq.Pad(24))


class _GetState(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(4, rq.Card16("device"), rq.Pad(2))
    _reply = _reply(rq.Pad(3), rq.Card8("locked_mods"), rq.Pad(1), rq.Card8("locked_group"), rq.Pad(18))


class _LatchLockState(rq.Request):  # type: ignore[misc]
    _request = _request(
        5,
        rq.Card16("device"),
        rq.Card8("affect"),
        rq.Card8("mods"),
        rq.Bool("lock_group"),
        rq.Card8("group"),
        rq.Pad(6),
    )


class _GetMap(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(8, rq.Card16("device"), rq.Card16("parts"), rq.Pad(20))
    _reply = _reply(
        rq.Pad(7),
        rq.Card8("type_count"),
        rq.Pad(1),
        rq.Card8("first_key"),
        rq.Pad(2),
        rq.Card8("key_count"),
        rq.Pad(19),
        RawField("data"),
    )


class Layout:
    """Every group and level of every key. The core protocol's table does not say which modifiers choose a level."""

    def __init__(self, reply: Any):
        data, at = bytes(reply.data), 0
        self._types: list[tuple[int, dict[int, int]]] = []
        for _ in range(reply.type_count):
            mask, count, preserves = struct.unpack_from("=B4xBBx", data, at)
            entries = struct.iter_unpack("=BBB5x", data[at + 8 : at + 8 + 8 * count])
            self._types.append((mask, {mods: level for active, mods, level in entries if active}))
            at += 8 + count * (12 if preserves else 8)
        self._keys: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
        for keycode in range(reply.first_key, reply.first_key + reply.key_count):
            *types, groups, width, count = struct.unpack_from("=6BH", data, at)
            symbols = struct.unpack_from(f"={count}I", data, at + 8)
            self._keys[keycode] = [(types[it], symbols[it * width :][:width]) for it in range(groups & 0xF)]
            at += 8 + 4 * count

    @classmethod
    async def read(cls, x: Connection) -> Layout:
        opcode = x.display.query_extension("XKEYBOARD").major_opcode
        return cls(await x.call(_GetMap, opcode=opcode, device=_CORE_KEYBOARD, parts=_TYPES_AND_SYMBOLS))

    def symbol(self, keycode: int, state: int) -> tuple[int, bool]:
        """What a key gives in an event's state, and whether Caps Lock has yet to be applied to that."""
        if not (groups := self._keys.get(keycode)):
            return X.NoSymbol, False
        key_type, symbols = groups[(state >> 13 & 3) % len(groups)]
        mask, levels = self._types[key_type]
        return symbols[levels.get(state & mask, 0)], bool(state & X.LockMask & ~mask)


class Locks:
    def __init__(self, x: Connection):
        self._x = x
        self._opcode = x.display.query_extension("XKEYBOARD").major_opcode
        _UseExtension(display=x.display.display, opcode=self._opcode, major=1, minor=0)

    @asynccontextmanager
    async def lifted(self) -> AsyncIterator[None]:
        """Caps Lock off and the first layout active. Each key event carries this state, so no wait is needed."""
        state = await self._x.call(_GetState, opcode=self._opcode, device=_CORE_KEYBOARD)
        mods, group = state.locked_mods & _CASE_LOCKS, state.locked_group
        if mods or group:
            self._lock(0, 0)
        try:
            yield
        finally:
            if mods or group:
                self._lock(mods, group)

    def _lock(self, mods: int, group: int) -> None:
        fields = {"affect": _CASE_LOCKS, "mods": mods, "lock_group": True, "group": group}
        self._x.send(_LatchLockState, opcode=self._opcode, device=_CORE_KEYBOARD, **fields)
