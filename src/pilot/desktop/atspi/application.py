"""One application on the accessibility bus, and its tree kept warm between reads."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from pilot.core.element import Window
from pilot.core.geometry import Box
from pilot.desktop.atspi import details, sheets
from pilot.desktop.atspi.bus import Connection
from pilot.desktop.atspi.codes import BROWSERS, Is, Toolkit
from pilot.desktop.atspi.listing import Listing
from pilot.desktop.atspi.nodes import Changes, Node, Place
from pilot.desktop.atspi.placing import Outline, place_all
from pilot.desktop.atspi.remote import ROOT, Remote
from pilot.desktop.atspi.repaints import Repaints
from pilot.desktop.atspi.walk import Walk
from pilot.desktop.protocol import Tree

ANSWER_TIMEOUT = 2.0
# For an application that still has not answered the question before.
SILENT_TIMEOUT = 0.1
READ_TIMEOUT = 6.0
# Chromium sends new positions up to half a second after it paints them.
BROWSER_LAG = 0.7
_MAX_EVENTS = 20_000
_MAX_TOP_LEVELS = 200
# What an answer of the wrong type leads to.
_NONSENSE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


class Application:
    def __init__(self, bus: Connection, name: str, pid: int | None, folder: Path | None):
        self.pid = pid
        self._on_bus = Remote(bus, name)
        self._folder = folder
        self._remote: Remote | None = None
        self._ping: asyncio.Task[object] | None = None
        self._tops: dict[str, Node] = {}
        self._windows: Sequence[Window] = ()
        self._own: Sequence[Window] = ()
        self._tree: Tree | None = None
        self._evented: set[str] = set()
        self._lagging: list[tuple[float, list[Box]]] = []

    def note_event(self, path: str) -> None:
        if len(self._evented) < _MAX_EVENTS:
            self._evented.add(path)

    def forget(self) -> None:
        self._tops, self._tree = {}, None

    def close(self) -> None:
        if self._ping:
            self._ping.cancel()
        if self._remote and self._remote.connection is not self._on_bus.connection:
            self._remote.connection.close()

    async def read(self, own: Sequence[Window], windows: Sequence[Window], repaints: Repaints, screen: Box) -> Tree:
        """The elements in `own`, the windows that may be this application's."""
        subject = next((it.app or it.title for it in reversed(own) if it.kind != "popup"), "") or "An application"
        known, tree = self._tops, self._tree
        # Whatever ends this read early, the evidence that it has used up must not leave a stale tree behind.
        self.forget()
        try:
            if not await self._answers():
                return Tree(omitted=(f"{subject} is not responding, so its elements are not listed.",))
            async with asyncio.timeout(READ_TIMEOUT):
                remote = await self._connected()
                changes = self._changes(own, repaints)
                if changes is None:
                    known, tree = {}, None
                elif [top for top in known.values() if changes.mark(top)] or changes.paths or changes.popups_changed:
                    tree = None
                if tree is None or not known or windows != self._windows:
                    tree = await self._walk(remote, known, own, windows, screen, subject)
                else:
                    self._tops = known
        except TimeoutError:
            self._abandon_calls()
            return Tree(omitted=(f"{subject} took over {READ_TIMEOUT:g} s to answer, so its elements are not listed.",))
        except _NONSENSE:
            return Tree(omitted=(f"{subject} gave answers that make no sense, so its elements are not listed.",))
        if remote.connection.closed:
            self.forget()
            return Tree(omitted=(f"{subject} went away while it was being read.",))
        self._tree, self._own, self._windows = tree, own, windows
        return tree

    async def full_text(self, path: str) -> str | None:
        path, _, part = path.partition("#")
        try:
            if not await self._answers():
                return None
            async with asyncio.timeout(READ_TIMEOUT):
                remote = await self._connected()
                if "!" in part:
                    return await sheets.cell_text(remote, path, part)
                role = await remote.ask(path, "Accessible", "GetRole")
                return await details.field_text(remote, path, role, None)
        except (TimeoutError, *_NONSENSE):
            self._abandon_calls()
            return None

    async def _answers(self) -> bool:
        """Ask by way of the bus, so that every event that the application has sent arrives before its answer."""
        if self._ping and not (await asyncio.wait([self._ping], timeout=SILENT_TIMEOUT))[0]:
            return False
        self._ping = ping = asyncio.create_task(self._on_bus.get(ROOT, "Application", "ToolkitName"))
        if not (await asyncio.wait([ping], timeout=ANSWER_TIMEOUT))[0]:
            return False
        self._ping, self._on_bus.toolkit = None, str(ping.result() or "")
        return ping.result() is not None

    async def _connected(self) -> Remote:
        """Straight to the application where it allows that, which saves the bus a third of the work."""
        if self._remote and not self._remote.connection.closed:
            return self._remote
        remote = self._on_bus
        connection = remote.connection
        address = await remote.ask(ROOT, "Application", "GetApplicationBusAddress")
        if address and self._folder:
            with contextlib.suppress(OSError):
                async with asyncio.timeout(ANSWER_TIMEOUT):
                    connection = await Connection.open(address, self._folder)
        if remote.toolkit == Toolkit.CHROMIUM:
            # Started without its flag, it builds a tree only once it is asked what a screen reader would ask.
            await asyncio.gather(remote.attributes(ROOT), remote.ask(ROOT, "Accessible", "GetRelationSet"))
        self.close()
        self._remote = Remote(connection, remote.name, remote.toolkit)
        return self._remote

    def _abandon_calls(self) -> None:
        if self._remote:
            self._remote.connection.forget_abandoned_calls()

    def _changes(self, own: Sequence[Window], repaints: Repaints) -> Changes | None:
        """None if nothing that was read before can be trusted."""
        paths, self._evented = self._evented, set()
        earlier = [box for _, boxes in self._lagging for box in boxes]
        if self._on_bus.toolkit in BROWSERS:
            now = time.monotonic()
            self._lagging = [it for it in self._lagging if now - it[0] < BROWSER_LAG]
            self._lagging += [(now, repaints.changed)] if repaints.changed else []
        if len(paths) >= _MAX_EVENTS or _layout(own, popups=False) != _layout(self._own, popups=False):
            return None
        return Changes(paths, *repaints, earlier, _layout(own, popups=True) != _layout(self._own, popups=True))

    async def _walk(
        self,
        remote: Remote,
        known: dict[str, Node],
        own: Sequence[Window],
        windows: Sequence[Window],
        screen: Box,
        subject: str,
    ) -> Tree:
        async def outline(path: str) -> Outline | None:
            if not (states := await remote.states(path)) & Is.SHOWING:
                return None
            title, box = await asyncio.gather(remote.get(path, "Accessible", "Name"), remote.box(path))
            return Outline(title or "", box, bool(states & Is.ACTIVE))

        paths = (await remote.children(ROOT))[-_MAX_TOP_LEVELS:]
        showing = [it for it in zip(paths, await asyncio.gather(*map(outline, paths)), strict=True) if it[1]]
        placed = place_all([it for _, it in showing if it], own)
        popups, by_id = [it for it in own if it.kind == "popup"], {it.id: it for it in own}
        walk = Walk(remote, popups, screen)
        places = {showing[index][0]: Place(it, by_id[it.window].box, screen) for index, it in sorted(placed.items())}
        tops = await asyncio.gather(*(walk.visit(path, place, known.get(path)) for path, place in places.items()))
        listing, url = Listing(remote.name, windows, popups, screen), None
        for top in filter(None, tops):
            listing.add_window(top)
            if by_id[top.placement.window].active:
                url = _page_of(top)
        self._tops = {top.path: top for top in tops if top and not walk.cut_short}
        omitted = (f"{subject} has more elements than can be read, so some are not listed.",) if walk.cut_short else ()
        return Tree(listing.finished(any(it.active for it in own)), url, omitted)


def _layout(windows: Sequence[Window], *, popups: bool) -> list[tuple[int, Box, bool]]:
    return [(it.id, it.box, it.active) for it in windows if (it.kind == "popup") == popups]


def _page_of(top: Node) -> str | None:
    """A browser's side panels and tools are documents too, but smaller."""
    return max((it for it in top.descendants() if it.url), key=lambda it: it.box.area, default=top).url
