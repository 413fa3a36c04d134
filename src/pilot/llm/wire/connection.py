"""One hosted model, ready for requests."""

from __future__ import annotations

import asyncio
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions as ai
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.settings import ModelSettings

from pilot.core.errors import ModelError
from pilot.core.settings import LLMSettings
from pilot.llm.messages import Reply, Request, Usage, UserMessage
from pilot.llm.prices import Pricing
from pilot.llm.providers import Endpoint
from pilot.llm.token_command import fetch_token
from pilot.llm.wire.clients import build_client
from pilot.llm.wire.failures import explain
from pilot.llm.wire.translation import to_messages, to_parameters, to_reply

PROBE_TOKENS = 16

# These would print into a run's progress. A retired model fails with a message of its own.
warnings.simplefilter("ignore", ai.DeprecatedModelWarning)
warnings.simplefilter("ignore", ai.UnsupportedSettingWarning)


class Connection:
    def __init__(self, endpoint: Endpoint, pricing: Pricing, settings: LLMSettings, variables: Mapping[str, str]):
        self._endpoint = endpoint
        self._pricing = pricing
        self._settings = settings
        self._variables = variables
        self._client = build_client(endpoint, variables, settings.request_timeout)
        self._token_command = settings.token_command if self._client.set_token else None
        self._key = endpoint.key
        self._refreshing = asyncio.Lock()
        # The price table is slow to load, and this runs off the loop.
        pricing.cost(Usage())

    async def complete(self, request: Request) -> Reply:
        return await self._call(request, self._options(request))

    async def probe(self) -> None:
        await self._call(Request([UserMessage(["Say OK."])]), {**self._client.options, "max_tokens": PROBE_TOKENS})

    async def aclose(self) -> None:
        await self._client.close()

    def _options(self, request: Request) -> dict[str, Any]:
        options = {**self._client.options, "max_tokens": self._settings.max_output_tokens}
        reasoning = request.role == "reasoning"
        if self._client.caches_on_request:
            # Writing to the cache costs extra, and only the reasoning model's messages are ever sent twice.
            options["cache"] = True if reasoning else {"messages": False}
        if reasoning and self._settings.effort:
            options["thinking"] = self._settings.effort
        if request.temperature is not None:
            options["temperature"] = request.temperature
        return options

    async def _call(self, request: Request, options: dict[str, Any]) -> Reply:
        try:
            response = await self._send_authorized(request, options)
        except ai.ModelEmptyResponseError:
            return Reply()
        except ModelError:
            raise
        # Each library has errors of its own for an answer that it cannot read.
        except Exception as error:
            keys = [self._key, self._endpoint.key, self._variables.get("AWS_SESSION_TOKEN", "")]
            # The cause is dropped because a traceback would show the provider's words, which may echo the key.
            raise explain(error, self._endpoint, keys, self._key_fix()) from None
        return to_reply(response, self._usage(response))

    async def _send_authorized(self, request: Request, options: dict[str, Any]) -> ModelResponse:
        if self._token_command and not self._key:
            await self._refresh_token(stale="")
        used = self._key
        try:
            return await self._send(request, options)
        except ai.ModelHTTPError as error:
            if error.status_code != 401 or not self._token_command:
                raise
        await self._refresh_token(stale=used)
        return await self._send(request, options)

    async def _send(self, request: Request, options: dict[str, Any]) -> ModelResponse:
        async with asyncio.timeout(self._settings.request_timeout):
            return await model_request(
                self._client.model,
                to_messages(request),
                model_settings=cast(ModelSettings, options),
                model_request_parameters=to_parameters(request),
                instrument=False,
            )

    async def _refresh_token(self, stale: str) -> None:
        async with self._refreshing:
            # A parallel call may have done it already.
            if self._key == stale and self._token_command and self._client.set_token:
                self._key = await fetch_token(self._token_command, self._variables)
                self._client.set_token(self._key)

    def _key_fix(self) -> str:
        if self._token_command:
            return "Check the token that llm.token_command prints."
        if self._endpoint.provider == "bedrock" and not self._key:
            return "Check the AWS credentials and their access to this model."
        return f"{'Check' if self._key else 'Set'} {self._endpoint.key_variable}."

    def _usage(self, response: ModelResponse) -> Usage:
        counted = response.usage
        usage = Usage(counted.input_tokens, counted.output_tokens, counted.cache_read_tokens)
        if counted.unmeasured_requests and self._pricing.cost(Usage(1, 1)) != 0:
            return usage
        return replace(usage, cost_usd=self._pricing.cost(usage, counted.cache_write_tokens))
