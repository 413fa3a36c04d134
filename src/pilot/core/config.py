"""Settings from a YAML file, `.env`, the environment and flags, with every mistake traced to where it was made."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values
from pydantic import ValidationError

from pilot.core.errors import UsageError, suggestion
from pilot.core.home import ENV_FILE
from pilot.core.settings import Settings

CONFIG_FILES = (Path("config/operator.yaml"), Path("pilot.yaml"))
PREFIXES = ("OPERATOR_", "PILOT_")
MAX_CONFIG_BYTES = 100_000

Entry = tuple[str, Any, str]
"""A setting's dotted name, its value, and where it was set."""


def load_variables() -> dict[str, str]:
    """The environment, laid over `.env` in the working folder."""
    try:
        saved = dotenv_values(ENV_FILE, encoding="utf-8-sig", interpolate=False)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot read {ENV_FILE} as UTF-8 text: {error}") from error
    return {name: value for name, value in saved.items() if value is not None} | dict(os.environ)


def load_settings(config: str | os.PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    files = [Path(config)] if config else [path for path in CONFIG_FILES if path.exists()]
    variables = load_variables()
    entries = [
        *(entry for path in files for entry in _file_entries(path)),
        *_variable_entries({name: value for name, value in variables.items() if name not in os.environ}),
        *_variable_entries(os.environ),
    ]
    settings = Settings()
    for entry in entries:
        _assign(settings, *entry)
    return overridden(settings, overrides or {})


def overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """`overrides` maps dotted names, such as `agent.max_steps`, to values. A value of None overrides nothing."""
    copy = settings.model_copy(deep=True)
    for name, value in overrides.items():
        if value is not None:
            _assign(copy, name, value, "the options")
    return copy


def changed_settings(settings: Settings) -> dict[str, Any]:
    """The overrides that lead from the defaults to these settings, but for the server's, which hold its token."""
    sections = settings.model_dump(mode="json", exclude_defaults=True, exclude={"api"})
    return {f"{section}.{key}": value for section, values in sections.items() for key, value in values.items()}


def setting_names() -> list[str]:
    return [f"{section}.{key}" for section, values in Settings() for key, _ in values]


def _file_entries(path: Path) -> Iterator[Entry]:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is too large for a settings file: the limit is {MAX_CONFIG_BYTES} bytes.")
        document = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise UsageError(f"Cannot read the settings in {path}: {error.strerror}.") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise UsageError(f"{path} must hold sections, such as `agent:`, each with indented `key: value` lines.")
    for section, values in document.items():
        if isinstance(values, dict):
            yield from ((f"{section}.{key}", value, str(path)) for key, value in values.items())
        elif values is not None and section in Settings.model_fields:
            raise UsageError(f"The section {section} in {path} must hold `key: value` lines, indented with spaces.")
        elif values is not None:
            yield str(section), values, str(path)


def _variable_entries(variables: Mapping[str, str]) -> Iterator[Entry]:
    for prefix in PREFIXES:
        for name, value in variables.items():
            if name.startswith(prefix) and "__" in name and value:
                yield name.removeprefix(prefix).replace("__", ".", 1), value, name


def _assign(settings: Settings, name: str, value: Any, origin: str) -> None:
    name = name.strip().lower()
    known = setting_names()
    if name not in known:
        prefix = next((prefix for prefix in PREFIXES if origin.startswith(prefix)), None)
        if prefix:
            variables = [prefix + known_name.upper().replace(".", "__") for known_name in known]
            raise UsageError(f"{origin} is not a setting.{suggestion(origin, variables)}")
        raise UsageError(f"{name} in {origin} is not a setting.{suggestion(name, known)}")
    section, key = name.split(".")
    try:
        setattr(getattr(settings, section), key, value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"Bad value for {name} in {origin}: {problem}.") from error
