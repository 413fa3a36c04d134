"""Other readers of the screen, kept running inside the sandbox that Pilot reads."""

from __future__ import annotations

import asyncio
import json
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pilot.bench.stage import Stage
from pilot.core.element import Window
from pilot.core.errors import DesktopError, UsageError
from pilot.desktop.sandbox.programs import SYSTEM_PYTHON

PYATSPI, CUA_DRIVER = "pyatspi", "cua-driver"
READ_TIMEOUT = 120
_HOW_TO_GET = {
    PYATSPI: "Install the package python3-pyatspi.",
    CUA_DRIVER: "Run `pip install --target DIR cua-driver`, then pass --cua-driver DIR.",
}

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass(frozen=True)
class Peer:
    name: str
    stage: Stage
    pid: int
    streams: Streams

    async def read(self, window: Window, *, again: bool) -> tuple[float, str]:
        """The seconds that it took, and all the text that it found."""
        reader, writer = self.streams
        writer.write(json.dumps({"pid": window.pid, "window": window.id, "again": again}).encode() + b"\n")
        async with asyncio.timeout(READ_TIMEOUT):
            line = await reader.readline()
        if not line:
            await self.stage.rest(0.5)
            ended = await self.stage.desktop.exit_of(self.pid)
            cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2] if ended else ""
            raise DesktopError(f"{self.name} ended in the middle of the benchmark. {cause}")
        seconds, text = json.loads(line)
        return seconds, text


def cua_program(folder: Path) -> Path:
    if not (program := next(folder.glob("**/cua_driver/bin/cua-driver"), None)):
        raise UsageError(f"There is no cua-driver in {folder}. {_HOW_TO_GET[CUA_DRIVER]}")
    return program


@asynccontextmanager
async def running_peers(stage: Stage, cua_folder: Path | None, skipped: dict[str, str]) -> AsyncIterator[list[Peer]]:
    """Those that are missing are put in `skipped`, each with how to get it."""
    arguments: dict[str, list[str]] = {}
    if (await stage.desktop.run([SYSTEM_PYTHON, "-c", "import pyatspi"], 60, b"")).exit_code == 0:
        arguments[PYATSPI] = []
    if cua_folder:
        arguments[CUA_DRIVER] = [str(cua_program(cua_folder))]
    skipped.update({name: fix for name, fix in _HOW_TO_GET.items() if name not in arguments})
    script = shutil.copy(Path(__file__).with_name("peer_server.py"), stage.folder)
    address = str(stage.folder / "peers")
    arrivals: asyncio.Queue[Streams] = asyncio.Queue()
    async with AsyncExitStack() as stack:
        server = await asyncio.start_unix_server(lambda *it: arrivals.put_nowait(it), address, limit=64 << 20)
        stack.callback(server.close)
        peers = []
        for name, words in arguments.items():
            pid = await stage.desktop.spawn([SYSTEM_PYTHON, str(script), address, *words])
            async with asyncio.timeout(READ_TIMEOUT):
                peers.append(Peer(name, stage, pid, await arrivals.get()))
            stack.callback(peers[-1].streams[1].close)
        yield peers
