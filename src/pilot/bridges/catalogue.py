"""The methods as Pilot sees them: their parameters checked, and put in words for a model and for the manual."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from pilot.actions.base import OutputName
from pilot.bridges.helper.everything import METHODS
from pilot.bridges.helper.methods import Method, Name, Ordinal, reads
from pilot.core.errors import suggestion
from pilot.core.prompts import prompt
from pilot.perception.wording import quoted

GROUPS = {"office": "LibreOffice", "calc": "Calc", "writer": "Writer", "impress": "Impress", "gimp": "GIMP"}
_STRICTNESS = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


@reads
def get_methods(_: None, application: Literal["calc", "writer", "impress", "gimp"]) -> str:
    """An application's methods, whether or not it is running."""
    return "\n".join(offer(it) for it in groups_of(application))


def groups_of(application: str) -> tuple[str, ...]:
    return (application,) if application in ("office", "gimp") else ("office", application)


def method_named(name: str) -> Method:
    if name not in METHODS:
        hint = suggestion(name, METHODS) or " get_methods(application) lists them."
        raise ValueError(f"there is no method {quoted(name, 60)}.{hint.rstrip('.')}")
    return METHODS[name]


def checked(method: Method, params: Mapping[str, Any], pending: Collection[str] = ()) -> dict[str, Any]:
    """Raises `ValueError`. The values of the `pending` parameters are not known yet, so they pass."""
    if "path" in params and "document" in params:
        raise ValueError("give document or path, not both")
    try:
        valid = _model_of(method).model_validate(params)
    except ValidationError as error:
        errors = [it for it in error.errors() if it["loc"][0] not in pending or it["type"] == "extra_forbidden"]
        if not errors:
            return dict(params)
        # A value that fits no member of a union has an error for each, and the deepest says most.
        by_name = itertools.groupby(errors, lambda it: it["loc"][0])
        deepest = [max(alike, key=lambda it: len(it["loc"])) for _, alike in by_name]
        problems = "; ".join(map(_problem, deepest[:3]))
        raise ValueError(f"{problems}. The method is {signature_of(method)}") from None
    return {name: getattr(valid, name) for name in params}


def signature_of(method: Method) -> str:
    """A parameter with an equals sign is optional. It shows its choices, or a default that is not None."""
    words = []
    for name, (kind, default) in _own_parameters(method).items():
        choices = next((get_args(it) for it in (kind, *get_args(kind)) if get_origin(it) is Literal), ())
        ordered = sorted(choices, key=lambda it: it != default)
        shown = " | ".join(f'"{it}"' for it in ordered) or ("" if default in (None, ...) else repr(default))
        words.append(f"{name}: {shown}" if default is ... and shown else name if default is ... else f"{name}={shown}")
    return f"{method.name}({', '.join(words)})".replace("'", '"').replace('" | "', '"|"')


@cache
def offer(group: str) -> str:
    methods = [(signature_of(it), _purpose(it).replace("`", "")) for it in METHODS.values() if it.group == group]
    return prompt("pilot.bridges", "methods", group=group, title=GROUPS[group], methods=methods)


def manual_page(page: str) -> str:
    """The manual's page, with the table under each application's heading rewritten."""
    for group, title in GROUPS.items():
        rows = [
            f"| `{signature_of(it).replace('|', chr(92) + '|')}` | {_purpose(it)} |\n"
            for it in METHODS.values()
            if it.group == group
        ]
        start = page.index("|---|---|\n", page.index(f"\n### {title}\n")) + len("|---|---|\n")
        page = page[:start] + "".join(rows) + page[page.index("\n\n", start - 1) + 1 :]
    return page


def _purpose(method: Method) -> str:
    return " ".join((inspect.getdoc(method.function) or "").split())


def _own_parameters(method: Method) -> dict[str, tuple[Any, Any]]:
    hints = get_type_hints(method.function, include_extras=True)
    _, *parameters = inspect.signature(method.function).parameters.values()
    return {it.name: (hints[it.name], ... if it.default is it.empty else it.default) for it in parameters}


@cache
def _model_of(method: Method) -> type[BaseModel]:
    fields: dict[str, Any] = _own_parameters(method)
    if method.has_document:
        fields |= dict.fromkeys(["image"] if method.group == "gimp" else ["document", "path"], (Name | None, None))
    if method.kind == "reads":
        fields |= {"keep_as": (OutputName | None, None), "page": (Ordinal, 1)}
    return create_model(method.name, __config__=_STRICTNESS, **fields)


def _problem(error: ErrorDetails) -> str:
    name, *inside = error["loc"]
    if error["type"] == "extra_forbidden":
        return f"there is no parameter {quoted(str(name), 40)}"
    return f"{name}{''.join(f'[{it}]' for it in inside if isinstance(it, int))}: {error['msg']}"
