"""Volo's recording format. Volo rejects keys that it does not know, so Pilot's own go in `extra` and `result`."""

from __future__ import annotations

import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, JsonValue

from pilot.core.errors import UsageError
from pilot.recording import files
from pilot.recording.action_events import KINDS, Exchange

VERSION = "1.0.0"
_TOOL_PREFIX = "cu."


@dataclass
class Session:
    """What a file of action events holds."""

    name: str
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    identity: uuid.UUID = field(default_factory=uuid.uuid4)
    exchanges: list[Exchange] = field(default_factory=list)
    times: dict[int, datetime] = field(default_factory=dict)
    """When each exchange began, by its index."""
    origin: Origin | None = None


class Origin(BaseModel):
    """The run that a file was exported from."""

    run_id: str
    task: str
    status: str


class _Extra(BaseModel):
    version: Literal[1]
    run: Origin
    other_actions: dict[int, Exchange] = {}
    """Those that Volo has no kind for, by their index among all of the actions."""


class _Request(BaseModel):
    target: str = ""
    value: str = ""
    screen: str | None = None


class _Response(BaseModel):
    result: JsonValue = {}
    screen_after: str | None = None


class _Call(BaseModel):
    tool: str
    request: _Request
    response: _Response


class _Step(BaseModel):
    payload: dict[str, Any]


class _Agent(BaseModel):
    agent_name: str | None = None
    extra: dict[str, Any] = {}


class _Document(BaseModel):
    created_at: datetime
    agent_meta: _Agent
    steps: list[_Step]


def document_of(session: Session) -> dict[str, Any]:
    numbered = list(enumerate(session.exchanges))
    extra = {}
    if session.origin:
        others = {index: it for index, it in numbered if it.kind not in KINDS}
        extra["pilot"] = _Extra(version=1, run=session.origin, other_actions=others).model_dump()
    return {
        "recording_schema_version": VERSION,
        "run_id": f"{int(session.began.timestamp() * 1000)}-{session.identity}",
        "created_at": session.began.isoformat(),
        "redaction_applied": True,
        "agent_meta": {
            "framework": "computer_use",
            "framework_version": None,
            "agent_name": session.name,
            "model_config": {},
            "seed": None,
            "extra": extra,
        },
        "steps": [_step_of(session, index, it) for index, it in numbered if it.kind in KINDS],
        "final_output": None,
        "env_snapshot": None,
        "tool_specs": [],
    }


def write_session(session: Session, path: Path) -> None:
    files.save(path, (json.dumps(document_of(session), indent=2) + "\n").encode())


def read_session(data: bytes, path: Path) -> Session:
    fields = files.json_object(data, path)
    if (version := fields.get("recording_schema_version")) is None:
        raise UsageError(f"{path} is not a recording: it has no recording_schema_version.")
    if version != VERSION:
        raise UsageError(f"{path} is in version {str(version)[:20]} of Volo's format, and Pilot reads only {VERSION}.")
    document = files.validated(_Document, fields, path)
    session = Session(document.agent_meta.agent_name or "", document.created_at)
    for index, step in enumerate(document.steps):
        # Volo records model calls and other tools in the same list.
        if str(step.payload.get("tool")).startswith(_TOOL_PREFIX):
            call = files.validated(_Call, step.payload, path, f"steps.{index}.payload")
            kind = call.tool.removeprefix(_TOOL_PREFIX)
            session.exchanges.append(Exchange(kind=kind, **dict(call.request), **dict(call.response)))
    if "pilot" in document.agent_meta.extra:
        extra = files.validated(_Extra, document.agent_meta.extra["pilot"], path, "agent_meta.extra.pilot")
        session.origin = extra.run
        for index, exchange in sorted(extra.other_actions.items()):
            session.exchanges.insert(min(index, len(session.exchanges)), exchange)
    return session


def _step_of(session: Session, index: int, exchange: Exchange) -> dict[str, Any]:
    return {
        "step_id": str(uuid.uuid5(session.identity, str(index))),
        "parent_id": None,
        "started_at": session.times.get(index, session.began).isoformat(),
        "latency_ms": None,
        "tokens": None,
        "cost_usd": None,
        "payload": {
            "type": "tool_call",
            "tool": _TOOL_PREFIX + exchange.kind,
            "request": {"target": exchange.target, "value": exchange.value, "screen": exchange.screen},
            "response": exchange.response,
        },
    }
