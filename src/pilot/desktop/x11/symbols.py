"""What key symbols type, dead keys and compose sequences included, by the library that the toolkits use."""

from __future__ import annotations

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p
from functools import cache

from pilot.core.errors import DesktopError, InputRefusedError
from pilot.core.keys import MODIFIERS, parse_chord

_COMPOSING, _COMPOSED, _CANCELLED = 1, 2, 3
_SIGNATURES = {
    "xkb_keysym_to_utf32": (c_uint32, [c_uint32]),
    "xkb_keysym_get_name": (c_int, [c_uint32, c_char_p, c_size_t]),
    "xkb_context_new": (c_void_p, [c_int]),
    "xkb_compose_table_new_from_locale": (c_void_p, [c_void_p, c_char_p, c_int]),
    "xkb_compose_state_new": (c_void_p, [c_void_p, c_int]),
    "xkb_compose_state_reset": (None, [c_void_p]),
    "xkb_compose_state_feed": (c_int, [c_void_p, c_uint32]),
    "xkb_compose_state_get_status": (c_int, [c_void_p]),
    "xkb_compose_state_get_utf8": (c_int, [c_void_p, c_char_p, c_size_t]),
}


class Symbols:
    def __init__(self) -> None:
        self._xkb, self._state = _library()
        self._xkb.xkb_compose_state_reset(self._state)

    def character(self, keysym: int) -> str:
        character = chr(self._xkb.xkb_keysym_to_utf32(keysym))
        return character if character >= " " and character != "\x7f" else ""

    def name(self, keysym: int) -> str:
        """As `parse_chord` spells it. Empty for a modifier, a lock or a key that Pilot cannot press."""
        buffer = ctypes.create_string_buffer(64)
        self._xkb.xkb_keysym_get_name(keysym, buffer, len(buffer))
        written = buffer.value.decode().removeprefix("KP_").replace("ISO_Left_Tab", "Tab")
        try:
            (name,) = parse_chord(self.character(keysym) or written)
        except InputRefusedError:
            return ""
        return "" if name in MODIFIERS or name.endswith("lock") else name

    def typed(self, keysym: int) -> str | None:
        """The text that the next key of a series gives. None if a sequence has swallowed the key."""
        if not self._xkb.xkb_compose_state_feed(self._state, keysym):
            return None
        status = self._xkb.xkb_compose_state_get_status(self._state)
        if status != _COMPOSED:
            return None if status in (_COMPOSING, _CANCELLED) else self.character(keysym)
        buffer = ctypes.create_string_buffer(256)
        self._xkb.xkb_compose_state_get_utf8(self._state, buffer, len(buffer))
        return buffer.value.decode(errors="replace")


@cache
def _library() -> tuple[ctypes.CDLL, int]:
    missing = "Keys cannot be read without libxkbcommon and its tables. Install libxkbcommon0 and libx11-data."
    try:
        xkb = ctypes.CDLL("libxkbcommon.so.0")
    except OSError as error:
        raise DesktopError(missing) from error
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(xkb, name)
        function.restype, function.argtypes = result, arguments
    # Nearly every locale uses this table. The user's own ~/.XCompose takes its place.
    context = xkb.xkb_context_new(0)
    if not (table := context and xkb.xkb_compose_table_new_from_locale(context, b"en_US.UTF-8", 0)):
        raise DesktopError(missing)
    return xkb, xkb.xkb_compose_state_new(table, 0)
