"""The actions on offer, by name."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from pilot.actions.base import Action
from pilot.actions.text_form import ActionSyntaxError, Call, parse_call
from pilot.core.errors import UsageError, suggestion
from pilot.llm import ToolSpec


class Registry:
    def __init__(self, kinds: Iterable[type[Action]]):
        self._kinds: dict[str, type[Action]] = {}
        for kind in kinds:
            if self._kinds.setdefault(kind.verb, kind) is not kind:
                raise UsageError(f"There is already an action named {kind.verb}. Give the tool another name.")

    def __iter__(self) -> Iterator[type[Action]]:
        return iter(self._kinds.values())

    def __contains__(self, verb: object) -> bool:
        return verb in self._kinds

    def with_fallbacks(self, *kinds: type[Action]) -> Registry:
        """These as well, but not in the place of a user's tool that has the same name."""
        return Registry([*self, *(it for it in kinds if it.verb not in self)])

    def parse(self, text: str) -> Action:
        return self.build(parse_call(text))

    def build(self, call: Call) -> Action:
        kind = self._kinds.get(call.name.removeprefix("agent."))
        if kind is None:
            raise ActionSyntaxError(f"There is no action named {call.name[:60]!r}.{suggestion(call.name, self._kinds)}")
        unnamed = kind.name_positional(call.positional)
        if unnamed is None or unnamed.keys() & call.named.keys():
            raise ActionSyntaxError(f"Name the arguments: {signature_of(kind)}.")
        # A model that must fill in every argument gives null for those that it does not want.
        required = schema_of(kind).get("required", ())
        arguments = {name: it for name, it in (unnamed | call.named).items() if it is not None or name in required}
        try:
            json.dumps(arguments, ensure_ascii=False).encode()
            return kind.model_validate(arguments)
        except UnicodeEncodeError:
            raise ActionSyntaxError(f"The arguments of {kind.verb} are not valid Unicode.") from None
        except ValidationError as error:
            problems = "; ".join(map(_problem, error.errors()[:3]))
            raise ActionSyntaxError(f"Bad arguments: {problems}. Write {signature_of(kind)}.") from None

    def tools(self) -> list[ToolSpec]:
        return [ToolSpec(kind.verb, kind.purpose(), schema_of(kind)) for kind in self]


class _CompactSchema(GenerateJsonSchema):
    """Without titles and nulls, which cost tokens in every request and tell a model nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {key: it for key, it in super().default_schema(schema).items() if key != "default" or it}


@lru_cache(maxsize=256)
def schema_of(kind: type[Action]) -> dict[str, Any]:
    schema = kind.model_json_schema(schema_generator=_CompactSchema)
    return {key: it for key, it in schema.items() if key not in ("title", "description")}


def signature_of(kind: type[Action]) -> str:
    """Such as `press(key, repeat=)`, in which an argument with an equals sign is optional."""
    schema = schema_of(kind)
    required = schema.get("required", [])
    return f"{kind.verb}({', '.join([*required, *(f'{it}=' for it in schema['properties'] if it not in required)])})"


def _problem(error: ErrorDetails) -> str:
    where = ".".join(str(part)[:40] for part in error["loc"])
    if error["type"] == "extra_forbidden":
        return f"there is no argument {where}"
    message = error["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message
