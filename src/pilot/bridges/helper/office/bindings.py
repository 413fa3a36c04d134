"""UNO's values, by name."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from pilot.bridges.helper.methods import Refusal

Uno = Any
"""An object in LibreOffice. Each use of it is a round trip."""


@cache
def uno() -> Any:
    try:
        return importlib.import_module("uno")
    except ImportError:
        raise Refusal(
            "No Python on this desktop can import uno. Install python3-uno, or set bridges.python to one that can."
        ) from None


def struct(name: str, **fields: Any) -> Any:
    value = uno().createUnoStruct(f"com.sun.star.{name}")
    for field, it in fields.items():
        setattr(value, field, it)
    return value


def enum(name: str, member: str) -> Any:
    return uno().Enum(f"com.sun.star.{name}", member)


def typed(name: str, value: Any) -> Any:
    """For where Python's own type is not enough to tell UNO's."""
    return uno().Any(name, value)


def options(**values: Any) -> tuple[Any, ...]:
    return tuple(struct("beans.PropertyValue", Name=name, Value=it) for name, it in values.items())


def members(container: Uno) -> list[Uno]:
    return [container.getByIndex(index) for index in range(container.getCount())]


def parts(whole: Uno) -> Iterator[Uno]:
    enumeration = whole.createEnumeration()
    while enumeration.hasMoreElements():
        yield enumeration.nextElement()


def hundredths(centimetres: float) -> int:
    """Of a millimetre, which is the office's unit."""
    return round(centimetres * 1000)


def in_centimetres(length: int) -> float:
    return round(length / 1000, 2)
