"""End states in real applications, half truly done and half subtly not."""

from __future__ import annotations

import hashlib

from pilot.bench.verify.states import calc, mousepad, order_desk, pcmanfm, settings, writer
from pilot.bench.verify.states.state import EndState

__all__ = ["STATES", "EndState"]

_ALL = (*mousepad.STATES, *calc.STATES, *writer.STATES, *pcmanfm.STATES, *order_desk.STATES, *settings.STATES)
STATES: tuple[EndState, ...] = tuple(sorted(_ALL, key=lambda it: hashlib.sha256(it.name.encode()).digest()))
"""In an order that is always the same and says nothing about the truth."""
