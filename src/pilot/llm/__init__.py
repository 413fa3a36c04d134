"""Calls to language models. A provider's library is imported only when one of its models is first needed."""

from pilot.llm.llm import LLM
from pilot.llm.messages import Image, Message, Reply, Request, Role, ToolCall, ToolResult, ToolSpec, Usage, UserMessage
from pilot.llm.model import Model
from pilot.llm.scripted import ScriptedModel

__all__ = [
    "LLM",
    "Image",
    "Message",
    "Model",
    "Reply",
    "Request",
    "Role",
    "ScriptedModel",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "Usage",
    "UserMessage",
]
