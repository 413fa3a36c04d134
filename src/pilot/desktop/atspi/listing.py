"""Turn a window's nodes into the elements that a person would see there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pilot.core.element import CONTAINER_ROLES, CONTROL_ROLES, FIELD_ROLES, MAX_VALUE_LENGTH, Element, State, Window
from pilot.core.geometry import Box
from pilot.desktop.atspi.codes import EMBEDDED_OBJECT, Is, Role
from pilot.desktop.atspi.nodes import Node
from pilot.desktop.atspi.placing import Placement, largest_uncovered

_SECTIONS = frozenset({
    Role.PANEL, Role.GROUPING, Role.TOOL_BAR, Role.MENU, Role.POPUP_MENU, Role.PAGE_TAB, Role.TABLE, Role.TREE_TABLE,
    Role.FORM, Role.LANDMARK, Role.DIALOG, Role.LIST_BOX, Role.LIST, Role.TREE, Role.COMBO_BOX,
})  # fmt: skip
_ROWS = frozenset({Role.TABLE_ROW, Role.LIST_ITEM, Role.TREE_ITEM})
_CHECKED = frozenset({Role.CHECK_BOX, Role.SWITCH, Role.RADIO_BUTTON, Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM})
_NEED_A_NAME = frozenset({"text", "heading", "listitem", "alert", "menu", "menuitem", "option", "cell"})
_PLAIN_STATES: tuple[tuple[int, State], ...] = (
    (Is.INVALID, "invalid"), (Is.REQUIRED, "required"), (Is.SELECTED, "selected"),
)  # fmt: skip


class Around(NamedTuple):
    """What an element takes from its ancestors."""

    placement: Placement
    section: str = ""
    row: str = ""
    said: str = ""
    """The name of the nearest listed ancestor."""
    choosing: bool = False
    in_field: bool = False


class Listing:
    def __init__(self, application: str, windows: Sequence[Window], popups: Sequence[Window], screen: Box):
        self.elements: list[Element] = []
        self._application = application
        self._popups = popups
        self._screen = screen
        self._seen: set[str] = set()
        self._covers = {
            window.id: [it.frame for it in windows[height + 1 :] if it.kind != "tooltip"]
            for height, window in enumerate(windows)
        }

    def add(self, node: Node, around: Around) -> None:
        if node.path in self._seen:
            return
        self._seen.add(node.path)
        if node.row is not None:
            around = around._replace(row=f"{around.row}/{node.row}")
        elif node.role in _ROWS or node.kind == "table":
            around = around._replace(row=self._application + node.path)
        element = self._element(node, around)
        if element:
            self.elements.append(element)
        if not node.children:
            return
        inner = around._replace(
            section=_clean(node.name) if node.role in _SECTIONS and node.name.strip() else around.section,
            said=element.name if element and element.role not in CONTAINER_ROLES else around.said,
            choosing=around.choosing or node.role in (Role.COMBO_BOX, Role.LIST_BOX),
            in_field=around.in_field or node.kind == "textbox",
        )
        for child in node.children:
            placement, parent = around.placement, around.placement.to_screen(node.box)
            at = placement.to_screen(child.box)
            native = child.box[:2] == parent[:2] and child.box.width == parent.width and child.role == Role.PANEL
            if child.role == Role.ROOT_PANE or (native and abs(at.height - parent.height) < 3):
                # LibreOffice places its own widgets as if the window had no menu bar, until it is first clicked.
                placement = placement._replace(dx=placement.dx + parent.x - at.x, dy=placement.dy + parent.y - at.y)
            self.add(child, inner._replace(placement=placement))

    def _element(self, node: Node, around: Around) -> Element | None:
        role = node.kind
        if role is None or (around.in_field and role in ("text", "textbox")):
            return None
        if around.choosing and role in ("menuitem", "listitem"):
            role = "option"
        name, value = _name_and_value(node, role)
        if (not name and role in _NEED_A_NAME) or (role in ("text", "image") and name in around.said):
            return None
        if not (shown := self._shown(node, around.placement, role)):
            return None
        window, box = shown
        states = _states(node, role, window.active or window.kind == "popup")
        if value is not None and len(value) > MAX_VALUE_LENGTH:
            value, states = value[:MAX_VALUE_LENGTH], [*states, "truncated"]
        description = _clean(node.description)
        return Element(
            role, name, box, value, tuple(sorted(states)), _clean(node.label), "" if description == name else description,
            around.section, "" if role == "table" else around.row, window.id,
            handle=self._application + (node.identity or node.path),
        )  # fmt: skip

    def _shown(self, node: Node, placement: Placement, role: str) -> tuple[Window, Box] | None:
        if not (clipped := node.box.intersection(node.clip)):
            return None
        whole, window = placement.to_screen(clipped), placement.window
        if node.floating and role not in FIELD_ROLES and role != "button":
            overlaps = [(part.area, it.id, it) for it in self._popups if (part := it.box.intersection(whole))]
            window = max(overlaps)[2] if overlaps else window
        box = whole.intersection(window.box)
        box = box and box.intersection(self._screen)
        box = box and largest_uncovered(box, self._covers[window.id])
        return (window, box) if box and min(box.width, box.height) > 1 else None


def _clean(text: str) -> str:
    return " ".join(text.replace(EMBEDDED_OBJECT, " ").split())[:MAX_VALUE_LENGTH]


def _name_and_value(node: Node, role: str) -> tuple[str, str | None]:
    name, text = _clean(node.name), (node.text or "").replace(EMBEDDED_OBJECT, "")
    if node.number is not None and not text:
        return name, f"{node.number:g}"
    if role in FIELD_ROLES or role == "terminal" or node.identity:
        return name, text
    if node.web and node.children and role in ("text", "cell", "listitem"):
        return "", None
    return name or _clean(text), None


def _states(node: Node, role: str, active: bool) -> list[State]:
    bits = node.states
    states = [name for bit, name in _PLAIN_STATES if bits & bit]
    if bits & Is.FOCUSED and active:
        states.append("focused")
    if role in CONTROL_ROLES and not bits & (Is.SENSITIVE | Is.ENABLED | Is.FOCUSABLE):
        states.append("disabled")
    if node.role in _CHECKED:
        states.append("checked" if bits & Is.CHECKED else "unchecked")
    elif node.role == Role.TOGGLE_BUTTON and bits & (Is.CHECKED | Is.PRESSED):
        states.append("pressed")
    if bits & (Is.EXPANDABLE | Is.EXPANDED):
        states.append("expanded" if bits & Is.EXPANDED else "collapsed")
    if role in FIELD_ROLES:
        if bits & Is.EDITABLE and not bits & Is.READ_ONLY:
            states.append("editable")
        elif role in ("textbox", "password"):
            states.append("readonly")
        if bits & Is.MULTI_LINE:
            states.append("multiline")
    return states
