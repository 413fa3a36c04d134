"""One typed function per method. It yields the checks, the text that a model is offered and the manual's row."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

T = TypeVar("T")
Kind = Literal["reads", "edits", "files"]
Facts = dict[str, Any]

_PREFIXES = ("calc", "writer", "impress", "gimp")
_MOST_CHOICES = 60
_COLORS = {
    "black": "000000", "white": "FFFFFF", "gray": "808080", "red": "FF0000", "green": "008000", "blue": "0000FF",
    "yellow": "FFFF00", "orange": "FFA500", "purple": "800080",
}  # fmt: skip


class Refusal(Exception):
    """The call cannot be carried out, and has changed nothing."""


class Failure(Exception):
    """The call went wrong, and may have changed something."""


class Limits:
    """Bounds for a parameter, as pydantic's core schema names them. Pilot checks them before it calls."""

    def __init__(self, **bounds: float):
        self._bounds = bounds

    def __get_pydantic_core_schema__(self, source: Any, handler: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return handler(source) | self._bounds


Ordinal = Annotated[int, Limits(ge=1, le=2**24)]
Count = Annotated[int, Limits(ge=0, le=2**24)]
Name = Annotated[str, Limits(min_length=1, max_length=4000)]
Length = Annotated[float, Limits(gt=0, le=600)]
Points = Annotated[float, Limits(ge=1, le=999)]
Alignment = Literal["left", "center", "right", "justify"]
TextRows = Annotated[list[list[str]], Limits(min_length=1, max_length=1000)]


@dataclass(frozen=True)
class Method:
    function: Callable[..., Any]
    kind: Kind

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def group(self) -> str:
        prefix = self.name.partition("_")[0]
        return prefix if prefix in _PREFIXES else "office"

    @property
    def application(self) -> str:
        return "gimp" if self.group == "gimp" else "libreoffice"

    @property
    def has_document(self) -> bool:
        """Its first argument is one document or image, and not the whole application."""
        return next(iter(inspect.signature(self.function).parameters)) in ("doc", "image")


METHODS: dict[str, Method] = {}


def _registering(kind: Kind) -> Callable[[Callable[..., T]], Callable[..., T]]:
    def register(function: Callable[..., T]) -> Callable[..., T]:
        METHODS[function.__name__] = Method(function, kind)
        return function

    return register


reads = _registering("reads")
edits = _registering("edits")
"""For a change to a document, which becomes one undo step."""
files = _registering("files")
"""For saving, exporting and closing."""


@dataclass(frozen=True)
class Listing:
    """A result that may be long. Its items are shown numbered and in pages, and whole, so that secrets can be found."""

    items: Sequence[Any]
    about: Facts = field(default_factory=dict)
    first: int = 1


@dataclass(frozen=True)
class Call:
    method: Method
    params: dict[str, Any]
    folder: str
    windows: list[str]
    """The titles of the application's windows, the top one first."""
    has_dialog: bool
    is_awaited: Callable[[], bool]

    def file(self, path: str) -> Path:
        """Always a file, however much it looks like a URL."""
        return Path(self.folder, Path.home() / path[2:] if path.startswith("~/") else path).resolve()

    def require_awaited(self) -> None:
        if not self.is_awaited():
            raise Refusal("The caller has stopped waiting.")


@dataclass(frozen=True)
class Answer:
    value: Any = None
    note: str = ""
    changed: bool = True


def quote(value: object) -> str:
    return json.dumps(value if isinstance(value, int) else str(value), ensure_ascii=False)


def listed(choices: Iterable[object]) -> str:
    names = [quote(it) for it in choices]
    more = f" and {len(names) - _MOST_CHOICES} more" * (len(names) > _MOST_CHOICES)
    return ", ".join(names[:_MOST_CHOICES]) + more or "none"


def named(wanted: str, choices: Sequence[tuple[str, T]], what: str) -> T:
    """The one choice of this name. Case and the spaces around it count only if they tell two apart."""
    found = [it for name, it in choices if name == wanted] or [
        it for name, it in choices if name.strip().casefold() == wanted.strip().casefold()
    ]
    if len(found) != 1:
        problem = f"{len(found)} {what}s are called" if found else f"There is no {what}"
        raise Refusal(f"{problem} {quote(wanted)}. The {what}s are: {listed(name for name, _ in choices)}.")
    return found[0]


def index_of(number: int, count: int, what: str) -> int:
    if not 1 <= number <= count:
        there = f"The {what}s are numbered 1 to {count}." if count else "There are none."
        raise Refusal(f"There is no {what} {number}. {there}")
    return number - 1


def color_of(text: str) -> int:
    digits = _COLORS.get(text.lower(), text.removeprefix("#"))
    if len(digits) != 6 or digits.strip("0123456789abcdefABCDEF"):
        raise Refusal(f"{quote(text)} is not a color. Write #RRGGBB or one of {', '.join(_COLORS)}.")
    return int(digits, 16)


def given(**values: Any) -> dict[str, Any]:
    return {name: it for name, it in values.items() if it is not None}


def require_some(values: dict[str, Any]) -> dict[str, Any]:
    if not values:
        raise Refusal("Give at least one thing to change.")
    return values
