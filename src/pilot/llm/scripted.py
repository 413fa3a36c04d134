"""A model for tests, whose replies are written beforehand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pilot.core.errors import ModelError
from pilot.llm.messages import Reply, Request, Usage

Responder = Callable[[Request], str | Reply]


class ScriptedModel:
    """Gives its replies in order, or asks one function for all of them. `requests` keeps what it was sent."""

    name = "scripted:model"

    def __init__(self, replies: Sequence[str | Reply | Responder] | Responder, *, cost_usd: float = 0.0):
        self.requests: list[Request] = []
        self._replies = [replies] if isinstance(replies, str) else replies
        self._cost_usd = cost_usd

    async def complete(self, request: Request) -> Reply:
        self.requests.append(request)
        entry = self._next_entry()
        answer = entry(request) if callable(entry) else entry
        reply = Reply(text=answer) if isinstance(answer, str) else answer
        if reply.usage.cost_usd is not None:
            return reply
        return replace(reply, usage=replace(reply.usage, cost_usd=self._cost_usd))

    def price(self, usage: Usage) -> float:
        return self._cost_usd

    def _next_entry(self) -> str | Reply | Responder:
        if callable(self._replies):
            return self._replies
        call = len(self.requests)
        if call > len(self._replies):
            role = self.requests[-1].role
            raise ModelError(f"The scripted model has no reply left for call {call} ({role}). Add one to its script.")
        return self._replies[call - 1]
