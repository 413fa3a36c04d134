"""Pilot's messages to pydantic-ai's and back. What goes out is the same every time, so history stays append-only."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from typing import Any, Literal, cast

import pydantic_core
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from pilot.llm.messages import Image, Reply, Request, ToolCall, ToolResult, Usage, UserMessage, new_call_id
from pilot.llm.wire.schemas import portable_schema

# Providers reject a turn or a block that is empty.
NOTHING = "(empty)"
_STOPS: dict[str | None, Literal["end", "max_tokens", "refusal"]] = {
    "length": "max_tokens",
    "content_filter": "refusal",
}


def to_messages(request: Request) -> list[ai.ModelMessage]:
    return [_response(message) if isinstance(message, Reply) else _request(message) for message in request.messages]


def to_parameters(request: Request) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=portable_schema(tool.parameters),
            strict=False,
        )
        for tool in request.tools
    ]
    system = [ai.InstructionPart(content=_sendable(request.system))] if request.system.strip() else None
    return ModelRequestParameters(function_tools=tools, instruction_parts=system)


def to_reply(response: ai.ModelResponse, usage: Usage) -> Reply:
    response = replace(response, parts=_with_distinct_ids(response))
    texts = [part.content for part in response.parts if isinstance(part, ai.TextPart)]
    thoughts = [part.content for part in response.parts if isinstance(part, ai.ThinkingPart)]
    return Reply(
        text=_sendable("\n".join(filter(str.strip, texts))),
        tool_calls=tuple(ToolCall(call.tool_name, _arguments(call), call.tool_call_id) for call in response.tool_calls),
        thinking=_sendable("\n".join(filter(str.strip, thoughts))),
        stop=_STOPS.get(response.finish_reason, "end"),
        usage=usage,
        native=response,
    )


def _with_distinct_ids(response: ai.ModelResponse) -> list[ai.ModelResponsePart]:
    parts, seen = [], {""}
    for part in response.parts:
        if isinstance(part, ai.ToolCallPart):
            part = replace(part, tool_call_id=new_call_id()) if part.tool_call_id in seen else part
            seen.add(part.tool_call_id)
        parts.append(part)
    return parts


def _arguments(call: ai.ToolCallPart) -> dict[str, Any] | str:
    text = _sendable(call.args) if isinstance(call.args, str) else json.dumps(call.args or {})
    try:
        parsed = pydantic_core.from_json(text.strip() or "{}", allow_inf_nan=False)
    except ValueError:
        return text
    return parsed if isinstance(parsed, dict) else text


def _request(message: UserMessage) -> ai.ModelRequest:
    parts: list[ai.ModelRequestPart] = [
        ai.ToolReturnPart(
            _tool_name(part.call.name), _sendable(part.text) if part.text.strip() else NOTHING, part.call.id
        )
        for part in message.parts
        if isinstance(part, ToolResult)
    ]
    content: list[ai.UserContent] = [
        ai.BinaryContent(part.data, media_type=part.media_type) if isinstance(part, Image) else _sendable(part)
        for part in message.parts
        if isinstance(part, Image) or (isinstance(part, str) and part.strip())
    ]
    if content or not parts:
        # A server for a text-only model may take nothing but a plain string.
        text = "\n\n".join(part for part in content if isinstance(part, str))
        parts.append(ai.UserPromptPart(content if message.images else text or NOTHING))
    return ai.ModelRequest(parts=parts)


def _response(reply: Reply) -> ai.ModelResponse:
    if not reply.text.strip() and not reply.tool_calls:
        # Thinking that led to nothing is left out too: some providers reject it on its own.
        return ai.ModelResponse(parts=[ai.TextPart(NOTHING)])
    if isinstance(reply.native, ai.ModelResponse):
        response = reply.native
    else:
        calls = [ai.ToolCallPart(call.name, call.arguments, call.id) for call in reply.tool_calls]
        response = ai.ModelResponse(parts=[ai.TextPart(reply.text), *calls])
    kept = [part for part in response.parts if not isinstance(part, ai.TextPart) or part.content.strip()]
    return replace(response, parts=[_acceptable(part) for part in kept])


def _acceptable(part: ai.ModelResponsePart) -> ai.ModelResponsePart:
    if isinstance(part, ai.TextPart):
        return replace(part, content=_sendable(part.content))
    if isinstance(part, ai.ToolCallPart):
        return replace(cast(ai.ToolCallPart, part), tool_name=_tool_name(part.tool_name), args=_arguments(part))
    return part


def _tool_name(name: str) -> str:
    """A model can make up a name that its own provider then rejects in the history."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "_"


def _sendable(text: str) -> str:
    """Half of a surrogate pair, as in an undecodable file name, has no UTF-8 form."""
    return text.encode(errors="backslashreplace").decode()
