"""One look at a screen."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from pilot.core.element import Element, Snapshot, Window
from pilot.core.geometry import Size


@dataclass(frozen=True, eq=False)
class Observation:
    snapshot: Snapshot
    image: Image.Image = field(repr=False)
    """The whole screen at its own size."""
    changes: tuple[str, ...] = ()
    """From `Pilot.observe`: what differs from the observation before it."""
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def size(self) -> Size:
        return self.snapshot.size

    @property
    def elements(self) -> tuple[Element, ...]:
        return self.snapshot.elements

    @property
    def window(self) -> str | None:
        """The title of the active window."""
        active = self.snapshot.active_window
        return active.title if active else None

    @property
    def focused(self) -> Element | None:
        return self.snapshot.focused

    @property
    def url(self) -> str | None:
        return self.snapshot.url

    @property
    def fingerprint(self) -> str:
        return self.snapshot.fingerprint

    @property
    def omitted(self) -> tuple[str, ...]:
        return self.snapshot.omitted

    def to_json(self) -> dict[str, Any]:
        """What `pilot observe --json` prints."""
        return {
            "size": list(self.size),
            "window": self.window,
            "windows": [_window_json(window) for window in reversed(self.snapshot.windows)],
            "applications": sorted({window.app for window in self.snapshot.windows if window.app}),
            "changes": list(self.changes),
            "url": self.url,
            "focused": _element_json(self.focused) if self.focused else None,
            "fingerprint": self.fingerprint,
            "omitted": list(self.omitted),
            "elements": [_element_json(element) for element in self.elements],
        }


def _element_json(element: Element) -> dict[str, Any]:
    return {
        "id": element.id,
        "role": element.role,
        "name": element.caption,
        "value": element.value,
        "states": list(element.states),
        "box": list(element.box),
        "source": element.source,
        "label": element.label,
        "section": element.section,
        "window": element.window,
    }


def _window_json(window: Window) -> dict[str, Any]:
    names = ("id", "title", "app", "kind", "active", "minimized")
    return {name: getattr(window, name) for name in names} | {"box": list(window.box)}
