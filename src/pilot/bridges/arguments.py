"""`{name}` and `{{SECRET}}` in a method's parameters, however deep in lists: put in for a call, and found in one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pilot.actions.base import RefusedError
from pilot.actions.values import PLACEHOLDER, Values

# What goes into a document as it is. In a name, a path or a formula a secret could come back in a form not scrubbed.
_CONTENT = ("text", "values", "replacement")
_FIXED = ("method", "keep_as")


def holds_placeholder(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(holds_placeholder, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(PLACEHOLDER.search(value))


def substituted(params: Mapping[str, Any], values: Values) -> dict[str, Any]:
    return {name: it if name in _FIXED else _filled(it, name, values) for name, it in params.items()}


def _filled(value: Any, place: str, values: Values) -> Any:
    if isinstance(value, list):
        return [_filled(it, place, values) for it in value]
    if isinstance(value, dict):
        return {kind: _filled(it, f"a {kind}", values) for kind, it in value.items()}
    if not isinstance(value, str) or "{" not in value:
        return value
    name = value[1:-1] if PLACEHOLDER.fullmatch(value) else ""
    # A number or a table that was read stays one.
    if place == "values" and name not in values.parameters and not isinstance(values.outputs.get(name, ""), str):
        if any(f"{{{{{it}}}}}" in str(values.outputs[name]) for it in values.secrets.values):
            raise RefusedError(f"{value} was read with a secret left out of it, so it cannot be written.")
        return values.outputs[name]
    for secret in (it["secret"] for it in PLACEHOLDER.finditer(value) if it["secret"] in values.secrets.values):
        if place not in _CONTENT:
            raise RefusedError(f"A secret can only be written as text, and not as {place}.")
        if len(values.secrets.values[secret].splitlines()) > 1:
            raise RefusedError(f"{secret} has several lines, which could be read back one by one.")
    return values.fill(value, secrets=True)


def with_names(
    arguments: Mapping[str, Any], examples: Mapping[str, str], typed: Callable[[str, str], str]
) -> dict[str, Any]:
    """A call's arguments for a playbook. `typed(text, place)` gives a text with `{name}` for each example in it."""

    def bound(value: Any, place: str, is_cell: bool) -> Any:
        if isinstance(value, list):
            return [bound(it, f"{place}[{index}]", is_cell) for index, it in enumerate(value)]
        if isinstance(value, dict):
            return {kind: bound(it, place, False) for kind, it in value.items()}
        if isinstance(value, str):
            return typed(value, place)
        if isinstance(value, bool) or value is None:
            return value
        text = next((it for it in examples.values() if _number_in(it) == value), str(value))
        pattern = typed(text, place)
        return value if pattern == text else {"number": pattern} if is_cell else pattern

    method = arguments["method"]
    return {
        name: it if name in _FIXED else bound(it, f"{method}'s {name}", name == "values" and method.startswith("calc_"))
        for name, it in arguments.items()
    }


def _number_in(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
