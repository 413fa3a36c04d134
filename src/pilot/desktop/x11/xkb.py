"""Caps Lock and the active layout group, through the three XKB requests that python-xlib lacks."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from Xlib import X
from Xlib.protocol import rq

from pilot.desktop.x11.connection import Connection

_CORE_KEYBOARD = 0x100
_CASE_LOCKS = X.LockMask | X.ShiftMask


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
