"""The settings of models."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from pilot.core.settings.section import Section, without_password


class LLMSettings(Section):
    reasoning_model: str | None = None
    """The model that decides, as NAME or PROVIDER:NAME. By default it follows from the API key that is set."""
    vision_model: str | None = None
    """The model that describes and judges screens. By default, the reasoning model."""
    grounding_model: str | None = None
    """The model that finds a described target that the elements do not show. By default, the vision model."""
    provider: str | None = None
    """The provider of each model that is named without one."""
    base_url: Annotated[str, AfterValidator(partial(without_password, "PILOT_API_KEY"))] | None = None
    """The address of any chat-completions server, or of a gateway for the chosen provider."""
    text_only: bool = False
    """The reasoning model takes no images, so the vision model describes the screen to it."""
    tool_calls: bool = True
    """Offer the actions as tools. Without them, the model writes ACTION: lines."""
    max_images: PositiveInt = 8
    """The most images in one request. Set 1 for a provider that accepts no more."""
    max_request_mb: PositiveFloat = 4.5
    """The history is condensed before a request would pass this size."""
    max_output_tokens: PositiveInt = 4096
    """The longest reply, thinking included."""
    request_timeout: PositiveFloat = 300
    """Seconds to wait for one reply."""
    max_retries: int = Field(default=5, ge=0)
    """Further tries after a rate limit, a server error or a lost connection."""
    max_retry_wait: PositiveFloat = 120
    """A provider that asks for a longer wait, in seconds, halts the run so that it can be resumed."""
    requests_per_minute: PositiveFloat | None = None
    """Pace the requests to stay under a provider's limit."""
    effort: Literal["low", "medium", "high", "xhigh"] | None = None
    """How hard the reasoning model thinks. By default, its provider decides."""
    token_command: str | None = None
    """A shell command that prints a bearer token for Anthropic. It runs again whenever the token is refused."""
    input_price: float | None = Field(default=None, ge=0)
    """US dollars per million input tokens, for the reasoning model and for any model of unknown price."""
    output_price: float | None = Field(default=None, ge=0)
    """US dollars per million output tokens. Set it together with input_price."""
