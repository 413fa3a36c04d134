"""A short name for what a screen holds. Carets, clocks and hover effects do not change it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from pilot.core.element import Element, Snapshot, State
from pilot.core.geometry import Box
from pilot.perception.ink import in_long_runs

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp][Mm])?"
# Alone or beside a short date. "Saved at 10:42 by Ada Lovelace" is content.
_CLOCK = re.compile(rf"(?:[\w.,/:-]+\s+){{0,3}}{_TIME}(?:\s+[\w.,/-]+){{0,2}}")
_STRONG_EDGE = 64
_SHORTEST_CARET = 9


def is_clock(element: Element) -> bool:
    return element.role == "text" and not element.row and bool(_CLOCK.fullmatch(element.name.strip()))


def fingerprint_of(snapshot: Snapshot, image: Image.Image, drawn_areas: Sequence[Box]) -> str:
    """`drawn_areas` are those that the accessibility tree says nothing about."""
    windows = [it for it in snapshot.windows if it.kind != "tooltip"]
    shown = {it.id for it in windows}
    frames = [(re.sub(_TIME, "", it.title), it.box, it.minimized) for it in windows]
    contents = ", ".join([_content_of(it) for it in snapshot.elements if not is_clock(it) and it.window in shown])
    digest = hashlib.sha256(f"[{frames!a}, [{contents}], {snapshot.url!a}]".encode())
    text_boxes = [it.box for it in snapshot.elements if it.source == "ocr"]
    for area in drawn_areas:
        digest.update(_shapes(image, area, text_boxes))
    return digest.hexdigest()[:16]


def _content_of(element: Element) -> str:
    if element.source == "ocr":
        # A caret is read as a bar, and a change of background moves a box by a pixel.
        return ascii(element.name.strip("| "))
    return _written(element.role, element.name, element.value, element.states, element.box)


@lru_cache(maxsize=4096)
def _written(role: str, name: str, value: str | None, states: tuple[State, ...], box: Box) -> str:
    # The pointer selects whichever menu item it rests on.
    passing = {"focused", "selected"} if role in ("menuitem", "menu") else {"focused"}
    return ascii((role, name, value, sorted(set(states) - passing), box))


def _shapes(image: Image.Image, area: Box, text_boxes: Sequence[Box]) -> bytes:
    """The strong edges outside text, except those of thin upright lines such as a caret. A hover tint has none."""
    grey = np.asarray(image.crop(area.corners).convert("L"), np.int16)
    edges = np.abs(np.diff(grey, axis=0)) > _STRONG_EDGE
    upright = in_long_runs((np.abs(np.diff(grey, axis=1, prepend=grey[:, :1])) > _STRONG_EDGE).T, _SHORTEST_CARET).T
    upright = upright[1:] | upright[:-1]
    ends_of_upright_lines = upright | np.roll(upright, 1, axis=1) | np.roll(upright, -1, axis=1)
    edges = in_long_runs(edges, 3) | (edges & ~ends_of_upright_lines)
    for box in text_boxes:
        if inside := box.grown(3).intersection(area):
            left, top, right, bottom = inside.shifted(-area.x, -area.y).corners
            edges[top:bottom, left:right] = False
    return np.packbits(edges).tobytes()
