"""The settings of bridges."""

from __future__ import annotations

from pydantic import Field, PositiveFloat

from pilot.core.settings.section import Section


class BridgeSettings(Section):
    enabled: bool = True
    """Offer the bridge action, which edits documents in LibreOffice and GIMP directly."""
    timeout: PositiveFloat = 60
    """Seconds that one call may take."""
    python: str | None = None
    """A Python on the desktop that can import uno. By default the system's and LibreOffice's own are tried."""
    office_host: str = Field(default="127.0.0.1", pattern=r"^[\w.-]+$")
    """Where a LibreOffice listens on office_port, as the desktop sees it."""
    office_port: int | None = Field(default=None, ge=1, le=65535)
    """The port of a LibreOffice that already listens, such as 2002. By default the desktop's own is used."""
