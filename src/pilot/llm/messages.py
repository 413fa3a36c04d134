"""A conversation with a model, in a form that is the same for every provider."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["reasoning", "vision", "grounding"]


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str = "image/png"


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    """The provider's own text, if that was not a JSON object."""
    id: str = ""


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:16]}"


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """Cached tokens included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float | None = None


@dataclass(frozen=True)
class UserMessage:
    """Tool results come first, one for each call in the reply before."""

    parts: Sequence[str | Image | ToolResult]

    @property
    def text(self) -> str:
        """Its text and its tool results."""
        return "\n".join(
            part if isinstance(part, str) else part.text for part in self.parts if not isinstance(part, Image)
        )

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if isinstance(part, Image)]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    thinking: str = ""
    stop: Literal["end", "max_tokens", "refusal"] = "end"
    usage: Usage = Usage()
    native: object = field(default=None, repr=False, compare=False)
    """The provider's own form, whose signatures must go back unchanged."""


Message = UserMessage | Reply


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    system: str = ""
    tools: Sequence[ToolSpec] = ()
    role: Role = "reasoning"
    temperature: float | None = None

    @property
    def text(self) -> str:
        """The system prompt and the text of every message."""
        return "\n".join(filter(None, [self.system, *(message.text for message in self.messages)]))

    @property
    def last_text(self) -> str:
        """The text of the newest message."""
        return self.messages[-1].text

    @property
    def images(self) -> list[Image]:
        return [image for message in self.messages if isinstance(message, UserMessage) for image in message.images]
