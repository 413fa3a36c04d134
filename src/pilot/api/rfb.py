"""Tell a VNC viewer's input from its requests for pixels, so that one that may only watch cannot send any."""

from __future__ import annotations

import struct
from collections.abc import Iterator

_GREETING = b"RFB 003.008\n"
# The version, the choice of no authentication, and the flag that leaves other viewers connected.
_HANDSHAKE = (len(_GREETING), 1, 1)
_PIXEL_FORMAT, _ENCODINGS, _UPDATE_REQUEST, _KEY, _POINTER, _CUT_TEXT, _CONTINUOUS, _FENCE = 0, 2, 3, 4, 5, 6, 150, 248
_HEADS = {
    _PIXEL_FORMAT: 20, _ENCODINGS: 4, _UPDATE_REQUEST: 10, _KEY: 8, _POINTER: 6, _CUT_TEXT: 8, _CONTINUOUS: 10,
    _FENCE: 9,
}  # fmt: skip
# QEMU's keys, further mouse buttons and the extended clipboard. Each would change how later messages are laid out.
_REFUSED_ENCODINGS = (-258, -316, -1063131698)
_MAX_CUT_TEXT = 1 << 20


class ProtocolError(ValueError):
    """The viewer sent something whose length or meaning is unknown."""


class InputFilter:
    def __init__(self) -> None:
        self._pending = bytearray()
        self._handshake = list(_HANDSHAKE)
        self._keys: set[bytes] = set()
        self._pressed_at: bytes | None = None

    def passed(self, data: bytes, *, control: bool) -> bytes:
        """The whole messages so far that may go on to the VNC server."""
        self._pending += data
        return b"".join(self._filtered(control))

    def releases(self) -> bytes:
        """Messages that let go of every key and button that the viewer holds."""
        messages = [bytes([_KEY, 0, 0, 0]) + key for key in self._keys]
        messages += [bytes([_POINTER, 0]) + self._pressed_at] if self._pressed_at else []
        self._keys, self._pressed_at = set(), None
        return b"".join(messages)

    def _filtered(self, control: bool) -> Iterator[bytes]:
        while self._pending and len(self._pending) >= (length := self._next_length()):
            message = bytes(self._pending[:length])
            del self._pending[:length]
            if self._handshake:
                if self._handshake.pop(0) == len(_GREETING) and message != _GREETING:
                    raise ProtocolError("The viewer must speak RFB 3.8.")
                yield message
            elif message[0] == _ENCODINGS:
                kept = [it for (it,) in struct.iter_unpack(">i", message[4:]) if it not in _REFUSED_ENCODINGS]
                yield struct.pack(f">BxH{len(kept)}i", _ENCODINGS, len(kept), *kept)
            elif message[0] not in (_KEY, _POINTER, _CUT_TEXT):
                yield message
            elif control and message[0] != _CUT_TEXT:
                self._note(message)
                yield message

    def _next_length(self) -> int:
        if self._handshake:
            return self._handshake[0]
        kind = self._pending[0]
        if kind not in _HEADS:
            raise ProtocolError(f"The viewer sent a message of the unknown kind {kind}.")
        head = _HEADS[kind]
        if len(self._pending) < head:
            return head
        if kind == _ENCODINGS:
            return head + 4 * int.from_bytes(self._pending[2:4])
        if kind == _CUT_TEXT:
            if (length := int.from_bytes(self._pending[4:8])) > _MAX_CUT_TEXT:
                raise ProtocolError("The viewer sent too long a clipboard.")
            return head + length
        return head + (self._pending[8] if kind == _FENCE else 0)

    def _note(self, message: bytes) -> None:
        if message[0] == _POINTER:
            self._pressed_at = message[2:] if message[1] else None
        elif message[1]:
            self._keys.add(message[4:])
        else:
            self._keys.discard(message[4:])
