"""Answer action events from a recording: each recorded outcome once, and anything else with a flag."""

from __future__ import annotations

import json
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import astuple, fields

from pydantic import JsonValue

from pilot.core.errors import suggestion
from pilot.perception.wording import quoted
from pilot.recording.action_events import ActionEvent, BadEventError, Exchange

FLAGGED, ERROR = "__flagged__", "__error__"
MAX_LINE_BYTES = 2**20
_FIELDS = [field.name for field in fields(ActionEvent)]


class Player:
    def __init__(self, exchanges: Iterable[Exchange]):
        self._waiting: defaultdict[tuple[str | None, ...], deque[Exchange]] = defaultdict(deque)
        for exchange in exchanges:
            self._waiting[*exchange.action, exchange.screen].append(exchange)
        self._actions = {key[:3] for key in self._waiting}

    def answer(self, event: ActionEvent) -> dict[str, JsonValue]:
        key = astuple(event)
        if waiting := self._waiting.get(key):
            return waiting.popleft().response
        if key in self._waiting:
            why = "has been answered as often as it was recorded on this screen"
        else:
            why = "was recorded, but not on this screen" if key[:3] in self._actions else "was never recorded"
        # The value is left out, since it may be the very secret that the recording does not hold.
        aimed = f" on {quoted(event.target)}" if event.target else ""
        return {FLAGGED: f"This {event.kind}{aimed} {why}."}

    def answer_line(self, line: bytes) -> dict[str, JsonValue]:
        try:
            return self.answer(_event_in(line))
        except BadEventError as error:
            return {ERROR: str(error)}


def _event_in(line: bytes) -> ActionEvent:
    if len(line) > MAX_LINE_BYTES:
        raise BadEventError("The line is longer than 1 MB.")
    try:
        given = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadEventError(f"The line is not valid JSON: {error}") from None
    if not isinstance(given, dict) or "kind" not in given:
        raise BadEventError('An event is an object such as {"kind": "click", "target": "#pay", "screen": "..."}.')
    for name in given.keys() - _FIELDS:
        raise BadEventError(f"An event has no field {name[:40]!r}.{suggestion(name[:40], _FIELDS)}")
    return ActionEvent(**given)
