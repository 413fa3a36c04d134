"""The accessibility tree of a Linux desktop."""

from __future__ import annotations

import asyncio

from pilot.core.element import Element, Window
from pilot.core.geometry import Box
from pilot.desktop.atspi import sheets
from pilot.desktop.atspi.bus import DAEMON, Connection, socket_of
from pilot.desktop.atspi.codes import EMBEDDED_OBJECT
from pilot.desktop.atspi.listing import Around, Listing
from pilot.desktop.atspi.placing import place
from pilot.desktop.atspi.remote import ROOT, Remote
from pilot.desktop.atspi.walk import Place, Walk
from pilot.desktop.protocol import Screen, Tree

DEADLINE = 5


class AccessibilityReader:
    def __init__(self, screen: Screen, session_bus: str | None):
        self._screen = screen
        self._session_bus = session_bus
        self._bus: Connection | None = None

    async def connect(self) -> bool:
        if self._bus and not self._bus.closed:
            return True
        if not (path := socket_of(self._session_bus or "")):
            return False
        try:
            async with asyncio.timeout(DEADLINE):
                session = await Connection.to_bus(path)
                address = await session.call("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
                session.close()
                if path := socket_of(address or ""):
                    self._bus = await Connection.to_bus(path)
                    await Remote(self._bus, "org.a11y.atspi.Registry").children(ROOT)
        except OSError:
            return False
        return bool(path)

    async def tree(self) -> Tree:
        if not await self.connect() or not self._bus:
            return Tree(omitted=("There is no accessibility bus.",))
        windows = [it for it in await self._screen.windows() if not it.minimized]
        found = await Remote(self._bus, "org.a11y.atspi.Registry").ask(ROOT, "Accessible", "GetChildren") or ()
        parts = await asyncio.gather(*(self._read(Remote(self._bus, name), windows) for name, _ in found))
        rank = {it.id: (it.kind != "popup", not it.active, -height) for height, it in enumerate(windows)}
        elements = sorted((it for part in parts for it in part.elements), key=lambda it: rank[it.window])
        url = next((part.url for part in parts if part.url), None)
        return Tree(tuple(elements), url, tuple(it for part in parts for it in part.omitted))

    async def _read(self, remote: Remote, windows: list[Window]) -> Tree:
        pid = await remote.connection.call(*DAEMON, "GetConnectionUnixProcessID", "s", remote.name)
        own = [it for it in windows if it.pid in (pid, None) and it.kind != "tooltip"]
        if not own:
            return Tree()
        try:
            async with asyncio.timeout(DEADLINE):
                remote.toolkit = await remote.get(ROOT, "Application", "ToolkitName")
                tops = await asyncio.gather(*(Walk(remote).visit(it, Place()) for it in await remote.children(ROOT)))
        except TimeoutError:
            return Tree(omitted=(f"{own[-1].app} is not responding.",))
        listing = Listing(remote.name, windows, [it for it in own if it.kind == "popup"], Box(0, 0, *self._screen.size))  # type: ignore[attr-defined]
        url = None
        for top in tops:
            if top and (placement := place(top.name, top.box, own)):
                for child in top.children:
                    listing.add(child, Around(placement))
                if placement.window.active:
                    url = next((it.url for it in top.descendants() if it.url), None)
        elements: list[Element] = listing.elements
        return Tree(tuple(elements), url)

    async def full_text(self, handle: str) -> str | None:
        if not await self.connect() or not self._bus:
            return None
        name, slash, rest = handle.partition("/")
        path, _, cell = (slash + rest).partition("#")
        remote = Remote(self._bus, name)
        try:
            async with asyncio.timeout(DEADLINE):
                if position := sheets.cell_position(cell):
                    path = await sheets.cell_at(remote, path, *position) or path
                text = await remote.text(path)
        except TimeoutError:
            return None
        return text and text.replace(EMBEDDED_OBJECT, "")

    async def close(self) -> None:
        if self._bus:
            self._bus.close()
