"""Sandboxes' screens, which many may watch and one at a time may take over."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field

from pilot.api.job import OWN_SCREEN
from pilot.api.queue import Queue
from pilot.api.rfb import InputFilter
from pilot.api.wire import ConflictError, NotFoundError
from pilot.client.seat import named_seat
from pilot.core.errors import PilotError, UsageError
from pilot.core.locks import exclusively
from pilot.desktop import named


@dataclass(eq=False)
class Viewer:
    screen: str
    id: str
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    input: InputFilter = field(default_factory=InputFilter)


class Screens:
    def __init__(self, queue: Queue):
        self.viewers: list[Viewer] = []
        self._queue = queue
        self._holders: dict[str, Viewer] = {}

    def holder_of(self, screen: str) -> str | None:
        return viewer.id if (viewer := self._holders.get(screen)) else None

    @asynccontextmanager
    async def viewer(self, screen: str, viewer_id: str) -> AsyncIterator[Viewer]:
        reader, writer = await asyncio.open_unix_connection(await self._socket_of(screen))
        self.viewers.append(viewer := Viewer(screen, viewer_id, reader, writer))
        with closing(writer):
            try:
                yield viewer
            finally:
                self.viewers.remove(viewer)
                # The run stays paused: whoever closed the page may have left the screen in any state.
                if self._holders.get(screen) is viewer:
                    self._release(screen)

    async def send(self, viewer: Viewer, data: bytes) -> None:
        job = self._queue.working_on(viewer.screen)
        control = self._holders.get(viewer.screen) is viewer and (job is None or job.is_at_rest)
        viewer.writer.write(viewer.input.passed(data, control=control))
        await viewer.writer.drain()

    async def take_over(self, screen: str, viewer_id: str) -> None:
        """Returns once the run on it, if there is one, has let go."""
        viewer = next((it for it in reversed(self.viewers) if (it.screen, it.id) == (screen, viewer_id)), None)
        if viewer is None:
            raise NotFoundError("No such viewer is connected to that screen.")
        if self._holders.get(screen, viewer) is not viewer:
            raise ConflictError("Another viewer has taken over. It has to hand back first.")
        job = self._queue.working_on(screen)
        if job is None and not screen.startswith(OWN_SCREEN):
            _require_undriven(screen)
        self._holders[screen] = viewer
        self._queue.held.add(screen)
        if job:
            job.pilot.controls.pause()
            await job.until(lambda: job.is_at_rest or not job.pilot.controls.is_paused)
        if self._holders.get(screen) is not viewer:
            raise ConflictError("The screen was handed back before the run had paused.")

    def hand_back(self, screen: str) -> None:
        job = self._queue.working_on(screen)
        self._release(screen)
        if job:
            job.proceed()

    def _release(self, screen: str) -> None:
        if viewer := self._holders.pop(screen, None):
            viewer.writer.write(viewer.input.releases())
            self._queue.held.remove(screen)
            self._queue.dispatch()

    async def _socket_of(self, screen: str) -> str:
        if screen.startswith(OWN_SCREEN):
            job = self._queue.working_on(screen)
            socket = job.vnc_socket if job else None
        else:
            seat = await named_seat(screen)
            await seat.desktop.close()
            socket = seat.info.vnc_socket
        if socket is None:
            raise PilotError("That sandbox has ended, or does not run on Xvnc.")
        return socket


def _require_undriven(name: str) -> None:
    busy = f"Another command is driving {name}, and cannot be paused from here. Wait for it to end, or stop it."
    try:
        with exclusively(named.folder_of(name) / "driver.lock", busy):
            pass
    except UsageError as error:
        raise ConflictError(str(error)) from None
