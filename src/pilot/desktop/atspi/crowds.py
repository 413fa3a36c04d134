"""Find the visible few among the many children of a long list, table or page, without visiting each."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterable

from pilot.core.geometry import Box, Point
from pilot.desktop.atspi.codes import Toolkit
from pilot.desktop.atspi.nodes import Node
from pilot.desktop.atspi.remote import NOWHERE, Remote, path_of

FEW = 64
# Bars and dialogs that float over a page are written at its start or its end.
_ENDS = 4
_PROBES = 8
_MAX_PROBED = 3000
_LOWEST_ROW = 12


async def visible_children(remote: Remote, parent: Node, clip: Box) -> list[str]:
    """The children that may show inside `clip`, and perhaps a few more."""
    count = parent.child_count
    if count <= FEW or (count <= 2 * FEW and not parent.place.web):
        return await remote.children(parent.path)
    paths: dict[int, str | None] = {}

    async def child(index: int) -> str | None:
        if index not in paths:
            paths[index] = await remote.child(parent.path, index)
        return paths[index]

    async def box_at(index: int) -> Box:
        return parent.placement.to_screen(await remote.box(path)) if (path := await child(index)) else NOWHERE

    indices: Iterable[int]
    # GTK 3 gives no position for what is scrolled out of sight, but its hit test names a direct child.
    if remote.toolkit == Toolkit.GTK3 and (middle := await _index_at(remote, parent, clip, 0.5)) is not None:
        indices = range(max(middle - FEW, 0), min(middle + FEW, count))
    else:
        indices = await indices_within(count, box_at, clip)
    return [path for path in await asyncio.gather(*map(child, indices)) if path]


async def indices_within(count: int, box_at: Callable[[int], Awaitable[Box]], clip: Box) -> list[int]:
    """Halve the range until each part has both of its ends above `clip`, or both below it."""
    sides: dict[int, str] = {}

    async def probe(index: int) -> None:
        box = await box_at(index)
        outside = "above" if box.bottom <= clip.y else "below" if box.y >= clip.bottom else ""
        sides[index] = outside if box.width or box.height else ""

    ends = {it for it in (*range(_ENDS), *range(count - _ENDS, count)) if 0 <= it < count}
    wanted = ends | set(range(0, count, count // _PROBES + 1))
    while wanted and len(sides) < _MAX_PROBED:
        await asyncio.gather(*map(probe, wanted))
        gaps = ((a, b) for a, b in itertools.pairwise(sorted(sides)) if b - a > 1)
        wanted = {(a + b) // 2 for a, b in gaps if sides[a] != sides[b] or not sides[a]}
    return sorted(index for index, side in sides.items() if not side or index in ends)


async def table_headers(remote: Remote, table: Node) -> tuple[int, list[str]]:
    """The number of columns, and objects that include their headers."""
    columns = min(await remote.get(table.path, "Table", "NColumns") or 0, 4 * FEW)
    if remote.toolkit == Toolkit.QT:
        # Qt makes a new object each time it is asked for a header. Its first children are lasting ones.
        paths = await asyncio.gather(*(remote.child(table.path, index) for index in range(columns + 1)))
    else:
        asked = [remote.ask(table.path, "Table", "GetColumnHeader", "i", column) for column in range(columns)]
        paths = [path_of(it) for it in await asyncio.gather(*asked)]
    return columns, [path for path in paths if path]


async def table_cells(remote: Remote, table: Node, columns: int, clip: Box) -> dict[str, int]:
    """The cells that may show inside `clip`, with their rows, in a table that makes its cells on demand."""
    count, most = await remote.get(table.path, "Table", "NRows") or 0, clip.height // _LOWEST_ROW + 2
    rows = range(count)
    if count > most:
        first, last = await _row_at(remote, table, clip, 0), await _row_at(remote, table, clip, 1)
        start = max((first if first is not None else (last or 0) - most) - 1, 0)
        rows = range(start, min(count, start + most + 2, count if last is None else last + 2))
    places = [(row, column) for row in rows for column in range(columns)]
    cells = await asyncio.gather(*(remote.ask(table.path, "Table", "GetAccessibleAt", "ii", *it) for it in places))
    return {path: row for (row, _), cell in zip(places, cells, strict=True) if (path := path_of(cell))}


async def _row_at(remote: Remote, table: Node, clip: Box, height: float) -> int | None:
    index = await _index_at(remote, table, clip, height)
    row = None if index is None else await remote.ask(table.path, "Table", "GetRowAtIndex", "i", index)
    return row if row is not None and row >= 0 else None


async def _index_at(remote: Remote, parent: Node, clip: Box, height: float) -> int | None:
    """The index of a child at a fraction of the height of the parent's visible part."""
    area = parent.box.intersection(clip) or clip
    y = area.y + 3 + round((area.height - 6) * height)
    for x in (area.center.x, area.x + min(60, area.width // 4), area.x + 6):
        path = await remote.at_point(parent.path, parent.placement.to_application(Point(x, y)))
        index = await remote.ask(path, "Accessible", "GetIndexInParent") if path else None
        if index is not None and index >= 0:
            return int(index)
    return None
