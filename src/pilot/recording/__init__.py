"""Record what was done on which screen, and replay it in tests.

These names are the public interface. They load on first use, to keep the import quick.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pilot.recording.action_events import ActionEvent as ActionEvent
    from pilot.recording.action_events import screenshot_hash as screenshot_hash
    from pilot.recording.playwright_driver import PlaywrightDriver as PlaywrightDriver
    from pilot.recording.recorder import ComputerUseRecorder as ComputerUseRecorder

_MODULES = {
    "ActionEvent": "action_events",
    "ComputerUseRecorder": "recorder",
    "PlaywrightDriver": "playwright_driver",
    "screenshot_hash": "action_events",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pilot.recording' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pilot.recording.{_MODULES[name]}"), name)
