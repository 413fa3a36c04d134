"""Say what an element is without its position, and find it again. The answer is one, none or several: never a guess."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
from PIL import Image

from pilot.core.element import CONTAINER_ROLES, FIELD_ROLES, Element, Snapshot
from pilot.core.geometry import Box, Point
from pilot.core.target import Target
from pilot.perception.wording import is_sheet_cell

_PATCH_LIMIT = Box(-80, -30, 160, 60)
_ALIKE_CORRELATION = 0.85
_FLAT = 4


@dataclass(frozen=True)
class Match:
    found: tuple[Element, ...] = ()
    near: tuple[Element, ...] = ()
    """With none found, the elements that came closest."""

    @property
    def one(self) -> Element | None:
        return self.found[0] if len(self.found) == 1 else None

    @property
    def ambiguous(self) -> bool:
        return len(self.found) > 1


def target_of(element: Element, snapshot: Snapshot) -> Target:
    window = snapshot.window(element.window)
    return Target(
        role=element.role,
        name=element.name,
        label=element.label,
        description=element.description,
        row=row_of(element, snapshot),
        section=element.section,
        window=window.title if window else "",
        app=window.app if window else "",
        source=element.source,
        multiline="multiline" in element.states,
        box=element.box,
    )


def row_of(element: Element, snapshot: Snapshot) -> tuple[str, ...]:
    """The texts beside an element: its row's, or where look-alikes have no rows, those on its line."""
    others = [it for it in snapshot.elements if it.window == element.window and it.id != element.id]
    if element.row:
        beside = [it for it in others if it.row == element.row]
    elif any(_identity(it) == _identity(element) for it in others):
        beside = [it for it in others if element.box.y <= it.box.center.y < element.box.bottom]
    else:
        return ()
    beside = [it for it in beside if it.role not in FIELD_ROLES | CONTAINER_ROLES]
    texts = (it.value if is_sheet_cell(it) else it.name for it in sorted(beside, key=lambda it: it.box.x))
    return tuple(text for text in texts if text)


def match(target: Target, snapshot: Snapshot) -> Match:
    """Identity is exact: a near match on a name or on a row's data is another thing."""
    apps = {window.id: window.app for window in snapshot.windows}
    alike = [
        it for it in snapshot.elements if _identity(it) == _identity(target) and apps.get(it.window, "") == target.app
    ]
    found = [it for it in alike if is_sheet_cell(it) or not Counter(target.row) - Counter(row_of(it, snapshot))]
    return Match(tuple(it for it in found if it.section == target.section), tuple(alike))


def find_again(element: Element, seen: Snapshot, live: Snapshot) -> Match:
    """Find an element of an earlier snapshot of the same desktop, where windows and widgets keep their identity."""
    target = target_of(element, seen)
    result = match(target, live)
    window = seen.window(element.window)
    # Another dialog's OK is another button. A menu, though, is a new window each time that it opens.
    found = [it for it in result.found if it.window == element.window or (window and window.kind == "popup")]
    same = [
        it for it in found if (it.handle == element.handle if it.handle else _place(it, live) == _place(element, seen))
    ]
    had_twins = sum(it.window == element.window for it in match(target, seen).found) > 1
    return Match(tuple(same if same or had_twins else found), result.near)


def patch_around(point: Point, image: Image.Image) -> Image.Image:
    return image.crop(_PATCH_LIMIT.shifted(*point).corners)


def look_alike(first: Image.Image, second: Image.Image) -> bool:
    """Whether two patches show the same shapes, allowing for a hover tint and a caret."""
    a, b = (np.asarray(image.convert("L"), np.float32) for image in (first, second))
    if (np.abs(a - b) > 48).mean() < 0.005:
        return True
    if min(a.std(), b.std()) < _FLAT:
        return False
    return float(np.corrcoef(a.ravel(), b.ravel())[0, 1]) >= _ALIKE_CORRELATION


def _identity(thing: Element | Target) -> tuple[str, str]:
    return thing.role, " ".join((thing.name or thing.label or thing.description).split())


def _place(element: Element, snapshot: Snapshot) -> Box:
    window = snapshot.window(element.window)
    return element.box.shifted(-window.box.x, -window.box.y) if window else element.box
