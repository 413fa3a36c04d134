"""Keeps a run under its cost cap by refusing the call that would probably pass it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pilot.core.errors import BudgetError
from pilot.llm.messages import Reply, Request, Role, Usage
from pilot.llm.model import Model

CHARACTERS_PER_TOKEN = 3.5
# What a 1280x800 screenshot takes, rounded up.
IMAGE_TOKENS = 1400
TYPICAL_REPLY_TOKENS = 300
# Sums of floats can pass a cap that the true amounts only reach.
_ROUNDING_USD = 1e-9


def estimate_tokens(request: Request) -> int:
    calls = [message.tool_calls for message in request.messages if isinstance(message, Reply)]
    characters = len(request.text) + len(str(request.tools)) + len(str(calls))
    return int(characters / CHARACTERS_PER_TOKEN) + IMAGE_TOKENS * len(request.images)


class Budget:
    def __init__(self, cap: float | None = None, spent: float = 0.0):
        self._cap = cap
        self._spent = spent
        self._reserved = 0.0
        self._latest: dict[Role, tuple[Request, Usage]] = {}
        self._latest_cost: dict[str, float] = {}

    @contextmanager
    def reserve(self, model: Model, request: Request) -> Iterator[None]:
        """Holds a call's likely cost while it runs, so that parallel calls cannot pass the cap together."""
        if self._cap is None:
            yield
            return
        estimate = self._estimate(model, request)
        committed = self._spent + self._reserved
        if committed + estimate > self._cap + _ROUNDING_USD:
            raise BudgetError(
                f"The next model call (about ${estimate:.4f}) would pass the cost limit of ${self._cap:g}, "
                f"of which ${committed:.4f} is spent. Raise --max-cost to go further."
            )
        self._reserved += estimate
        try:
            yield
        finally:
            self._reserved -= estimate

    def charge(self, model: Model, request: Request, usage: Usage) -> None:
        if self._cap is None:
            return
        # A server that reports no usage must not get round the cap.
        self._spent += self._estimate(model, request) if usage.cost_usd is None else usage.cost_usd
        self._latest[request.role] = (request, usage)
        self._latest_cost[model.name] = usage.cost_usd or 0.0

    def _estimate(self, model: Model, request: Request) -> float:
        """The price of the request's size, and no less than the latest call in its role, or else to its model."""
        likely = Usage(estimate_tokens(request), TYPICAL_REPLY_TOKENS)
        if request.role not in self._latest:
            return max(model.price(likely) or 0.0, self._latest_cost.get(model.name, 0.0))
        earlier, usage = self._latest[request.role]
        if usage.input_tokens and request.messages[: len(earlier.messages)] == earlier.messages:
            growth = likely.input_tokens - estimate_tokens(earlier)
            cached = usage.input_tokens if usage.cached_tokens else 0
            likely = Usage(usage.input_tokens + max(growth, 0), usage.output_tokens, cached)
        return max(model.price(likely) or 0.0, usage.cost_usd or 0.0)
