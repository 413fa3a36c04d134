"""Find the cell of a sheet that a text went to. People type on long before the new cell is reported as current."""

from __future__ import annotations

from collections.abc import Sequence

from pilot.core.element import Element
from pilot.core.geometry import Point
from pilot.perception.wording import is_sheet_cell
from pilot.playbooks.teaching.film import Look
from pilot.playbooks.teaching.gestures import UnclearError

# An editor starts at its cell's corner, give or take a border, and grows to the right.
_INSIDE = 4


class Cells:
    def __init__(self) -> None:
        self._filled: dict[str, str] = {}

    def taker_of(self, text: str, looks: Sequence[Look], current: Element | None) -> Element:
        """A cell of the first look. `current` is what is known to have had the focus."""
        cells = [it for it in looks[0].snapshot.elements if is_sheet_cell(it)]
        focused = filter(None, (look.snapshot.focused for look in reversed(looks)))
        editors = [it for it in focused if not is_sheet_cell(it) and it.value == text]
        now = {it.name: it.value for it in looks[-1].snapshot.elements if is_sheet_cell(it)}
        evident = [
            *(it for it in cells if any(_lies_on(editor, it) for editor in editors)),
            *(it for it in cells if it.value != now.get(it.name) == text),
        ]
        # Cells that got the same text in one rush are interchangeable.
        found = [it for it in cells if current and _lies_on(current, it)]
        found += [it for it in evident if self._filled.get(it.name) != text]
        if not found:
            raise UnclearError("It is not certain which cell you typed into. Pause for a moment in each cell.")
        self._filled[found[0].name] = text
        return found[0]


def _lies_on(editor: Element, cell: Element) -> bool:
    return editor.window == cell.window and cell.box.contains(Point(editor.box.x + _INSIDE, editor.box.y + _INSIDE))
