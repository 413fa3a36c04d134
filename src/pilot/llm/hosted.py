"""A provider's model. Its library takes seconds to import, so that happens on first use and off the loop."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pilot.core.settings import LLMSettings
from pilot.llm.messages import Reply, Request, Usage
from pilot.llm.prices import Pricing
from pilot.llm.providers import Endpoint

if TYPE_CHECKING:
    from pilot.llm.wire.connection import Connection


class HostedModel:
    def __init__(self, endpoint: Endpoint, pricing: Pricing, settings: LLMSettings, variables: Mapping[str, str]):
        self.name = endpoint.name
        self._endpoint = endpoint
        self._pricing = pricing
        self._settings = settings
        self._variables = variables
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()

    async def connect(self) -> Connection:
        async with self._connecting:
            if self._connection is None:
                self._connection = await asyncio.to_thread(self._build)
            return self._connection

    async def complete(self, request: Request) -> Reply:
        return await (await self.connect()).complete(request)

    def price(self, usage: Usage) -> float | None:
        return self._pricing.cost(usage)

    async def aclose(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.aclose()

    def _build(self) -> Connection:
        from pilot.llm.wire.connection import Connection

        return Connection(self._endpoint, self._pricing, self._settings, self._variables)
