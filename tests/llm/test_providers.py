import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot.core.errors import UsageError
from pilot.core.settings import LLMSettings
from pilot.llm import LLM
from pilot.llm.providers import PROVIDERS, choose_endpoints, split_name
from tests.support.providers import ChatServer

URL = "http://127.0.0.1:8000/v1"
BEDROCK_ID = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


def keys(*providers):
    return {PROVIDERS[provider].keys[0]: f"key-of-{provider}" for provider in providers}


@pytest.mark.parametrize(
    ("model", "others", "variables", "name"),
    [
        (None, {}, keys("openai", "anthropic"), "anthropic:claude-sonnet-5-5"),
        (None, {}, {"ANTHROPIC_API_KEY": " ", "GOOGLE_API_KEY": "key"}, "gemini:gemini-3.8-flash"),
        (None, {"token_command": "get-token"}, {}, "anthropic:claude-sonnet-5-5"),
        (None, {"provider": "Google"}, keys("anthropic", "gemini"), "gemini:gemini-3.8-flash"),
        ("gpt-6-luna", {}, keys("anthropic", "openai"), "openai:gpt-6-luna"),
        ("new-family", {}, keys("mistral"), "mistral:new-family"),
        ("qwen/qwen4:free", {}, keys("anthropic", "openrouter"), "openrouter:qwen/qwen4:free"),
        ("openai/gpt-oss-20b", {}, keys("groq"), "groq:openai/gpt-oss-20b"),
        (BEDROCK_ID, {}, {"AWS_PROFILE": "work"}, f"bedrock:{BEDROCK_ID}"),
        ("ollama:llama3:8b", {}, {}, "ollama:llama3:8b"),
        ("mistral:7b", {"provider": "ollama"}, {}, "ollama:mistral:7b"),
        ("mistral:mistral-small-latest", {"provider": "ollama"}, keys("mistral"), "mistral:mistral-small-latest"),
        ("llama3:8b", {"base_url": URL}, keys("anthropic"), "compatible:llama3:8b"),
        ("local", {"base_url": URL, "provider": "openai"}, {}, "openai:local"),
    ],
)
def test_the_model_follows_from_the_name_the_provider_and_the_keys(model, others, variables, name):
    llm = LLM(LLMSettings(reasoning_model=model, **others), variables)
    assert [llm.model_name(role) for role in ("reasoning", "vision", "grounding")] == [name] * 3


@pytest.mark.parametrize(
    ("changes", "variables", "message"),
    [
        ({}, {}, "No model key is set. Set ANTHROPIC_API_KEY"),
        ({}, {"AWS_ACCESS_KEY_ID": "for-s3", "AWS_SECRET_ACCESS_KEY": "only"}, "No model key is set"),
        ({"provider": "antropic"}, {}, "Did you mean anthropic?"),
        ({"reasoning_model": "opnai:gpt-6-luna"}, keys("openai"), "Did you mean openai?"),
        ({"reasoning_model": "llama3:8b"}, keys("openai"), "PROVIDER:llama3:8b"),
        ({"reasoning_model": "claude-opus-5-5"}, keys("openai"), "Set ANTHROPIC_API_KEY"),
        ({"vision_model": "groq:some-model"}, keys("openai"), "Set GROQ_API_KEY"),
        ({"provider": "bedrock"}, {}, "Set AWS_BEARER_TOKEN_BEDROCK"),
        ({}, keys("azure"), "Set AZURE_OPENAI_ENDPOINT"),
        ({"base_url": URL}, keys("openai"), "Name one with --model"),
        ({"provider": "ollama"}, {}, "Name one with --model"),
        ({"base_url": "localhost:8000", "reasoning_model": "m"}, {}, "--base-url is not a web address"),
        ({"base_url": "http://localhost:port", "reasoning_model": "m"}, {}, "--base-url is not a web address"),
        ({}, {"OPENAI_API_KEY": "“sk-pasted”"}, "OPENAI_API_KEY holds"),
        ({"input_price": 1}, keys("openai"), "Set both"),
    ],
)
def test_a_setup_that_cannot_work_is_refused_with_its_fix(changes, variables, message):
    llm = LLM(LLMSettings(**changes), variables)
    with pytest.raises(UsageError) as raised:
        llm.validate()
    assert message in str(raised.value)


def test_grounding_falls_back_on_the_vision_model():
    assert LLM(LLMSettings(vision_model="ollama:eyes"), keys("openai")).model_name("grounding") == "ollama:eyes"


@pytest.mark.parametrize(("local", "hosted"), [("reasoning", "vision"), ("vision", "reasoning")])
def test_a_hosted_model_beside_a_local_one_keeps_its_own_address_and_key(local, hosted):
    chosen = LLMSettings(base_url=URL, **{f"{local}_model": "local", f"{hosted}_model": "anthropic:claude-opus-5-5"})
    endpoints = choose_endpoints(chosen, keys("anthropic") | {"PILOT_API_KEY": "mine"})
    assert (endpoints[local].url, endpoints[local].key) == (URL, "mine")
    assert (endpoints[hosted].url, endpoints[hosted].key) == (PROVIDERS["anthropic"].url, "key-of-anthropic")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(list(PROVIDERS)), st.text("abc019:/._-@"))
def test_a_name_keeps_every_colon_and_slash_after_its_provider(provider, rest):
    assert split_name(f"{provider}:m{rest}") == (provider, f"m{rest}")


async def test_with_no_arguments_it_uses_the_environment_and_the_env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PILOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PILOT_API_KEY", raising=False)
    with ChatServer(["Hello."]) as server:
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in server.environment.items()))
        async with LLM() as llm:
            assert (await llm.complete("Hello")).text == "Hello."
