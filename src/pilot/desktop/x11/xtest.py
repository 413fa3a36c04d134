"""Synthetic key, button and motion events. Whatever goes down here comes up again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from Xlib import X
from Xlib.ext import xtest

from pilot.core.geometry import Point
from pilot.desktop.x11.connection import Connection

_BUTTON_MASKS = {1: X.Button1Mask, 2: X.Button2Mask, 3: X.Button3Mask}


class FakeInput:
    def __init__(self, x: Connection, on_input: Callable[[], None]):
        self._x = x
        self._on_input = on_input
        self._opcode = x.display.display.get_extension_major(xtest.extname)
        self._release_leftovers()

    def move(self, point: Point) -> None:
        self._send(X.MotionNotify, 0, point)

    @contextmanager
    def keys_down(self, keycodes: Iterable[int]) -> Iterator[None]:
        held = list(dict.fromkeys(keycodes))
        for keycode in held:
            self._send(X.KeyPress, keycode)
        try:
            yield
        finally:
            for keycode in reversed(held):
                self.release_key(keycode)

    @contextmanager
    def button_down(self, button: int) -> Iterator[None]:
        self._send(X.ButtonPress, button)
        try:
            yield
        finally:
            self._send(X.ButtonRelease, button)

    def tap_keys(self, keycodes: Iterable[int]) -> None:
        with self.keys_down(keycodes):
            pass

    def tap_button(self, button: int) -> None:
        with self.button_down(button):
            pass

    def release_key(self, keycode: int) -> None:
        self._send(X.KeyRelease, keycode)

    def _release_leftovers(self) -> None:
        """Release what a killed predecessor held. XTEST has its own devices, so a person's keys stay as they are."""
        down = self._x.display.query_keymap()
        for keycode in range(256):
            if down[keycode // 8] >> keycode % 8 & 1:
                self.release_key(keycode)
        state = self._x.display.screen().root.query_pointer().mask
        for button, mask in _BUTTON_MASKS.items():
            if state & mask:
                self._send(X.ButtonRelease, button)

    def _send(self, event_type: int, detail: int, point: Point | None = None) -> None:
        left, top = point or (0, 0)
        fields = {"event_type": event_type, "detail": detail, "root": self._x.root, "x": left, "y": top}
        self._x.send(xtest.FakeInput, opcode=self._opcode, time=X.CurrentTime, **fields)
        self._on_input()
