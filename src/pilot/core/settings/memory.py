"""The settings of memory."""

from __future__ import annotations

from pilot.core.settings.section import Section


class MemorySettings(Section):
    pass
