"""What is typed into a password field becomes a secret, named after the field."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Mapping

from pilot.core.secrets import MIN_SECRET_LENGTH, Secrets

# A replay takes a secret from the variable of its name, and these are always set to something else.
_SHELL_VARIABLES = frozenset({"PWD", "PATH", "HOME", "USER", "USERNAME", "LOGNAME", "MAIL", "HOST", "SHELL", "TERM"})


class Passwords:
    def __init__(self, given: Mapping[str, str]):
        self.values = dict(given)
        self._fields: dict[str, str] = {}
        """The name that each field gave to a secret."""

    @property
    def secrets(self) -> Secrets:
        return Secrets({name: value for name, value in self.values.items() if len(value) >= MIN_SECRET_LENGTH})

    def name_for(self, handle: str, caption: str, value: str) -> str:
        """A value that is known keeps its name, so a field that asks for a password again needs no second secret."""
        known = next((name for name, it in self.values.items() if value and it == value), None)
        if known is None:
            stem = secret_name(caption)
            numbered = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
            known = self._fields.get(handle) or next(name for name in numbered if name not in self.values)
            self._fields[handle], self.values[known] = known, value
        return known


def secret_name(caption: str) -> str:
    plain = unicodedata.normalize("NFKD", caption).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[A-Z0-9]+", plain.upper())[:4]).lstrip("0123456789_")
    return f"{name}_PASSWORD" if name in _SHELL_VARIABLES else name or "PASSWORD"
