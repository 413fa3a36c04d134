"""Works out each role's provider, model, address and key from the settings and the variables."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pilot.core.errors import UsageError, suggestion
from pilot.core.settings import LLMSettings
from pilot.llm.messages import Role

COMPATIBLE = "compatible"
BASE_URL_KEY = "PILOT_API_KEY"


@dataclass(frozen=True)
class Provider:
    keys: tuple[str, ...]
    """The variables that may hold its key, strongest first."""
    url: str = ""
    url_variable: str = ""
    default_model: str = ""
    names: str = "(?!)"
    """A pattern for the start of the model names that imply this provider."""
    needs_key: bool = True


# With several keys set, the first provider here is the default.
PROVIDERS = {
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "https://api.anthropic.com", "ANTHROPIC_BASE_URL",
        "claude-sonnet-5-5", "claude-",
    ),
    "openai": Provider(
        ("OPENAI_API_KEY",), "https://api.openai.com/v1", "OPENAI_BASE_URL", "gpt-6.2-sol", r"gpt-|o\d",
    ),
    "gemini": Provider(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "https://generativelanguage.googleapis.com", "",
        "gemini-3.8-flash", "gemini-",
    ),
    "openrouter": Provider(
        ("OPENROUTER_API_KEY",), "https://openrouter.ai/api/v1", "", "anthropic/claude-sonnet-5.5",
        r"(?!accounts/)[\w~.-]+/",
    ),
    "azure": Provider(("AZURE_OPENAI_API_KEY",), "", "AZURE_OPENAI_ENDPOINT", "gpt-6.2-sol", r"gpt-|o\d"),
    "bedrock": Provider(
        ("AWS_BEARER_TOKEN_BEDROCK",), "", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "global.anthropic.claude-sonnet-5-5",
        r"arn:aws|([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|qwen)\.",
    ),
    "groq": Provider(("GROQ_API_KEY",), "https://api.groq.com", "", "qwen/qwen3.8-27b", r"(?!accounts/)[\w.-]+/"),
    "fireworks": Provider(
        ("FIREWORKS_API_KEY",), "https://api.fireworks.ai/inference/v1", "", "accounts/fireworks/models/kimi-k3",
        "accounts/",
    ),
    "mistral": Provider(
        ("MISTRAL_API_KEY",), "https://api.mistral.ai", "", "mistral-medium-latest", "(mi|mini|magi)stral-|pixtral-",
    ),
    "moonshot": Provider(
        ("MOONSHOT_API_KEY", "MOONSHOTAI_API_KEY"), "https://api.moonshot.ai/v1", "", "kimi-k3", "kimi-",
    ),
    "ollama": Provider(("OLLAMA_API_KEY",), "http://localhost:11434/v1", "OLLAMA_BASE_URL", needs_key=False),
    COMPATIBLE: Provider((), needs_key=False),
}  # fmt: skip
_ALIASES = {"google": "gemini", "moonshotai": "moonshot"}
# Ollama has a model called mistral, so mistral:7b is a name with a tag.
_TAGGED_MISTRAL = re.compile(r"mistral:(latest|instruct|text|v?\d)")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = ""
    """Where the key came from, or where one should be put."""

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"


def choose_endpoints(settings: LLMSettings, variables: Mapping[str, str]) -> dict[Role, Endpoint]:
    chooser = _Chooser(settings, variables)
    reasoning = chooser.endpoint(settings.reasoning_model)
    vision = chooser.endpoint(settings.vision_model) if settings.vision_model else reasoning
    grounding = chooser.endpoint(settings.grounding_model) if settings.grounding_model else vision
    return {"reasoning": reasoning, "vision": vision, "grounding": grounding}


def split_name(text: str) -> tuple[str | None, str]:
    """The provider that a name starts with, if any, and the model. A model's own name may hold colons."""
    text = text.strip()
    prefix, colon, rest = text.partition(":")
    provider = _canonical(prefix)
    if colon and provider in PROVIDERS and not _TAGGED_MISTRAL.match(text):
        return provider, rest.strip()
    return None, text


def _canonical(provider: str) -> str:
    lowered = provider.strip().lower()
    return _ALIASES.get(lowered, lowered)


