"""A table of calls, each with what the saved file must then hold."""

from dataclasses import dataclass
from typing import Any

from pilot.actions.base import call_text


def bridge(method, **params):
    return call_text("bridge", {"method": method, **params})


@dataclass
class Edit:
    """`reading` takes what an independent library makes of the saved file, and must give `expected`."""

    method: str
    params: dict
    reading: Any
    expected: Any


@dataclass
class Answer:
    """A call that changes nothing, and the texts that its answer must hold."""

    method: str
    params: dict
    texts: tuple
    outcome: str = "confirmed"


def says(method, *texts, **params):
    return Answer(method, params, texts)


def refuses(method, *texts, **params):
    return Answer(method, params, texts, "refused")


def caller(pilot):
    """A function that calls a method as `pilot act` does, requires an outcome, and returns the detail."""

    async def call(method, outcome="confirmed", **params):
        (result,) = await pilot.act(bridge(method, **params))
        assert result.outcome == outcome, result
        return result.detail

    return call
