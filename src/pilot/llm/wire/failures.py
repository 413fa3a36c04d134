"""A provider's failure as a plain message that holds no key, marked as transient if waiting may mend it."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic_ai import exceptions as ai

from pilot.core.errors import ModelError, RateLimitedError
from pilot.llm.providers import Endpoint
from pilot.llm.retries import TransientError

MAX_DETAIL_CHARACTERS = 300
# Local servers take keys such as "x", and removing those would mangle the message.
_MIN_HIDDEN_KEY = 6


def explain(error: Exception, endpoint: Endpoint, keys: Iterable[str], key_fix: str) -> ModelError:
    detail = _detail(error, keys)
    who = endpoint.name
    if isinstance(error, TimeoutError | ai.ModelTimeoutError) and not isinstance(error, ai.ModelHTTPError):
        return TransientError(f"{who} did not answer in time{_at(endpoint)}.")
    if isinstance(error, ai.ModelHTTPError):
        return _explain_status(error, endpoint, f"(HTTP {error.status_code}{detail and ': '}{detail})", key_fix)
    if isinstance(error, ai.ModelConnectionError):
        return TransientError(f"Cannot reach {who}{_at(endpoint)} ({detail}).")
    if isinstance(error, ai.ModelRateLimitError | ai.ModelUnavailableError | ai.ModelServerError):
        limited = isinstance(error, ai.ModelRateLimitError)
        return TransientError(f"{who} failed ({detail}).", retry_after=error.retry_after, rate_limited=limited)
    if isinstance(error, ai.ModelInvalidResponseError):
        return ModelError(f"The answer{_at(endpoint)} is not a model's reply. Check the address and the provider.")
    return ModelError(f"The call to {who} failed ({detail}). Check the model's name, the address and the key.")


def _explain_status(error: ai.ModelHTTPError, endpoint: Endpoint, said: str, key_fix: str) -> ModelError:
    who, status = endpoint.name, error.status_code
    if isinstance(error, ai.ModelQuotaExceededError) and error.retry_after is None:
        kind = RateLimitedError if status == 429 else ModelError
        return kind(f"The account for {who} has no credit or quota left {said}. Top it up, then go on.")
    if status == 429:
        return TransientError(f"{who} is rate limited {said}.", retry_after=error.retry_after, rate_limited=True)
    if (status in (408, 409) or status >= 500) and error.provider_retry_hint is not False:
        return TransientError(f"{who} is unavailable {said}.", retry_after=error.retry_after)
    if isinstance(error, ai.ModelAuthenticationError):
        return ModelError(f"{who} refused the key {said}. {key_fix}")
    if isinstance(error, ai.ModelNotFoundError):
        return ModelError(
            f"{who} was not found{_at(endpoint)} {said}. "
            "The model may be retired or misspelt: name another with --model, or check the address."
        )
    if status == 413 or isinstance(error, ai.ModelContextWindowExceededError):
        return ModelError(f"The request is too large for {who} {said}. Lower llm.max_images or llm.max_request_mb.")
    return ModelError(f"{who} rejected the request {said}. {_fix_for_rejection(said)}")


def _fix_for_rejection(said: str) -> str:
    if re.search(r"image|vision|multimodal", said, re.IGNORECASE):
        return "If it takes fewer images, lower llm.max_images; if none, set llm.text_only and llm.vision_model."
    if re.search(r"support.*tool|tool.*support|tool.choice", said, re.IGNORECASE):
        return "If it cannot call tools, set llm.tool_calls to false."
    return "Check the model's name and the llm settings."


def _at(endpoint: Endpoint) -> str:
    """The address without any password or query that it holds."""
    parts = urlsplit(endpoint.url)
    return f" at {parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if endpoint.url else ""


def _detail(error: Exception, keys: Iterable[str]) -> str:
    text = _message_in(error.body) if isinstance(error, ai.ModelHTTPError) else str(error) or type(error).__name__
    for key in keys:
        if len(key) >= _MIN_HIDDEN_KEY:
            text = text.replace(key, "[key]")
    printable = "".join(character if character.isprintable() else " " for character in text[:10_000])
    return textwrap.shorten(printable, MAX_DETAIL_CHARACTERS, placeholder=" ...").rstrip(".")


def _message_in(body: object) -> str:
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    while isinstance(body, dict):
        inner = next((body[key] for key in ("error", "Error", "message", "Message", "detail") if body.get(key)), None)
        if inner is None:
            break
        body = inner
    return str(body or "")
