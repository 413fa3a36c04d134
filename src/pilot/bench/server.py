"""Does being watched slow a run? A replay, which emits events faster than any other run, with and without clients."""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import shlex
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median

import httpx
from pydantic import Field
from websockets.asyncio.client import ClientConnection, connect

from pilot.bench.apps.folder import ShopFolder
from pilot.bench.results import SuiteReport
from pilot.core.errors import PilotError
from pilot.playbooks.files import parse_playbook
from pilot.playbooks.library import Library

MOST_SLOWDOWN = 1.2
_PLAYBOOK = """
format: 1
name: orders
parameters: {references: {}}
steps:
  - for_each: reference
    in: '{references}'
    steps:
      - {do: click(), target: {role: button, name: New order}, then: {shows: Save}}
      - {do: 'type(text="Ada Lovelace")', target: {role: textbox, name: Customer}}
      - {do: 'type(text="{reference}")', target: {role: textbox, name: Reference}}
      - {do: 'type(text="14")', target: {role: textbox, name: Quantity}}
      - {do: click(), target: {role: button, name: Save}, commit: true, then: {shows: 'Order {#} was saved.'}}
"""


class Report(SuiteReport):
    clients: int
    events: int = 0
    """Of one run."""
    alone: list[float] = Field(default=[])
    watched: list[float] = Field(default=[])
    """Seconds of each run."""


async def measure(clients: int, rounds: int, orders: int, announce: Callable[[str], None]) -> Report:
    report, began = Report(clients=clients), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as name:
        (folder := Path(name, "shop")).mkdir()
        shop = ShopFolder(folder)
        shop.install()
        with Library(Path(name, "home")) as library:
            library.store(parse_playbook(_PLAYBOOK, "The benchmark's playbook"), "")
        async with _server(Path(name), shop) as api:
            await _replay(api, shop, 1, 0)
            for number in range(rounds):
                announce(f"Round {number + 1} of {rounds}")
                # Each goes first in turn, so that a drift in the machine's speed favours neither.
                for watchers in (0, clients)[:: (-1) ** number]:
                    seconds, report.events = await _replay(api, shop, orders, watchers)
                    (report.watched if watchers else report.alone).append(seconds)
    ratio = median(watched / alone for watched, alone in zip(report.watched, report.alone, strict=True))
    figure = f"{ratio:.2f}x ({median(report.watched):.2f} s against {median(report.alone):.2f} s)"
    report.judge(
        "slowdown", f"{clients} clients, 1 stalled", f"at most {MOST_SLOWDOWN}x", figure, ratio <= MOST_SLOWDOWN
    )
    report.seconds = time.monotonic() - began
    return report


@asynccontextmanager
async def _server(folder: Path, shop: ShopFolder) -> AsyncIterator[httpx.AsyncClient]:
    """In a process of its own, so that the clients' work is not counted as the server's."""
    token = secrets.token_urlsafe()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PILOT_", "OPERATOR_"))}
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "pilot", "serve", "--port", "0", "--approve", "all", "--sandbox", "--offline",
        "--share", shop.path, "--open", shlex.join(shop.command("gtk")),
        cwd=folder, env=inherited | {"PILOT_HOME": str(folder / "home"), "PILOT_API__TOKEN": token},
        stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE,
    )  # fmt: skip
    assert server.stdout is not None
    if not (line := await server.stdout.readline()):
        raise PilotError(f"The server did not start. {(await server.communicate())[1].decode().strip()}")
    try:
        url, headers = line.decode().split()[-1].partition("#")[0], {"Authorization": f"Bearer {token}"}
        async with httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=120) as api:
            yield api
    finally:
        server.terminate()
        await server.communicate()


async def _replay(api: httpx.AsyncClient, shop: ShopFolder, orders: int, watchers: int) -> tuple[float, int]:
    """Its seconds and its number of events. It is judged by the records, and by what each client has received."""
    references = [secrets.token_hex(4) for _ in range(orders)]
    request = {"values": {"references": "\n".join(references)}, "use_model": False}
    task = (await api.post("/api/playbooks/orders/runs", json=request)).raise_for_status().json()
    path = f"/api/tasks/{task['task_id']}"
    async with AsyncExitStack() as stack:
        links = await asyncio.gather(*(_client(api, f"{path}/events", stack, it == 0) for it in range(watchers)))
        counting = asyncio.gather(*map(_count, links[1:]))
        while (await api.get("/api/state")).json()["tasks"]:
            await asyncio.sleep(0.5)
        counts = set(await counting)
    task, events = (await api.get(path)).json(), 0
    while (update := (await api.get(f"{path}/events", params={"after": events})).json())["events"]:
        events = update["cursor"]
    if [write[2] for write in shop.writes()[-orders:]] != references:
        raise PilotError(f"The replay did not enter its orders. {task['reason']}")
    if counts - {events}:
        raise PilotError(f"The run has {events} events, but clients received {sorted(counts)}.")
    return task["seconds"], events


async def _client(api: httpx.AsyncClient, path: str, stack: AsyncExitStack, stalls: bool) -> ClientConnection:
    raw = socket.socket()
    if stalls:
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    raw.connect((api.base_url.host, api.base_url.port))
    url, headers = str(api.base_url.copy_with(scheme="ws", path=path)), {"Authorization": api.headers["Authorization"]}
    link = await connect(url, sock=raw, additional_headers=headers, ping_interval=None)
    stack.callback(link.transport.abort)
    if stalls:
        link.transport.pause_reading()
    return link


async def _count(link: ClientConnection) -> int:
    count = 0
    while True:
        update = json.loads(await link.recv())
        count += len(update["events"])
        if not update["more"] and update["status"] not in ("queued", "running"):
            return count
