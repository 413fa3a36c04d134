"""The settings of bridges."""

from __future__ import annotations

from pilot.core.settings.section import Section


class BridgeSettings(Section):
    pass
