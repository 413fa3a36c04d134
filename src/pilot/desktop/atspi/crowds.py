"""Find the visible few among the many children of a long list, table or page, without visiting each."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from pilot.core.geometry import Box, Point
from pilot.desktop.atspi.nodes import Node
from pilot.desktop.atspi.remote import NOWHERE, Remote, path_of

FEW = 100
# Bars and dialogs that float over a page are written at its start or its end.
_ENDS = 8
_PROBES = 12


async def visible_children(remote: Remote, parent: Node, clip: Box) -> list[str]:
    if parent.child_count <= FEW:
        return await remote.children(parent.path)
    paths: dict[int, str | None] = {}

    async def child(index: int) -> str | None:
        if index not in paths:
            paths[index] = path_of(await remote.ask(parent.path, "Accessible", "GetChildAtIndex", "i", index))
        return paths[index]

    async def box_at(index: int) -> Box:
        return await remote.box(path) if (path := await child(index)) else NOWHERE

    indices = await indices_within(parent.child_count, box_at, clip)
    return [path for path in await asyncio.gather(*map(child, indices)) if path]


async def indices_within(count: int, box_at: Callable[[int], Awaitable[Box]], clip: Box) -> list[int]:
    """Split the range until each part is either small or has both of its ends off the same side of `clip`."""
    sides: dict[int, str] = {}

    async def probe(index: int) -> None:
        if index not in sides:
            sides[index] = _side(await box_at(index), clip)

    async def search(first: int, last: int) -> None:
        await asyncio.gather(probe(first), probe(last))
        if last - first > 1 and not (sides[first] == sides[last] and sides[first] in ("above", "below")):
            middle = (first + last) // 2
            await probe(middle)
            await asyncio.gather(search(first, middle), search(middle, last))

    marks = {*range(_ENDS), *range(count - _ENDS, count), *range(0, count, count // _PROBES + 1)}
    ordered = sorted(mark for mark in marks if 0 <= mark < count)
    await asyncio.gather(*map(probe, ordered))
    await asyncio.gather(*map(search, ordered, ordered[1:]))
    return sorted(index for index, side in sides.items() if side == "inside" or not _ENDS <= index < count - _ENDS)


def _side(box: Box, clip: Box) -> str:
    if box.width <= 0 and box.height <= 0:
        return "unknown"
    if box.bottom <= clip.y:
        return "above"
    return "below" if box.y >= clip.bottom else "inside"


async def visible_table_cells(remote: Remote, table: Node, clip: Box) -> list[tuple[str, int | None]]:
    """The headers and cells of a table that makes its cells on demand, each with its row."""
    rows = await remote.get(table.path, "Table", "NRows") or 0
    columns = range(min(await remote.get(table.path, "Table", "NColumns") or 0, FEW))
    asked = [remote.ask(table.path, "Table", "GetColumnHeader", "i", column) for column in columns]
    headers = [path for reply in asked if (path := path_of(await reply))]
    top = max([clip.y, *[(await remote.box(path)).bottom for path in headers]])
    first, last = 0, min(rows, FEW) - 1
    if rows > FEW // 4:
        first = await _row_at(remote, table, Point(clip.x + 4, top + 2)) or 0
        last = await _row_at(remote, table, Point(clip.x + 4, clip.bottom - 3)) or min(rows, first + FEW) - 1
    places = [(row, column) for row in range(max(first - 1, 0), min(last + 2, rows)) for column in columns]
    cells = await asyncio.gather(*(remote.ask(table.path, "Table", "GetAccessibleAt", "ii", *it) for it in places))
    found: list[tuple[str, int | None]] = [(path, None) for path in headers]
    return found + [(path, row) for (row, _), cell in zip(places, cells, strict=True) if (path := path_of(cell))]


async def _row_at(remote: Remote, table: Node, point: Point) -> int | None:
    if not (cell := await remote.at_point(table.path, point)):
        return None
    index = await remote.ask(cell, "Accessible", "GetIndexInParent")
    row = await remote.ask(table.path, "Table", "GetRowAtIndex", "i", index or 0)
    return row if row is not None and row >= 0 else None
