"""The application. `uvicorn pilot.api.server:app` serves it, as `pilot serve` does."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from pilot.api import pages
from pilot.api.guard import Guard
from pilot.api.routes import memory, playbooks, screens, settings, state, tasks, traces
from pilot.api.service import Service
from pilot.api.wire import AsciiJSON, Problem, explain_errors

_DESCRIPTION = """Run tasks on real desktops, watch them and steer them.

Two routes are WebSockets: `/api/tasks/{task_id}/events` sends what its GET answers with, whenever there is news, and
`/api/screens/{screen}?viewer=ID` carries VNC."""


class Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            schema = get_openapi(title="Pilot", version=self.version, description=_DESCRIPTION, routes=self.routes)
            # The guard asks for the token before any route is chosen, so no route declares it.
            schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            self.openapi_schema = schema | {"security": [{"token": []}]}
        return self.openapi_schema


def create_app(make_service: Callable[[], Service] = Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.service = service = make_service()
        async with service.running():
            yield

    app = Application(
        version=version("pilot-agent"),
        lifespan=lifespan,
        default_response_class=AsciiJSON,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Problem, "description": "Refused"}},
        # FastAPI's own pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
    )
    for subject in (tasks, traces, screens, playbooks, memory, settings, state):
        app.include_router(subject.router, prefix="/api")
    app.include_router(pages.router)
    explain_errors(app)
    app.add_middleware(Guard)
    return app


app = create_app()
