"""Snapshots made by hand, for the tests of code that only reads them."""

from dataclasses import replace

from pilot.core.element import Element, Snapshot, Window
from pilot.core.geometry import Box, Size

SIZE = Size(1280, 800)


def window(number=1, title="Shop", box=(0, 0, 1280, 800), **details):
    return Window(number, title, Box(*box), Box(*box), **{"app": "shop", "active": number == 1, **details})


def element(role, name="", x=10, y=10, width=80, height=20, **details):
    return Element(role, name, Box(x, y, width, height), **{"window": 1, **details})


def screen(*elements, windows=None, **details):
    numbered = tuple(replace(it, id=number) for number, it in enumerate(elements, start=1))
    return Snapshot(SIZE, tuple(windows or [window()]), numbered, **details)


def list_of(names, *, rows=True, handles=None):
    """A line for each name, with its own Delete button."""
    elements = []
    for index, name in enumerate(names):
        place = {"y": 30 * index, "row": f"row{index}" if rows else ""}
        handle = handles[index] if handles else ""
        elements += [element("text", name, x=10, **place), element("button", "Delete", x=200, handle=handle, **place)]
    return screen(*elements)
