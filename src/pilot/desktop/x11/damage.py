"""Learn from the DAMAGE extension what was repainted, and wait for the screen to come to rest."""

from __future__ import annotations

import time
from typing import Any

from Xlib.ext import damage

from pilot.core.geometry import Box
from pilot.desktop.protocol import Settling
from pilot.desktop.x11.connection import Connection
from pilot.desktop.x11.focus import Focus
from pilot.desktop.x11.repaints import Repaints

# Applications pause for up to about 80 ms in the middle of one update.
QUIET = 0.15
# An application that takes longer than this to answer was busy, and may be about to paint.
_PROMPT_ANSWER = 0.03


class Damage:
    def __init__(self, x: Connection, focus: Focus):
        self._x = x
        self._focus = focus
        self._repaints = Repaints()
        x.display.damage_query_version()
        x.display.screen().root.damage_create(damage.DamageReportRawRectangles)
        # The server opens by reporting the whole screen, which is no change.
        x.display.sync()
        while x.display.pending_events():
            x.display.next_event()
        x.on(x.display.extension_event.DamageNotify, self._record)

    def note_input(self) -> None:
        self._repaints.input_time = time.monotonic()

    async def mark(self) -> int:
        await self._x.sync()
        return self._repaints.mark

    async def boxes(self, since: int) -> list[Box]:
        await self._x.sync()
        return self._repaints.boxes(since, Box(0, 0, *self._x.size))

    async def settle(self, since: int, patience: float, deadline: float) -> Settling:
        await self._x.sync()
        await self._x.until(lambda: self._changed(since), patience)
        at_rest = await self._rest(since, time.monotonic() + deadline)
        return Settling(self._changed(since), at_rest, self._repaints.mark)

    def _changed(self, since: int) -> bool:
        return self._repaints.last_change(since) is not None

    async def _rest(self, since: int, end: float) -> bool:
        """Wait for a silence that is not just the application being stalled."""
        while await self._silence(since, self._repaints.input_time, end):
            last_change = self._repaints.last_change(since)
            window = await self._focus.active()
            asked = time.monotonic()
            answered = await self._focus.ping(window, max(end - asked, _PROMPT_ANSWER))
            if answered is False:
                return False
            now = time.monotonic()
            if answered and now - asked > _PROMPT_ANSWER:
                await self._silence(since, now, end)
            await self._x.sync()
            if self._repaints.last_change(since) == last_change:
                return True
        return False

    async def _silence(self, since: int, start: float, end: float) -> bool:
        while True:
            now = time.monotonic()
            last_change = self._repaints.last_change(since)
            quiet_at = max(start, last_change or start) + QUIET
            if now >= min(quiet_at, end):
                return now >= quiet_at or last_change is None
            await self._x.pause(min(quiet_at, end) - now)

    def _record(self, event: Any) -> None:
        area = event.area
        self._repaints.add(Box(area.x, area.y, area.width, area.height), time.monotonic())
