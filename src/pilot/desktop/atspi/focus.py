"""Which element keys go to. Toolkits leave the focused state on several at once."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pilot.core.element import Element
from pilot.desktop.atspi.codes import Role
from pilot.desktop.atspi.nodes import Node


class Claim(NamedTuple):
    element: Element
    node: Node


def focused_among(claims: Sequence[Claim], active: int, popups: Collection[int]) -> Element | None:
    claims = [it for it in claims if it.element.window == active or it.element.window in popups]
    only_paragraphs = all(it.node.role == Role.PARAGRAPH for it in claims)

    def doubt(claim: Claim) -> tuple[int, ...]:
        element, node = claim
        return (
            # Calc's formula bar never gives the focus up. While it really has it, the sheet makes no claim.
            (-1 if only_paragraphs else 1) if node.place.in_defunct else 0,
            # A page keeps its own focus while the address bar has the real one.
            node.place.web or node.role == Role.DOCUMENT_WEB,
            "editable" not in element.states,
            element.window not in popups,
            # LibreOffice's toolbars count the button that was last clicked.
            element.role not in ("cell", "table"),
            element.box.area,
        )

    return min(claims, key=doubt).element if claims else None
