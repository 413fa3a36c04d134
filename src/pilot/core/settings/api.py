"""The settings of the server."""

from __future__ import annotations

from pilot.core.settings.section import Section


class ApiSettings(Section):
    pass