def _unknown_provider(name: str) -> UsageError:
    hint = suggestion(name.lower(), PROVIDERS) or f" The providers are {', '.join(PROVIDERS)}."
    return UsageError(f"There is no provider called {name}.{hint}")


class _Chooser:
    def __init__(self, settings: LLMSettings, variables: Mapping[str, str]):
        self._settings = settings
        self._variables = {name: value.strip() for name, value in variables.items() if value.strip()}
        self._provider = _canonical(settings.provider) if settings.provider else None
        if self._provider is not None and self._provider not in PROVIDERS:
            raise _unknown_provider(self._provider)

    def endpoint(self, text: str | None) -> Endpoint:
        named, model = split_name(text or "")
        provider = named or self._provider or (COMPATIBLE if self._settings.base_url else self._infer(model))
        model = model or PROVIDERS[provider].default_model
        if not model:
            server = "the server at --base-url" if provider == COMPATIBLE else provider
            raise UsageError(f"There is no default model for {server}. Name one with --model.")
        base_url = self._settings.base_url if provider == self._base_url_owner() else None
        url = self._address(provider, base_url)
        candidates = ((BASE_URL_KEY,) if base_url else ()) + PROVIDERS[provider].keys
        variable = next((name for name in candidates if name in self._variables), None)
        if variable is None:
            self._check_keyless(provider, url)
            return Endpoint(provider, model, url, "", (*PROVIDERS[provider].keys, BASE_URL_KEY)[0])
        if not re.fullmatch(r"[!-~]+", self._variables[variable]):
            raise UsageError(f"{variable} holds a space or a character that no key has. Copy the key again.")
        return Endpoint(provider, model, url, self._variables[variable], variable)

    def _base_url_owner(self) -> str | None:
        """One provider has the base URL, so that another provider's key is never sent there."""
        settings = self._settings
        names = [settings.reasoning_model or "", *filter(None, [settings.vision_model, settings.grounding_model])]
        named = [split_name(name)[0] or self._provider or COMPATIBLE for name in names]
        return next(provider for provider in (self._provider, COMPATIBLE, named[0]) if provider in named)

    def _infer(self, model: str) -> str:
        fitting = [name for name, provider in PROVIDERS.items() if re.match(provider.names, model)]
        if not fitting and ":" in model:
            error = _unknown_provider(model.partition(":")[0])
            raise UsageError(f"{error} If the colon is part of the model's name, write PROVIDER:{model}.")
        usable = [name for name in fitting or PROVIDERS if PROVIDERS[name].needs_key and self._has_key(name)]
        if not usable and not fitting:
            raise UsageError(
                "No model key is set. Set ANTHROPIC_API_KEY, OPENAI_API_KEY or another provider's key, "
                "or name a server of your own with --base-url and --model."
            )
        return (usable or fitting)[0]

    def _has_key(self, provider: str) -> bool:
        by_command = provider == "anthropic" and bool(self._settings.token_command)
        return by_command or any(name in self._variables for name in PROVIDERS[provider].keys)

    def _address(self, provider: str, base_url: str | None) -> str:
        known = PROVIDERS[provider]
        url = (base_url or self._variables.get(known.url_variable) or known.url).strip().rstrip("/")
        if not url and provider == "bedrock":
            return ""
        if not url:
            raise UsageError(f"The {provider} provider needs an address. Set {known.url_variable or '--base-url'}.")
        if not _is_web_address(url):
            source = "--base-url" if base_url else known.url_variable
            raise UsageError(f"{source} is not a web address. Write it like http://localhost:8000/v1.")
        return url

    def _check_keyless(self, provider: str, url: str) -> None:
        known = PROVIDERS[provider]
        if not known.needs_key or self._has_key(provider) or (provider == "openai" and url != known.url):
            return
        if provider != "bedrock":
            raise UsageError(f"The {provider} provider needs a key. Set {known.keys[0]}.")
        pair = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} <= self._variables.keys()
        if not pair and "AWS_PROFILE" not in self._variables:
            raise UsageError(
                "The bedrock provider needs a key. Set AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, "
                "or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
