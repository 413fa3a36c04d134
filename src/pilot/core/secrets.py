"""Values that Pilot types but never shows, stores or sends to a model."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from pilot.core.errors import UsageError

T = TypeVar("T")

# Removing a shorter value would mangle ordinary text, and the gaps would give it away.
MIN_SECRET_LENGTH = 4
# Identifiers and fixed vocabulary, which hold no outside text and must stay valid even if a secret occurs in them.
_STRUCTURAL_FIELDS = frozenset({
    "kind", "digest", "run_id", "observation", "before", "after", "outcome", "status", "role", "states", "source",
    "handle", "fingerprint", "screen", "screen_after", "content",
})  # fmt: skip


class Secrets:
    def __init__(self, values: Mapping[str, str] | None = None):
        self._set(dict(values or {}))

    def include(self, more: Secrets) -> None:
        self._set(self.values | more.values)

    def _set(self, values: dict[str, str]) -> None:
        self.values = values
        self._names = sorted(values, key=lambda it: len(values[it]), reverse=True)
        self._pattern = re.compile("|".join(f"({_spellings(values[it])})" for it in self._names))

    @classmethod
    def named(cls, names: Iterable[str], variables: Mapping[str, str]) -> Secrets:
        values = {name: variables.get(name, "") for name in names}
        for name, value in values.items():
            if not value:
                raise UsageError(f"The secret {name} has no value. Set the environment variable {name}.")
            if len(value) < MIN_SECRET_LENGTH:
                raise UsageError(f"The secret {name} is too short to hide: it needs {MIN_SECRET_LENGTH} characters.")
        return cls(values)

    def occur_in(self, text: str) -> bool:
        return bool(self.values and self._pattern.search(text))

    def scrub(self, value: T) -> T:
        """A copy of text, a model, a dataclass or a collection, with `{{NAME}}` wherever a secret stood."""
        return cast(T, self._scrubbed(value)) if self.values else value

    def _scrubbed(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._pattern.sub(lambda found: "{{" + self._names[(found.lastindex or 1) - 1] + "}}", value)
        if isinstance(value, BaseModel):
            return value.model_copy(update=self._scrubbed_fields(value, type(value).model_fields))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in dataclasses.fields(value))
            return dataclasses.replace(value, **self._scrubbed_fields(value, names))
        if isinstance(value, dict):
            return {self._scrubbed(key): self._scrubbed(item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self._scrubbed, value))
        return value

    def _scrubbed_fields(self, owner: object, names: Iterable[str]) -> dict[str, Any]:
        return {name: self._scrubbed(getattr(owner, name)) for name in names if name not in _STRUCTURAL_FIELDS}


def _spellings(value: str) -> str:
    """An expression for a secret as it is, inside quoted text and inside a URL."""
    in_quotes = sorted({json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1]}, key=len, reverse=True)
    return "|".join(["".join(map(_in_url, value)), *map(re.escape, in_quotes)])


def _in_url(character: str) -> str:
    """Programs differ in which characters they encode."""
    encoded = "".join(f"%{it:02X}" for it in character.encode(errors="surrogateescape"))
    return f"(?:(?i:{encoded})|{'[ +]' if character == ' ' else re.escape(character)})"
