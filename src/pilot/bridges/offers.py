"""Tell the model the methods of the applications that are running."""

from __future__ import annotations

from pilot.core.settings import BridgeSettings
from pilot.desktop.protocol import Desktop
from pilot.perception.observation import Observation


async def offers(desktop: Desktop, settings: BridgeSettings, observation: Observation) -> list[str]:
    return []
