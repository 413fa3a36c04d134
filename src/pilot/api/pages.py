"""The dashboard's built files. They hold no data, and are all that is served without the token."""

from __future__ import annotations

import re

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, PlainTextResponse, Response

from pilot.api import BUILT, NOT_BUILT, is_built
from pilot.api.wire import NotFoundError

_VIEWS = ("", "trace", "task", "cascade", "memory", "chat", "playbooks", "settings", "screen")
_PAGES = {f"/{view}": "index.html" for view in _VIEWS} | {"/docs": "docs.html"}

router = APIRouter(include_in_schema=False)


def is_page(path: str) -> bool:
    return path in _PAGES or bool(re.fullmatch(r"/assets/[\w.-]+", path))


def page(request: Request) -> Response:
    return FileResponse(BUILT / _PAGES[request.scope["path"]]) if is_built() else PlainTextResponse(NOT_BUILT, 404)


for _path in _PAGES:
    router.add_api_route(_path, page, methods=["GET", "HEAD"])


@router.get("/assets/{name}")
def asset(name: str) -> FileResponse:
    files = {it.name: it for it in BUILT.glob("assets/*")}
    if name not in files:
        raise NotFoundError("The dashboard has no such file. Reload the page.")
    # A file's name holds a digest of its content.
    return FileResponse(files[name], headers={"Cache-Control": "max-age=31536000, immutable"})
