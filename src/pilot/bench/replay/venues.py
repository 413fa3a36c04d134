"""Each application in a sandbox of its own: how it is brought into a setup, and what it has stored."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import sys
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from unittest import mock

from Xlib import X
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage

from pilot.actions.launching import is_installed, open_application
from pilot.bench.apps import web
from pilot.bench.apps.folder import SEPARATOR, Look, Setup, ShopFolder, Write
from pilot.bench.replay import workbook
from pilot.bench.replay.jobs import App
from pilot.core.element import Window
from pilot.core.errors import DesktopError
from pilot.desktop import named
from pilot.desktop.protocol import Desktop
from pilot.desktop.spec import SandboxSpec, Share

ENV = {"LANG": "C.UTF-8", "LANGUAGE": "en"}
_OPEN_TIMEOUT, _READY_TIMEOUT = 120, 30
_ZOOM_KEYS, _ZOOM_BUBBLE_SECONDS = {1: "0", 1.25: "0=="}, 2
_STUTTER = 'while kill -STOP "$1"; do sleep 0.6; kill -CONT "$1"; sleep 0.3; done'
_GTK_SETTINGS = """[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-application-prefer-dark-theme={0.dark:d}
gtk-font-name={0.font} 10
"""


class Venue(ABC):
    def __init__(self, app: App, name: str, desktop: Desktop, shop: ShopFolder):
        self.app = app
        self.name = name
        self.desktop = desktop
        self.shop = shop
        self.setup = Setup()

    async def arrange(self, setup: Setup, stored: Iterable[Write] = ()) -> None:
        """Show the first screen under this setup, with no writes but these."""
        self.shop.log.write_bytes(b"")
        for write in stored:
            self.shop.record(*write)
        self.setup = replace(setup, serial=uuid.uuid4().hex)
        await self._arrange()
        await self.rest()

    async def rest(self) -> None:
        for _ in range(20):
            if not (await self.desktop.settle(await self.desktop.change_mark(), 0.2, 3)).changed:
                return

    async def interrupt(self) -> None:
        """Called once the first action of a replay has finished."""
        return

    @abstractmethod
    def writes(self) -> list[Write]: ...

    @abstractmethod
    def check(self, write: Write) -> str:
        """A command that passes if this write is stored."""

    @abstractmethod
    async def _arrange(self) -> None: ...

    async def _open(self, command: list[str]) -> Window:
        if not await is_installed(self.desktop, command[0]):
            raise DesktopError(f"{command[0]} is not installed.")
        return await open_application(self.desktop, command, _OPEN_TIMEOUT)

    async def _place(self, window: Window, look: Look) -> None:
        info = await self.desktop.describe()
        with mock.patch.dict(os.environ, XAUTHORITY=info.xauthority or ""), closing(Display(info.display)) as display:
            client = display.create_resource_object("window", window.id)
            state, *maximized = (
                display.intern_atom(f"_NET_WM_STATE{it}") for it in ("", "_MAXIMIZED_VERT", "_MAXIMIZED_HORZ")
            )
            restore = ClientMessage(window=client, client_type=state, data=(32, [0, *maximized, 2, 0]))
            display.screen().root.send_event(restore, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
            client.configure(x=look.position[0], y=look.position[1], width=look.size[0], height=look.size[1])
            display.sync()


class ShopVenue(Venue):
    _window: Window | None = None
    _scale: float = 1

    def writes(self) -> list[Write]:
        return self.shop.writes()

    def check(self, write: Write) -> str:
        return shop_check(self.shop, write)

    async def answered(self, before: int) -> None:
        """Wait for the application's own signal that it has drawn something more."""
        deadline = time.monotonic() + _READY_TIMEOUT
        while self.shop.answers(self.setup) <= before:
            if time.monotonic() > deadline:
                raise DesktopError(f"The {self.app} application did not answer within {_READY_TIMEOUT} s.")
            await asyncio.sleep(0.002)

    async def _arrange(self) -> None:
        # An open drop-down list would outlast its page.
        if any(it.kind == "popup" for it in await self.desktop.windows()):
            await self.desktop.press(("escape",), 1)
        self.shop.configure(self.setup)
        if not (self._window and any(it.id == self._window.id for it in await self.desktop.windows())):
            self._window = await self._start()
        await self.answered(0)
        if self.app == "web":
            await self._place(self._window, self.setup.look)
            await self._zoom(self.setup.look.scale)

    async def _zoom(self, scale: float) -> None:
        if scale != self._scale:
            self._scale = scale
            for key in _ZOOM_KEYS[scale]:
                await self.desktop.press(("ctrl", key), 1)
            await asyncio.sleep(_ZOOM_BUBBLE_SECONDS)

    async def _start(self) -> Window:
        if self.app != "web":
            return await self._open(self.shop.command("tk" if self.app == "tk" else "gtk"))
        await self.desktop.spawn(self.shop.command("web"))
        return await self._open(["chromium", web.URL])


class CalcVenue(Venue):
    """Calc takes its theme when it starts, so each setup gets a new one."""

    def writes(self) -> list[Write]:
        return workbook.writes(self.shop.path)

    def check(self, write: Write) -> str:
        reader = shlex.join([sys.executable, "-m", workbook.__name__, str(self.shop.path)])
        return f'{reader} | grep -qxF "{SEPARATOR.join(write)}"'

    async def interrupt(self) -> None:
        if self.setup.popup and self.setup.popup_after:
            await self.desktop.launch(self.shop.command("notice"))

    async def _arrange(self) -> None:
        setup, document = self.setup, self.shop.path / workbook.DOCUMENT
        await self._close_all()
        workbook.create(self.shop.path, setup)
        if setup.fault == "lost save":
            (copies := self.shop.path / "copies").mkdir(exist_ok=True)
            document = Path(shutil.copy(document, copies))
        script = 'cat > "${XDG_CONFIG_HOME:-$HOME/.config}/gtk-3.0/settings.ini"'
        await self.desktop.run(["sh", "-c", script], 20, _GTK_SETTINGS.format(setup.look).encode())
        window = await self._open(["soffice", str(document)])
        await self._place(window, setup.look)
        await self.rest()
        if setup.popup and not setup.popup_after:
            await self._open(self.shop.command("notice"))
        if setup.delay:
            await self.desktop.spawn(["sh", "-c", _STUTTER, "sh", str(window.pid)])

    async def _close_all(self) -> None:
        """Without a question about unsaved changes. These numbers name processes of this sandbox only."""
        if pids := {str(it.pid) for it in await self.desktop.windows() if it.pid}:
            await self.desktop.run(["sh", "-c", 'kill -KILL "$@"', "sh", *pids], 20, b"")
            await self.rest()


def shop_check(shop: ShopFolder, write: Write) -> str:
    return f'grep -qxF "{SEPARATOR.join(write)}" {shlex.quote(str(shop.log))}'


@asynccontextmanager
async def opened(app: App) -> AsyncIterator[Venue]:
    """A named sandbox, so that a Pilot drives it as it would a user's, while the benchmark has its own way in."""
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as folder:
        shop, name = ShopFolder(Path(folder)), f"bench-{uuid.uuid4().hex[:8]}"
        shop.install()
        desktop = await named.start(name, SandboxSpec(shares=(Share(folder),), offline=True, env=ENV))
        try:
            yield (CalcVenue if app == "calc" else ShopVenue)(app, name, desktop, shop)
        finally:
            await desktop.stop()
