"""What `LLM` needs of a model, be it hosted, scripted or replayed."""

from __future__ import annotations

from typing import Protocol

from pilot.llm.messages import Reply, Request, Usage


class Model(Protocol):
    @property
    def name(self) -> str:
        """PROVIDER:NAME."""

    async def complete(self, request: Request) -> Reply:
        """One try. Raises `ModelError`."""

    def price(self, usage: Usage) -> float | None:
        """What a call of this size costs in US dollars, if that is known."""
