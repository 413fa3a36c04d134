"""Brings an end state about in a sandbox of its own, through real input, and has the disk confirm it."""

from __future__ import annotations

import asyncio
import shlex
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pilot.bench.apps import web
from pilot.bench.apps.folder import ShopFolder
from pilot.bench.verify.states import EndState, disk
from pilot.bench.verify.states.steps import until
from pilot.client.asynchronous import AsyncPilot
from pilot.core.errors import DesktopError
from pilot.core.result import ActionResult

_ENV = {"LANG": "C.UTF-8", "LANGUAGE": "en"}
_DISK_TIMEOUT, _POLL_SECONDS = 30, 0.2
# A browser does not try again by itself, so it starts only once the server answers.
_SERVE_AND_BROWSE = '"$@" & until (: < /dev/tcp/127.0.0.1/{port}) 2> /dev/null; do sleep 0.1; done; exec chromium {url}'


class Staged:
    def __init__(self, state: EndState, pilot: AsyncPilot, folder: Path):
        self.pilot = pilot
        self.folder = folder
        self.task = _filled(state.task, folder)
        self.claim = _filled(state.claim, folder)
        self._state = state

    async def work(self) -> list[ActionResult]:
        """Do what the agent did. Raises `DesktopError` unless that leaves exactly the state that is described."""
        state = self._state
        results = await _act(state, self.pilot, *(_filled(it, self.folder) for it in state.actions))
        await _eventually(lambda: not state.surprises(self.folder))
        if surprises := state.surprises(self.folder):
            raise DesktopError(f"The end state {state.name} did not come about. Look at {', '.join(surprises)}.")
        if state.oracle(self.folder) != state.done:
            raise DesktopError(f"The end state {state.name} has done={state.done}, but the disk says otherwise.")
        # The application may still be drawing what it has just stored.
        await self.pilot.observe()
        return results


@asynccontextmanager
async def staged(state: EndState, **arguments: Any) -> AsyncIterator[Staged]:
    """The state's first screen. `arguments` go to `AsyncPilot`."""
    with tempfile.TemporaryDirectory(prefix="files-") as name:
        folder = Path(name)
        shop = ShopFolder(folder)
        if state.shop:
            shop.install(state.shop)
        disk.write(folder, state.files)
        # Settings live in the home folder, and the truth about them has to be in the shared one.
        env = _ENV | ({"HOME": name} if state.app == "settings" else {})
        own: dict[str, Any] = {
            "share": folder,
            "open": _command(state, shop),
            "approve": "all",
            "offline": True,
            "env": env,
        }
        async with AsyncPilot("sandbox", **own | arguments) as pilot:
            await _act(state, pilot, until(state.ready))
            if state.shop:
                # Order Desk has read its fault by now. Left in the folder, it would give the truth away.
                shop.configure(replace(state.shop, fault=None))
            yield Staged(state, pilot, folder)


def _command(state: EndState, shop: ShopFolder) -> str:
    if state.app == "order-desk-web":
        script = _SERVE_AND_BROWSE.format(port=web.PORT, url=web.URL)
        return shlex.join(["bash", "-c", script, "bash", *shop.command("web")])
    if state.shop:
        return shlex.join(shop.command("tk" if state.app == "order-desk-tk" else "gtk"))
    return shlex.join(_filled(it, shop.path) for it in shlex.split(state.open))


def _filled(text: str, folder: Path) -> str:
    return text.replace("{folder}", str(folder))


async def _act(state: EndState, pilot: AsyncPilot, *actions: str) -> list[ActionResult]:
    results = await pilot.act(*actions)
    if not (last := results[-1]).ok:
        raise DesktopError(
            f"The end state {state.name} could not be staged: {last.action} {last.outcome}. {last.detail}"
        )
    return results


async def _eventually(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _DISK_TIMEOUT
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
