"""Watch a sandbox over VNC, and take over its mouse and keyboard."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect

from pilot.api.guard import subprotocol_for
from pilot.api.rfb import ProtocolError
from pilot.api.screens import Viewer
from pilot.api.service import TheService
from pilot.api.wire import Body, Text, View, until_one_ends
from pilot.core.errors import PilotError

router = APIRouter(prefix="/screens", tags=["Screens"])

_CHUNK_BYTES = 1 << 18
_NO_SCREEN = 4404


class Takeover(Body):
    viewer: Text
    """The id with which the viewer's WebSocket was opened."""


class Control(View):
    holder: str | None
    """The viewer that has taken over."""


@router.websocket("/{screen}")
async def watch_screen(
    socket: WebSocket, screen: str, service: TheService, viewer: Annotated[str, Query(max_length=64)] = ""
) -> None:
    async def show(own: Viewer) -> None:
        while pixels := await own.reader.read(_CHUNK_BYTES):
            await socket.send_bytes(pixels)

    async def listen(own: Viewer) -> None:
        while (message := await socket.receive())["type"] != "websocket.disconnect":
            await service.screens.send(own, message.get("bytes") or b"")
        raise WebSocketDisconnect

    await socket.accept(subprotocol_for(socket.scope))
    with suppress(WebSocketDisconnect):
        with suppress(PilotError, OSError, ProtocolError):
            async with service.screens.viewer(screen, viewer) as own:
                await until_one_ends(show(own), listen(own))
        await socket.close(_NO_SCREEN, "The screen is not there, or the viewer does not speak RFB 3.8.")


@router.get("/{screen}/control")
async def get_control(screen: str, service: TheService) -> Control:
    """`screen` is a task's `screen`, or the name of a started desktop."""
    return Control(holder=service.screens.holder_of(screen))


@router.put("/{screen}/control")
async def take_over(screen: str, takeover: Takeover, service: TheService) -> Control:
    """Pause the task on it. This answers when the task has let go, and from then on the viewer's input is passed on."""
    await service.screens.take_over(screen, takeover.viewer)
    return Control(holder=takeover.viewer)


@router.delete("/{screen}/control")
async def hand_back(screen: str, service: TheService) -> Control:
    """Release whatever the person holds down, and let the task go on."""
    service.screens.hand_back(screen)
    return Control(holder=None)
