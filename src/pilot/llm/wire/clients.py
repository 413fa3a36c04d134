"""Builds each provider's client with an explicit address and key, and with its own retries off."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx2
from pydantic_ai.models import Model

from pilot.llm.prices import known_relative
from pilot.llm.providers import COMPATIBLE, PROVIDERS, Endpoint

if TYPE_CHECKING:
    from openai import AsyncOpenAI

CONNECT_TIMEOUT_S = 10
# Given no key at all, a library would look for one in the environment.
NO_KEY = "no-key"


@dataclass(frozen=True)
class Client:
    model: Model
    close: Callable[[], Awaitable[None]]
    options: dict[str, Any] = field(default_factory=dict)
    """The pydantic-ai settings that go with every request."""
    caches_on_request: bool = False
    """The provider caches only the prompts that ask for it."""
    set_token: Callable[[str], None] | None = None


def build_client(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    return _BUILDERS.get(endpoint.provider, _chat_completions)(endpoint, variables, timeout)


def _http(timeout: float) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(timeout=httpx2.Timeout(timeout, connect=CONNECT_TIMEOUT_S), follow_redirects=True)


def _anthropic(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The library adds /v1 itself. Keys and tokens travel alike, as a bearer token.
    url = endpoint.url.removesuffix("/v1")
    sdk = AsyncAnthropic(auth_token=endpoint.key or NO_KEY, base_url=url, max_retries=0, http_client=_http(timeout))
    provider = AnthropicProvider(anthropic_client=sdk)
    profile = provider.model_profile(known_relative(endpoint.model))
    model = AnthropicModel(endpoint.model, provider=provider, profile=profile)
    # A model may put its prose inside its thinking, which comes back empty unless a summary is asked for.
    options = {"thinking_summary": True}
    return Client(model, sdk.close, options, True, lambda token: setattr(sdk, "auth_token", token))


def _openai_sdk(endpoint: Endpoint, url: str, variables: Mapping[str, str], timeout: float) -> AsyncOpenAI:
    from openai import AsyncOpenAI

    sdk = AsyncOpenAI(api_key=endpoint.key or NO_KEY, base_url=url, max_retries=0, http_client=_http(timeout))
    # The library takes these from the environment and would send them to any server.
    account = variables if endpoint.provider == "openai" else {}
    sdk.organization, sdk.project = account.get("OPENAI_ORG_ID"), account.get("OPENAI_PROJECT_ID")
    return sdk


def _openai(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    sdk = _openai_sdk(endpoint, endpoint.url, variables, timeout)
    provider = OpenAIProvider(openai_client=sdk)
    if endpoint.url != PROVIDERS["openai"].url:
        return Client(OpenAIChatModel(endpoint.model, provider=provider), sdk.close)
    return Client(OpenAIResponsesModel(endpoint.model, provider=provider), sdk.close, {"openai_store": False})


def _azure(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.azure import AzureProvider

    url = endpoint.url if endpoint.url.endswith("/v1") else endpoint.url.removesuffix("/openai") + "/openai/v1"
    sdk = _openai_sdk(endpoint, url, variables, timeout)
    provider = AzureProvider(openai_client=sdk)  # type: ignore[call-overload]
    # OpenAI's newer models reason while they call tools only in the Responses API, which other makers' models lack.
    if re.match(PROVIDERS["openai"].names, endpoint.model):
        return Client(OpenAIResponsesModel(endpoint.model, provider=provider), sdk.close, {"openai_store": False})
    return Client(OpenAIChatModel(endpoint.model, provider=provider), sdk.close)


def _openrouter(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    sdk = _openai_sdk(endpoint, endpoint.url, variables, timeout)
    model = OpenRouterModel(endpoint.model, provider=OpenRouterProvider(openai_client=sdk))
    return Client(model, sdk.close, caches_on_request=True)


def _chat_completions(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.fireworks import FireworksProvider
    from pydantic_ai.providers.moonshotai import MoonshotAIProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    url = endpoint.url.removesuffix("/v1") + "/v1" if endpoint.provider == "ollama" else endpoint.url
    sdk = _openai_sdk(endpoint, url, variables, timeout)
    older_limit = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    providers: dict[str, Callable[..., Any]] = {
        "fireworks": FireworksProvider,
        "moonshot": MoonshotAIProvider,
        "ollama": OllamaProvider,
        # More servers know max_tokens than its newer name.
        COMPATIBLE: partial(OpenAICompatibleProvider, COMPATIBLE, profile=older_limit),
    }
    return Client(OpenAIChatModel(endpoint.model, provider=providers[endpoint.provider](openai_client=sdk)), sdk.close)


def _gemini(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    http = _http(timeout)
    provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=http)
    return Client(GoogleModel(endpoint.model, provider=provider), http.aclose, {"max_retries": 0})


def _groq(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from groq import AsyncGroq
    from pydantic_ai.models.groq import GroqModel
    from pydantic_ai.providers.groq import GroqProvider

    url = endpoint.url.removesuffix("/openai/v1")
    sdk = AsyncGroq(api_key=endpoint.key, base_url=url, max_retries=0, timeout=timeout)
    return Client(GroqModel(endpoint.model, provider=GroqProvider(groq_client=sdk)), sdk.close)


def _mistral(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.mistral import MistralModel
    from pydantic_ai.providers.mistral import MistralProvider

    http = _http(timeout)
    provider = MistralProvider(api_key=endpoint.key, base_url=endpoint.url.removesuffix("/v1"), http_client=http)
    return Client(MistralModel(endpoint.model, provider=provider), http.aclose, {"max_retries": 0})


def _bedrock(endpoint: Endpoint, variables: Mapping[str, str], timeout: float) -> Client:
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    from pilot.llm.wire.bedrock import BedrockRuntime

    runtime = BedrockRuntime(endpoint, variables, CONNECT_TIMEOUT_S, timeout)
    provider = BedrockProvider(bedrock_client=runtime.sdk)
    profile = provider.model_profile(known_relative(endpoint.model))
    model = BedrockConverseModel(endpoint.model, provider=provider, profile=profile)
    return Client(model, runtime.aclose, caches_on_request=True)


_BUILDERS = {
    "anthropic": _anthropic,
    "openai": _openai,
    "azure": _azure,
    "openrouter": _openrouter,
    "gemini": _gemini,
    "groq": _groq,
    "mistral": _mistral,
    "bedrock": _bedrock,
}
