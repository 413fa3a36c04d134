"""The process behind `pilot desktop view`: a server on a free port, for as long as someone is watching."""

from __future__ import annotations

import asyncio
import json
import secrets
import sys
import time

from pilot.api.hosting import hosted, listening_socket
from pilot.api.service import Service

_UNWATCHED_SECONDS = 60


async def serve_viewer(path: str) -> None:
    service = Service(overrides={"api.token": secrets.token_urlsafe(32), "api.host": "127.0.0.1"})
    async with hosted(service, listening_socket("127.0.0.1", 0)) as site:
        print(json.dumps([site.link(path), site.single_use_link(path)]), flush=True)
        watched_at = time.monotonic()
        while time.monotonic() - watched_at < _UNWATCHED_SECONDS:
            await asyncio.sleep(1)
            watched_at = time.monotonic() if service.screens.viewers else watched_at


if __name__ == "__main__":
    asyncio.run(serve_viewer(sys.argv[1]))
