"""What every route's requests, replies and errors have in common."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Coroutine, Mapping
from typing import Annotated, Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import AfterValidator, BaseModel, ConfigDict

from pilot.core.errors import PilotError, UsageError


def _storable(text: str) -> str:
    if re.search("[\x00\ud800-\udfff]", text):
        raise ValueError("it holds a zero byte or half of a surrogate pair")
    return text


Text = Annotated[str, AfterValidator(_storable)]
"""What can be stored, and passed to a program."""


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class View(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class Problem(View):
    detail: str
    """The cause, then the fix."""


class NotFoundError(UsageError):
    """The request names something that does not exist."""


class ConflictError(UsageError):
    """The request does not fit the state that its subject is in."""


class QueueFullError(UsageError):
    """Too many tasks are waiting."""


_STATUS_CODES = ((NotFoundError, 404), (ConflictError, 409), (QueueFullError, 429), (UsageError, 400))


class AsciiJSON(JSONResponse):
    def render(self, content: Any) -> bytes:
        # Text from a screen can hold half of a surrogate pair, which has an escape but no UTF-8.
        return json.dumps(content, separators=(",", ":")).encode()


def problem(status: int, detail: str) -> AsciiJSON:
    return AsciiJSON({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(PilotError)
    async def explained(_: Request, error: PilotError) -> AsciiJSON:
        return problem(next((code for kind, code in _STATUS_CODES if isinstance(error, kind)), 503), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> AsciiJSON:
        # FastAPI's own reply repeats the input, which may be a key.
        return problem(422, " ".join(map(_explained, error.errors()[:5])))


def _explained(fault: Mapping[str, Any]) -> str:
    place = ".".join(map(str, fault["loc"][1:]))[:80]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON, from character {place}."
    if not place:
        return "The body must be a JSON object, sent with Content-Type: application/json, as by curl --json."
    if fault["type"] == "extra_forbidden":
        return f"There is no field {place}. /docs lists the fields."
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."


async def until_one_ends(*jobs: Coroutine[Any, Any, object]) -> None:
    """The two directions of a connection end together."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()
