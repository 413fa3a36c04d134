"""Read the showing part of an application's tree, with many questions in flight at once."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from pilot.core.element import FIELD_ROLES, MAX_VALUE_LENGTH
from pilot.core.geometry import Box
from pilot.desktop.atspi import crowds, sheets
from pilot.desktop.atspi.codes import EMBEDDED_OBJECT, LABELLED_BY, Is, Role
from pilot.desktop.atspi.nodes import EVERYWHERE, Node
from pilot.desktop.atspi.remote import Remote, box_of, path_of

MAX_DEPTH = 100
_OPENERS = frozenset({Role.MENU, Role.POPUP_MENU, Role.COMBO_BOX})
_CLIPPERS = frozenset({
    Role.SCROLL_PANE, Role.VIEWPORT, Role.DOCUMENT_WEB, Role.DOCUMENT_SPREADSHEET, Role.DOCUMENT_TEXT, Role.LIST_BOX,
})  # fmt: skip
_LABELLED = FIELD_ROLES | {"checkbox", "radio", "slider", "progressbar"}
_RANGES = frozenset({"slider", "progressbar", "spinbutton"})
_NAMED_BY_CONTENT = frozenset({"cell", "columnheader", "rowheader", "link", "button", "heading"})


class Place(NamedTuple):
    """What a node's ancestors decide about it."""

    clip: Box = EVERYWHERE
    parent_role: int = 0
    web: bool = False
    floating: bool = False
    depth: int = 0


class Walk:
    def __init__(self, remote: Remote):
        self._remote = remote

    async def visit(self, path: str, place: Place) -> Node | None:
        remote = self._remote
        states = await remote.states(path)
        if not states & Is.SHOWING or place.depth > MAX_DEPTH:
            return None
        extents, role = remote.extents(path), remote.ask(path, "Accessible", "GetRole")
        name, description, count = await remote.basics(path)
        box = box_of(await extents)
        node = Node(path, await role or 0, states, box, place.clip, name, description, count, place.web, place.floating)
        if (box.area or node.role == Role.MENU_BAR) and not box.intersection(place.clip):
            return None
        await self._read_details(node)
        if count:
            node.children = await self._children(node, place)
        return node

    async def _read_details(self, node: Node) -> None:
        remote, kind = self._remote, node.kind
        if kind in FIELD_ROLES or kind == "terminal":
            node.text = await remote.text(node.path, MAX_VALUE_LENGTH + 1)
        elif (kind in ("text", "cell", "heading") and not node.name) or (node.web and kind in _NAMED_BY_CONTENT):
            node.text = await remote.text(node.path)
        if kind in _RANGES:
            node.number = await remote.get(node.path, "Value", "CurrentValue")
        if kind in _LABELLED:
            node.label = await self._label(node)
        if kind == "combobox" and not (node.text or "").strip(EMBEDDED_OBJECT):
            choice = path_of(await remote.ask(node.path, "Selection", "GetSelectedChild", "i", 0))
            node.text = await remote.get(choice, "Accessible", "Name") if choice else None
        if node.role == Role.DOCUMENT_WEB:
            found = await remote.ask(node.path, "Document", "GetAttributes") or {}
            node.url = found.get("URI") or found.get("DocURL")

    async def _label(self, node: Node) -> str:
        remote = self._remote
        for relation, targets in await remote.ask(node.path, "Accessible", "GetRelationSet") or ():
            if relation == LABELLED_BY and targets:
                path = targets[0][1]
                if label := await remote.get(path, "Accessible", "Name") or await remote.text(path):
                    return str(label)
        if node.kind not in FIELD_ROLES:
            return ""
        attributes = await remote.attributes(node.path)
        return attributes.get("placeholder-text") or attributes.get("placeholder", "")

    async def _children(self, node: Node, place: Place) -> list[Node]:
        if node.web and node.text is not None and node.kind != "text" and EMBEDDED_OBJECT not in node.text:
            return []
        inner = _inside(node, place)
        if node.role == Role.TABLE and place.parent_role == Role.DOCUMENT_SPREADSHEET:
            return await sheets.visible_cells(self._remote, node)
        rows: list[tuple[str, int | None]]
        if node.kind == "table" and not node.web:
            rows = await crowds.visible_table_cells(self._remote, node, node.box.intersection(inner.clip) or node.box)
        else:
            rows = [(path, None) for path in await crowds.visible_children(self._remote, node, inner.clip)]
        children = await asyncio.gather(*(self.visit(path, inner) for path, _ in rows))
        for child, (_, row) in zip(children, rows, strict=True):
            if child:
                child.row = row
        return [child for child in children if child]


def _inside(node: Node, place: Place) -> Place:
    clip, floating = place.clip, place.floating
    if node.role in _OPENERS:
        clip, floating = EVERYWHERE, True
    elif node.role in _CLIPPERS and node.box.area:
        clip = node.box.intersection(clip) or clip
    return Place(clip, node.role, place.web or node.role == Role.DOCUMENT_WEB, floating, place.depth + 1)
