"""What lies over other things inside one window. AT-SPI has no stacking order, so this goes by role and shape."""

from __future__ import annotations

from pilot.desktop.atspi.codes import Is, Role
from pilot.desktop.atspi.nodes import Node

_BARS = frozenset({Role.LANDMARK, Role.SECTION, Role.PANEL, Role.TOOL_BAR})


def overlays_in(top: Node) -> tuple[Node, ...]:
    """From the lowest to the highest. Each covers all that is neither inside it nor inside a higher one."""
    nodes = list(top.descendants())
    bars = [it for it in nodes if it.place.web and _is_bar(it)]
    header = [it for it in bars if abs(it.box.y - it.place.clip.y) <= 1][:1]
    footer = [it for it in bars if abs(it.box.bottom - it.place.clip.bottom) <= 1][-1:]
    # Chromium's bubbles and its list of suggestions follow the child that fills the window.
    filled = top.children and top.children[0].box == top.box
    bubbles = [it for it in top.children[1:] if filled and it.box.area < top.box.area // 2]
    return (*header, *footer, *(it for it in nodes if _is_dialog(it)), *bubbles)


def covers(overlay: Node, node: Node) -> bool:
    # A bubble's box includes its shadow and the field that it hangs from, so it counts only against the page.
    return overlay.placement.window == node.placement.window and (node.place.web or _is_dialog(overlay))


def _is_bar(node: Node) -> bool:
    """Shaped like a header or footer that stays while the page scrolls under it."""
    box, clip = node.box, node.place.clip
    return node.role in _BARS and bool(node.children) and 2 * box.width > clip.width and 4 * box.height < clip.height


def _is_dialog(node: Node) -> bool:
    """A page's dialog or a GTK 3 popover. A dialog that fills the page and is not modal is a clear wrapper."""
    if node.states & Is.MODAL:
        return node.role in (Role.DIALOG, Role.PANEL, Role.ALERT)
    return node.role == Role.DIALOG and node.place.web and 2 * node.box.area < node.place.clip.area
