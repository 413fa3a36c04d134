"""Substitute `{name}` and `{{SECRET}}`: once, for known names only, and never inside a substituted value."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta

from pydantic import JsonValue

from pilot.actions.base import RefusedError
from pilot.core.secrets import Secrets

PLACEHOLDER = re.compile(r"\{\{(?P<secret>\w+)\}\}|\{(?P<name>[^{}]{1,100})\}")
_TODAY = re.compile(r"today\s*(?P<days>[+-]\s*\d{1,5})?(?::(?P<format>[^\0]+))?")
_SHELL_TOKEN = re.compile(r"""\\.|\$\(|\$\{\w+\}|\{[^{}'"]{1,100}\}|.""", re.S)


class Values:
    def __init__(
        self,
        secrets: Secrets | None = None,
        outputs: Mapping[str, JsonValue] | None = None,
        parameters: Mapping[str, str] | None = None,
    ):
        self.secrets = secrets or Secrets()
        self.outputs = dict(outputs or {})
        self.parameters = dict(parameters or {})

    @contextmanager
    def using(self, parameters: Mapping[str, str]) -> Iterator[None]:
        outer, self.parameters = self.parameters, dict(parameters)
        try:
            yield
        finally:
            self.parameters = outer

    def fill(self, text: str, *, secrets: bool = False) -> str:
        def substitute(found: re.Match[str]) -> str:
            if found["secret"]:
                return self.secrets.values.get(found["secret"], found[0]) if secrets else found[0]
            value = self.value_of(found["name"])
            if secrets and value and any("{{" + name + "}}" in value for name in self.secrets.values):
                raise RefusedError(f"{found[0]} was read with a secret left out of it, so it cannot be typed.")
            return found[0] if value is None else value

        return PLACEHOLDER.sub(substitute, text)

    def shell_command(self, source: str) -> list[str]:
        """A command that runs `source` with each value passed as data, whatever quotes stand around its name."""
        pieces: list[str] = []
        values: list[str] = []
        enclosing = [""]
        position = 0
        while token := _SHELL_TOKEN.match(source, position):
            # Inside single quotes a backslash escapes nothing.
            text = "\\" if enclosing[-1] == "'" and token[0][0] == "\\" else token[0]
            value = self.value_of(text[1:-1]) if text[0] == "{" and len(text) > 1 else None
            if value is not None:
                values.append(value)
                reference = f"${{pilot_value_{len(values)}}}"
                pieces.append({'"': reference, "'": f"'\"{reference}\"'"}.get(enclosing[-1], f'"{reference}"'))
            else:
                text = text[0] if text[0] == "{" else text
                pieces.append(text)
                _track_quoting(enclosing, text)
            position += len(text)
        preamble = "".join(f"pilot_value_{number}=$1; shift; " for number in range(1, len(values) + 1))
        return ["/bin/sh", "-c", preamble + "".join(pieces), "sh", *values]

    def as_shell_words(self, source: str) -> str:
        """For the lists to read, and never to run: each value with nothing in it that could pass for syntax."""

        def substitute(found: re.Match[str]) -> str:
            value = self.value_of(found["name"] or "")
            return found[0] if value is None else re.sub(r"[^\w./:@=+,-]", "_", value)

        return PLACEHOLDER.sub(substitute, source)

    def value_of(self, name: str) -> str | None:
        if name in self.parameters:
            return self.parameters[name]
        if name in self.outputs:
            value = self.outputs[name]
            return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if today := _TODAY.fullmatch(name):
            day = date.today() + timedelta(int("".join((today["days"] or "0").split())))
            return day.strftime(today["format"] or "%Y-%m-%d")
        return None


def names_in(text: str) -> list[str]:
    """The names in braces, other than secrets and dates."""
    found = (it["name"] for it in PLACEHOLDER.finditer(text))
    return list(dict.fromkeys(name for name in found if name and not _TODAY.fullmatch(name)))


def dates_in(text: str) -> list[str]:
    return [it["name"] for it in PLACEHOLDER.finditer(text) if _TODAY.fullmatch(it["name"] or "")]


def _track_quoting(enclosing: list[str], token: str) -> None:
    inside = enclosing[-1]
    if token == inside:
        enclosing.pop()
    elif inside == "'":
        return
    elif token == "$(" or (token == "(" and inside != '"'):
        enclosing.append(")")
    elif token == "`" or (token in ("'", '"') and inside != '"'):
        enclosing.append(token)
