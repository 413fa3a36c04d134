"""The visible cells of a LibreOffice Calc sheet, which claims 2**31 children and hangs if asked for them."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence

from pilot.core.geometry import Box, Point
from pilot.desktop.atspi.codes import Is, Role
from pilot.desktop.atspi.nodes import Node, Place
from pilot.desktop.atspi.remote import Remote, bits_of, box_of, path_of

_CELL_NAME = re.compile(r"\b([A-Z]{1,3})([1-9][0-9]{0,7})\b")
# Rows and columns that average fewer pixels than this have hidden ones among them.
_THINNEST = 8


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
    return await remote.text(path) if path else None


class Sheet:
    def __init__(self, remote: Remote, node: Node, place: Place):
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
            return []
        rows, columns = [await self._lines(first[axis], last[axis] if last else None, axis) for axis in (0, 1)]
        # A cell's own path changes each time it is asked for, and the sheet's whenever it is shown again.
        prefix = f"{path_of(parent)}#{self._node.name}!"
        places = {prefix + cell_name(row, column): (row, column) for row in rows for column in columns}
        before = old.children if old else []
        known = (
            {it.path: it for it in before if it.place == self._place} if [it.path for it in before] == [*places] else {}
        )
        # The last cell moves when any row or column changes its size, which need not change an empty cell's pixels.
        doubted = [it for it in known.values() if it.stale or it.states & Is.FOCUSED or it is before[-1]]
        read = await asyncio.gather(*(self._cell(it.path, *places[it.path]) for it in doubted))
        if any(it.box != known[it.path].box for it in read):
            known = {}
        known.update((it.path, it) for it in read)
        read = await asyncio.gather(*(self._cell(it, *places[it]) for it in places if it not in known))
        known.update((it.path, it) for it in read)
        for cell in known.values():
            cell.may_have_moved = False
        return [known[it] for it in places]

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

    async def _cell(self, identity: str, row: int, column: int) -> Node:
        remote, placement = self._remote, self._node.placement
        path = path_of(await remote.ask(self._node.path, "Table", "GetAccessibleAt", "ii", row, column))
        box, states, text = Box(0, 0, 0, 0), 0, None
        if path:
            extents, state_set = remote.extents(path), remote.state_set(path)
            text = await remote.text(path)
            box, states = placement.to_screen(box_of(await extents)), bits_of(await state_set)
        return Node(
            identity, Role.TABLE_CELL, "cell", states & (Is.FOCUSED | Is.SELECTED), box, self._place, placement,
            cell_name(row, column), text=text or "", row=row, made_up=True,
        )  # fmt: skip
