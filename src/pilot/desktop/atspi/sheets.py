"""The visible cells of a LibreOffice Calc sheet, which claims 2**31 children and hangs if asked for them."""

from __future__ import annotations

import asyncio
import re

from pilot.core.geometry import Point
from pilot.desktop.atspi.codes import Is, Role
from pilot.desktop.atspi.nodes import Node
from pilot.desktop.atspi.remote import Remote, path_of

_CELL_NAME = re.compile(r"\b([A-Z]{1,3})([1-9][0-9]{0,7})\b")
_PLAIN_CELL = Is.SHOWING | Is.ENABLED | Is.SENSITIVE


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


async def cell_at(remote: Remote, sheet: str, row: int, column: int) -> str | None:
    return path_of(await remote.ask(sheet, "Table", "GetAccessibleAt", "ii", row, column))


async def visible_cells(remote: Remote, sheet: Node) -> list[Node]:
    box = sheet.box
    first, last = await asyncio.gather(
        _position_at(remote, sheet, Point(box.x + 1, box.y + 1)),
        _position_at(remote, sheet, Point(box.right - 2, box.bottom - 2)),
    )
    if first is None or last is None:
        return []
    rows, columns = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
    cells = await asyncio.gather(*(_cell(remote, sheet, row, column) for row in rows for column in columns))
    return [cell for cell in cells if cell]


async def _position_at(remote: Remote, sheet: Node, point: Point) -> tuple[int, int] | None:
    path = await remote.at_point(sheet.path, point)
    # The index in the parent overflows far down a sheet. The name does not.
    return cell_position(await remote.get(path, "Accessible", "Name") or "") if path else None


async def _cell(remote: Remote, sheet: Node, row: int, column: int) -> Node | None:
    if not (path := await cell_at(remote, sheet.path, row, column)):
        return None
    box, states, text = await asyncio.gather(remote.box(path), remote.states(path), remote.text(path))
    name = cell_name(row, column)
    states = states & (Is.FOCUSED | Is.SELECTED) | _PLAIN_CELL
    identity = f"{sheet.path}#{name}"
    return Node(path, Role.TABLE_CELL, states, box, sheet.box, name, text=text or "", row=row, identity=identity)
