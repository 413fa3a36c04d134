"""What a call costs, from the settings or from the table that ships with genai-prices."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pilot.llm.messages import Usage
from pilot.llm.providers import COMPATIBLE, Endpoint

_TABLE_NAMES = {"gemini": "google", "bedrock": "aws", "moonshot": "moonshotai", COMPATIBLE: None}


def known_relative(model: str) -> str:
    """The libraries lack Claude 5.6, which has the prices of 5.5 and the same rules for Pilot's requests."""
    return re.sub(r"(claude-(?:sonnet|opus)-5[-.])6\b", r"\g<1>5", model)


@dataclass(frozen=True)
class Pricing:
    endpoint: Endpoint
    configured: tuple[float, float] | None = None
    """Dollars per million input and output tokens."""
    overrides_table: bool = False

    def cost(self, usage: Usage, cache_write_tokens: int = 0) -> float | None:
        if self.configured is None:
            return self._listed(usage, cache_write_tokens)
        listed = None if self.overrides_table else self._listed(usage, cache_write_tokens)
        if listed is not None:
            return listed
        return (usage.input_tokens * self.configured[0] + usage.output_tokens * self.configured[1]) / 1e6

    def _listed(self, usage: Usage, cache_write_tokens: int) -> float | None:
        if self.endpoint.provider == "ollama":
            # With a key it is Ollama's paid service, which the table lacks.
            return None if self.endpoint.key else 0.0
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=cache_write_tokens,
        )
        provider = _TABLE_NAMES.get(self.endpoint.provider, self.endpoint.provider)
        try:
            price = genai_prices.calc_price(tokens, known_relative(self.endpoint.model), provider_id=provider)
        except (LookupError, ValueError):
            return None
        return float(price.total_price)
