"""Every request passes here first, so that a new route is closed unless it is a page of the dashboard."""

from __future__ import annotations

import re
from urllib.parse import unquote

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pilot.api.pages import is_page
from pilot.api.service import Service
from pilot.api.wire import problem
from pilot.playbooks.sheets.grid import MAX_FILE_BYTES

MAX_BODY_BYTES = 1_000_000
SUBPROTOCOL = "pilot"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NO_TOKEN = "Send the server's token, as `Authorization: Bearer TOKEN`. It is in the link that `pilot serve` prints."


class Guard:
    def __init__(self, app: ASGIApp):
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        limit = MAX_FILE_BYTES if scope["path"] == "/api/sheets" else MAX_BODY_BYTES
        refusal = _refusal(scope, scope["app"].state.service, limit)
        if scope["type"] == "websocket":
            return await (send({"type": "websocket.close"}) if refusal else self._app(scope, receive, send))
        app = problem(*refusal) if refusal else self._app
        return await app(scope, _limited(receive, limit), _with_headers(send))


def key_in(scope: Scope) -> str:
    """A browser cannot give a WebSocket a header, so it offers the key as a subprotocol. A URL would be logged."""
    scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return key.strip()
    offered = (it.removeprefix("bearer.") for it in scope.get("subprotocols", ()) if it.startswith("bearer."))
    return unquote(next(offered, ""))


def subprotocol_for(scope: Scope) -> str | None:
    return SUBPROTOCOL if SUBPROTOCOL in scope.get("subprotocols", ()) else None


def _refusal(scope: Scope, service: Service, limit: int) -> tuple[int, str] | None:
    headers, api = Headers(scope=scope), service.settings.api
    host = headers.get("host", "").lower()
    named = _HOST.fullmatch(host)
    allowed = {it.lower() for it in (*_LOOPBACK, api.host, *api.allowed_hosts)}
    if not named or (named["address"] or named["name"]) not in allowed:
        return 403, "The server does not answer to this host name. Add it to api.allowed_hosts."
    if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
        return 403, "Pages of another origin may not use the server."
    if scope.get("method") in ("GET", "HEAD") and is_page(scope["path"]):
        return None
    key = key_in(scope)
    if not (service.access.admits(key) or (scope["path"] == "/api/session" and service.access.is_ticket(key))):
        return 401, _NO_TOKEN
    return (413, _too_large(limit)) if int(headers.get("content-length", 0)) > limit else None


def _too_large(limit: int) -> str:
    return f"The request is too large: the limit is {limit // 10**6} MB."


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body does not announce its length."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return limited


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
