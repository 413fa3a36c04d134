"""Ask a browser what a click would hit. On a page, a box says little: links wrap, and anything may lie on top."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence

from pilot.core.geometry import Point
from pilot.desktop.atspi.codes import Role, Toolkit
from pilot.desktop.atspi.nodes import Node
from pilot.desktop.atspi.remote import Remote, path_of

_MAX_DEPTH = 30
# Chromium answers from boxes at once, and from the page itself only when it is asked again. No event says when.
_CHROMIUM_DELAY = 0.03


def page_around(path: str, tops: Iterable[Node]) -> Node | None:
    """The innermost page or frame that holds an object, unless a popup window shows that object."""
    pages = [it for top in tops for it in top.descendants() if it.role == Role.DOCUMENT_WEB]
    holding = (
        page for page in reversed(pages) if any(it.path == path and not it.place.floating for it in page.descendants())
    )
    return next(holding, None)


async def first_hit(remote: Remote, page: Node, target: str, points: Sequence[Point]) -> Point | None:
    for point in points:
        where = page.placement.to_application(point)
        if remote.toolkit == Toolkit.CHROMIUM:
            await remote.at_point(page.path, where)
            await asyncio.sleep(_CHROMIUM_DELAY)
        if target in await _lineage(remote, page.path, await _deepest(remote, page.path, where)):
            return point
    return None


async def _deepest(remote: Remote, path: str, where: Point) -> str:
    for _ in range(_MAX_DEPTH):
        inner = await remote.at_point(path, where)
        if inner is None or inner == path:
            break
        path = inner
    return path


async def _lineage(remote: Remote, page: str, path: str | None) -> list[str]:
    lineage: list[str] = []
    while path and path != page and len(lineage) < _MAX_DEPTH:
        lineage.append(path)
        path = path_of(await remote.get(path, "Accessible", "Parent"))
    return lineage
