"""A run's replies as a file of JSON lines: a header, then a line for each reply. Requests are not kept."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pilot.core.errors import ModelError, UsageError
from pilot.llm.messages import Reply, Request, Role, ToolCall, Usage

FORMAT, VERSION = "pilot-cassette", 1
_MAX_HEADER_BYTES = 4096


class _Header(BaseModel):
    format: Literal["pilot-cassette"]
    version: int


class _Entry(BaseModel):
    role: Role
    model: str = ""
    thinking: str = ""
    text: str = ""
    tool_calls: list[ToolCall] = []
    stop: Literal["end", "max_tokens", "refusal"] = "end"


class CassetteRecorder:
    """Replaces an older cassette only once there is a first reply to write."""

    def __init__(self, path: Path):
        self.path = path
        self.appending = False

    def validate(self) -> None:
        nearest = next(place for place in (self.path, *self.path.absolute().parents) if os.path.lexists(place))
        if nearest.is_dir() == (nearest == self.path) or not os.access(nearest, os.W_OK):
            raise UsageError(f"Cannot record to {self.path}. Name a file in a folder that you can write to.")
        if self._has_content():
            with self.path.open("rb") as file:
                if FORMAT.encode() not in file.read(_MAX_HEADER_BYTES).lstrip().partition(b"\n")[0]:
                    raise UsageError(f"{self.path} exists and is not a cassette. Record to another file.")

    def write(self, role: Role, model: str, reply: Reply) -> None:
        entry = _Entry(
            role=role, model=model, thinking=reply.thinking, text=reply.text, tool_calls=list(reply.tool_calls),
            stop=reply.stop,
        )  # fmt: skip
        lines = [entry.model_dump(exclude_defaults=True)]
        try:
            fresh = not (self.appending and self._has_content())
            if fresh:
                self.validate()
                self.path.parent.mkdir(parents=True, exist_ok=True)
                lines.insert(0, {"format": FORMAT, "version": VERSION})
            # Half of a surrogate pair has no UTF-8 form, and its backslash escape is valid JSON.
            with self.path.open("w" if fresh else "a", encoding="utf-8", errors="backslashreplace") as file:
                file.write("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))
        except OSError as error:
            raise ModelError(f"Cannot record to {self.path}: {error.strerror}.") from error
        self.appending = True

    def _has_content(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0


class CassettePlayer:
    """A model that gives a cassette's replies in order."""

    def __init__(self, path: Path):
        self.path = path
        self.name = f"replay:{path.name}"
        self.position = 0
        self._entries: list[_Entry] = []

    def validate(self) -> None:
        self._entries = self._read()

    async def complete(self, request: Request) -> Reply:
        self._entries = self._entries or self._read()
        call = self.position + 1
        if call > len(self._entries):
            raise ModelError(f"The cassette {self.path} has no reply left for call {call}. Record it again.")
        entry = self._entries[self.position]
        if entry.role != request.role:
            raise ModelError(
                f"Call {call} is to the {request.role} model, but the cassette {self.path} has a {entry.role} reply "
                "there. This run differs from the recorded one; record it again."
            )
        self.position = call
        return Reply(entry.text, entry.tool_calls, entry.thinking, entry.stop, Usage(cost_usd=0.0))

    def price(self, usage: Usage) -> float:
        return 0.0

    def _read(self) -> list[_Entry]:
        try:
            text = self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise UsageError(f"Cannot read the cassette {self.path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise UsageError(f"The cassette {self.path} is not UTF-8 text. Save it as UTF-8.") from error
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        self._check_header(lines[0][1] if lines else "")
        return [self._parse_entry(number, line) for number, line in lines[1:]]

    def _check_header(self, line: str) -> None:
        try:
            header = _Header.model_validate_json(line)
        except ValidationError as error:
            raise UsageError(f"{self.path} is not a cassette. Make one with --record-llm.") from error
        if header.version > VERSION:
            raise UsageError(f"The cassette {self.path} has version {header.version}. Upgrade Pilot to replay it.")

    def _parse_entry(self, number: int, line: str) -> _Entry:
        try:
            return _Entry.model_validate(json.loads(line))
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
        except (ValueError, RecursionError):
            problem = "it is not valid JSON"
        raise UsageError(f"Line {number} of the cassette {self.path} is not a reply ({problem}). Mend or remove it.")
