"""The visible cells of a LibreOffice Calc sheet, which claims 2**31 children and hangs if asked for them."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from functools import lru_cache

from pilot.core.geometry import Point
from pilot.desktop.atspi.codes import Is, Role
from pilot.desktop.atspi.nodes import Node, Place
from pilot.desktop.atspi.remote import Remote, bits_of, box_of, path_of

_CELL_NAME = re.compile(r"\b([A-Z]{1,3})([1-9][0-9]{0,7})\b")
# Rows and columns that average fewer pixels than this have hidden ones among them.
_THINNEST = 8
_TRIES = 3
_KEPT_STATES = Is.FOCUSED | Is.SELECTED | Is.FOCUSABLE


@lru_cache(maxsize=8192)
def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row + 1}"


def cell_position(name: str) -> tuple[int, int] | None:
    if not (found := _CELL_NAME.search(name)):
        return None
    column = 0
    for letter in found[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1


async def cell_text(remote: Remote, document: str, reference: str) -> str | None:
    """The text of "sheet!cell", while that sheet is the one shown."""
    name, _, cell = reference.rpartition("!")
    sheet, position = await remote.child(document, 0), cell_position(cell)
    if not sheet or not position or await remote.get(sheet, "Accessible", "Name") != name:
        return None
    path = path_of(await remote.ask(sheet, "Table", "GetAccessibleAt", "ii", *position))
    return await remote.text(path) if path and await remote.states(path) & Is.FOCUSABLE else None


def _is_mute(cell: Node) -> bool:
    """While a formula is being typed, Calc calls every cell empty. All that tells is that none can take the focus."""
    return not cell.states & Is.FOCUSABLE


class Sheet:
    def __init__(self, remote: Remote, node: Node, place: Place):
        self.incomplete = False
        self.lacks_text = False
        self._remote = remote
        self._node = node
        self._place = place

    async def cells(self, old: Node | None) -> list[Node]:
        box, margin = self._node.box, round(self._node.placement.scale)
        first, last, parent = await asyncio.gather(
            self._at(Point(box.x + margin, box.y + margin)),
            self._at(Point(box.right - 2 * margin, box.bottom - 2 * margin)),
            self._remote.get(self._node.path, "Accessible", "Parent"),
        )
        if first is None:
            self._node.stale = True
            return []
        rows, columns = [await self._lines(first[axis], last[axis] if last else None, axis) for axis in (0, 1)]
        # A cell's own path changes each time it is asked for, and the sheet's whenever it is shown again.
        prefix = f"{path_of(parent)}#{self._node.name}!"
        places = {prefix + cell_name(row, column): (row, column) for row in rows for column in columns}
        before = old.children if old else []
        is_as_before = bool(before) and before[0].place == self._place
        known = {it.path: it for it in before} if is_as_before and [it.path for it in before] == [*places] else {}
        # The last cell moves when any row or column changes its size, which need not change an empty cell's pixels.
        doubted = [
            it for it in known.values() if it.stale or it.states & Is.FOCUSED or it.box[2] <= 0 or it.box[3] <= 0
        ]
        doubted += before[-1:] if known else []
        read = await self._read({it.path: places[it.path] for it in doubted})
        if self.incomplete or any(it.box != known[it.path].box for it in read.values()):
            known = {}
        if not any(map(_is_mute, read.values())):
            known = {path: it for path, it in known.items() if not _is_mute(it)}
        known |= read
        known |= await self._read({it: place for it, place in places.items() if it not in known})
        cells = [known[it] for it in places if it in known]
        self._fill_in(list(filter(_is_mute, cells)), before)
        return cells

    def _fill_in(self, mute: list[Node], before: list[Node]) -> None:
        """No cell changes while a formula is being typed, so each keeps the text that it had, if that is known."""
        texts = {it.path: it.text for it in before} if mute else {}
        for cell in mute:
            cell.text = texts.get(cell.path)
            self.lacks_text |= cell.text is None
            self._node.stale = True

    async def _at(self, point: Point) -> tuple[int, int] | None:
        return await self._position(await self._path_at(point))

    async def _path_at(self, point: Point) -> str | None:
        return await self._remote.at_point(self._node.path, self._node.placement.to_application(point))

    async def _position(self, path: str | None) -> tuple[int, int] | None:
        # The index in the parent overflows far down a sheet. The name does not.
        return cell_position(await self._remote.get(path, "Accessible", "Name") or "") if path else None

    async def _lines(self, first: int, last: int | None, axis: int) -> Sequence[int]:
        """The rows (axis 0) or columns (axis 1) that are showing. A filter can hide thousands between two of them."""
        box = self._node.box
        length = box.width if axis else box.height
        if last is not None and 0 <= last - first <= length // _THINNEST:
            return range(first, last + 1)
        offsets = range(2, length, _THINNEST // 2)
        points = (Point(box.x + it, box.y + 2) if axis else Point(box.x + 2, box.y + it) for it in offsets)
        return sorted({first, *(it[axis] for it in await asyncio.gather(*map(self._at, points)) if it)})

    async def _read(self, places: dict[str, tuple[int, int]]) -> dict[str, Node]:
        """A cell's object is made on demand and can die before it has answered. That must not pass for an empty one."""
        cells: dict[str, Node] = {}
        for _ in range(_TRIES):
            cells |= await self._read_once({it: place for it, place in places.items() if it not in cells})
        self.incomplete |= len(cells) < len(places)
        return cells

    async def _read_once(self, places: dict[str, tuple[int, int]]) -> dict[str, Node]:
        """Plain futures, because a task for each cell would cost more than the questions."""
        remote, placement = self._remote, self._node.placement
        objects = {it: remote.ask(self._node.path, "Table", "GetAccessibleAt", "ii", *places[it]) for it in places}
        asked = {
            identity: (remote.ask(path, "Text", "GetText", "ii", 0, -1), remote.extents(path), remote.state_set(path))
            for identity, reference in objects.items()
            if (path := path_of(await reference))
        }
        cells = {}
        for identity, replies in asked.items():
            text, extents, state_set = await replies[0], await replies[1], await replies[2]
            states, (row, column) = bits_of(state_set), places[identity]
            if text is not None and extents and states and not states & Is.DEFUNCT:
                cells[identity] = Node(
                    identity, Role.TABLE_CELL, "cell", states & _KEPT_STATES, placement.to_screen(box_of(extents)),
                    self._place, placement, cell_name(row, column), text=str(text), row=row, made_up=True,
                )  # fmt: skip
        return cells
