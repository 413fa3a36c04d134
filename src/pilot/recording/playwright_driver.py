"""Record what a program does to a Playwright page. Pilot's agent never uses this, and it never imports Playwright."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pilot.core.errors import UsageError
from pilot.recording.action_events import REDACTED, ActionEvent, screenshot_hash
from pilot.recording.recorder import ComputerUseRecorder


class PlaywrightDriver:
    """Each action returns the hash of the screen after it. One that raises is not recorded."""

    def __init__(self, page: Any, *, recorder: ComputerUseRecorder | None = None, session_name: str = "playwright"):
        if not hasattr(page, "screenshot") or inspect.iscoroutinefunction(page.screenshot):
            raise UsageError("PlaywrightDriver needs a page from playwright.sync_api.")
        self._page = page
        self._recorder = recorder or ComputerUseRecorder(session_name=session_name)

    def navigate(self, url: str) -> str:
        return self._record(ActionEvent("navigate", "", url, self._screen()), lambda: self._page.goto(url))

    def click(self, selector: str) -> str:
        return self._record(ActionEvent("click", selector, "", self._screen()), lambda: self._page.click(selector))

    def type(self, selector: str, text: str) -> str:
        """Replace what a field holds. The text for a password field is not recorded."""
        event = ActionEvent("type", selector, REDACTED if self._is_password(selector) else text, self._screen())
        return self._record(event, lambda: self._page.fill(selector, text))

    @property
    def recording(self) -> dict[str, Any]:
        return self._recorder.recording

    def save(self, path: str | os.PathLike[str]) -> Path:
        return self._recorder.save(path)

    def _record(self, event: ActionEvent, act: Callable[[], object]) -> str:
        act()
        after = self._screen()
        self._recorder.record(event, result={"ok": True}, screen_after=after)
        return after

    def _screen(self) -> str:
        return screenshot_hash(self._page.screenshot())

    def _is_password(self, selector: str) -> bool:
        # Volo asks only for screenshot, goto, click and fill, so a page that stands in for a real one may lack this.
        if not hasattr(self._page, "get_attribute"):
            return False
        return str(self._page.get_attribute(selector, "type")).lower() == "password"
