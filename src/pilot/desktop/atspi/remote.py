"""Questions to one application's accessible objects. An object that is gone gives empty answers."""

from __future__ import annotations

from typing import Any

from pilot.core.geometry import Box, Point
from pilot.desktop.atspi.bus import Connection, Reply

ROOT = "/org/a11y/atspi/accessible/root"
NOTHING = "/org/a11y/atspi/null"
NOWHERE = Box(0, 0, 0, 0)
SCREEN_COORDINATES, WINDOW_COORDINATES = 0, 1
_PROPERTIES = "org.freedesktop.DBus.Properties"


class Remote:
    def __init__(self, connection: Connection, name: str):
        self.connection = connection
        self.name = name
        self.toolkit = ""
        self.coordinates = SCREEN_COORDINATES
        self.calls = 0

    def ask(self, path: str, interface: str, member: str, signature: str = "", *body: Any) -> Reply:
        self.calls += 1
        return self.connection.call(self.name, path, "org.a11y.atspi." + interface, member, signature, *body)

    async def get(self, path: str, interface: str, name: str) -> Any:
        self.calls += 1
        variant = await self.connection.call(
            self.name, path, _PROPERTIES, "Get", "ss", "org.a11y.atspi." + interface, name
        )
        return None if variant is None else variant.value

    async def basics(self, path: str) -> tuple[str, str, int]:
        """The name, the description and the number of children."""
        names = ("Name", "Description", "ChildCount")
        # Qt crashes when it is asked for all properties at once.
        if self.toolkit in ("gtk", "GTK", "Chromium", "Gecko"):
            found = await self.connection.call(self.name, path, _PROPERTIES, "GetAll", "s", "org.a11y.atspi.Accessible")
            name, description, count = (found[it].value if found else None for it in names)
        else:
            name, description, count = [await self.get(path, "Accessible", it) for it in names]
        return name or "", description or "", count or 0

    async def states(self, path: str) -> int:
        low, high = await self.ask(path, "Accessible", "GetState") or (0, 0)
        return int(low | high << 32)

    def extents(self, path: str) -> Reply:
        return self.ask(path, "Component", "GetExtents", "u", self.coordinates)

    async def box(self, path: str) -> Box:
        return box_of(await self.extents(path))

    async def children(self, path: str) -> list[str]:
        children = await self.ask(path, "Accessible", "GetChildren") or ()
        return [child for _, child in children if child != NOTHING]

    async def at_point(self, path: str, point: Point) -> str | None:
        return path_of(await self.ask(path, "Component", "GetAccessibleAtPoint", "iiu", *point, self.coordinates))

    async def text(self, path: str, limit: int | None = None) -> str | None:
        end = -1
        # Toolkits disagree on an end past the last character.
        if limit is not None and (await self.get(path, "Text", "CharacterCount") or 0) > limit:
            end = limit
        text = await self.ask(path, "Text", "GetText", "ii", 0, end)
        return None if text is None else str(text)

    async def attributes(self, path: str) -> dict[str, str]:
        return dict(await self.ask(path, "Accessible", "GetAttributes") or {})


def box_of(extents: Any) -> Box:
    return Box(*extents) if extents else NOWHERE


def path_of(reference: Any) -> str | None:
    return str(reference[1]) if reference and reference[1] != NOTHING else None
