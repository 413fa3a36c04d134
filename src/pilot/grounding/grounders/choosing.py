"""The grounders that the settings name."""

from __future__ import annotations

from dataclasses import replace

from pilot.core.config import load_variables
from pilot.core.errors import UsageError
from pilot.core.settings import LLMSettings, Settings, parse_size
from pilot.core.settings.grounding import GrounderSettings
from pilot.grounding.grounders.chat import ChatGrounder, Grounder
from pilot.grounding.grounders.dialects import DIALECTS
from pilot.llm import LLM, Role
from pilot.llm.providers import split_name


def grounders_for(settings: Settings, llm: LLM) -> list[Grounder]:
    named = settings.grounding.grounders
    # A reasoning model that sees the screen can give a point itself, at no further cost.
    if not named and (settings.llm.grounding_model or settings.llm.text_only):
        named = (GrounderSettings(kind="grounding"),)
    # What a space answers is on no cassette, and a scripted test must not reach one.
    return [_grounder(it, settings, llm) for it in named if not (it.space and llm.recorded)]


def _grounder(named: GrounderSettings, settings: Settings, llm: LLM) -> Grounder:
    dialect = DIALECTS[named.kind]
    targets = named.targets or dialect.made_for
    if named.space:
        from pilot.grounding.grounders.spaces import SpaceGrounder

        return SpaceGrounder(named.kind, named.space, _key(named), settings.llm.request_timeout, targets)
    if named.kind == "grounding":
        dialect = replace(dialect, coordinates=settings.grounding.coordinates)
    if named.model:
        llm = llm.using(_model_settings(named, settings.llm), _key(named) if named.base_url else None)
    role: Role = "reasoning" if named.kind == "reasoning" else "grounding"
    return ChatGrounder(llm, role, dialect, parse_size(settings.perception.max_image_size), targets)


def _model_settings(named: GrounderSettings, general: LLMSettings) -> LLMSettings:
    own: dict[str, object] = {"reasoning_model": named.model, "vision_model": None, "grounding_model": None}
    if named.base_url or split_name(named.model or "")[0]:
        own |= {"provider": None, "base_url": named.base_url, "token_command": None}
    return general.model_copy(update=own | {"input_price": named.input_price, "output_price": named.output_price})


def _key(named: GrounderSettings) -> str:
    key = load_variables().get(named.key_variable, "").strip() if named.key_variable else ""
    if named.key_variable and not key:
        raise UsageError(f"The grounder {named.kind} needs a key. Set {named.key_variable}.")
    return key
