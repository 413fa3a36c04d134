"""The `bridge` action."""

from __future__ import annotations

from pilot.actions.base import Action
from pilot.core.settings import BridgeSettings


def bridge_actions(settings: BridgeSettings) -> list[type[Action]]:
    return []
