"""Where two recordings part."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel, JsonValue

from pilot.recording.action_events import Exchange
from pilot.recording.volo import Session

# In an exported run these hold element numbers, times and wording, which vary between runs that did the same.
_INCIDENTAL = ("action", "detail")


class Difference(BaseModel):
    change: Literal["removed", "added", "changed"]
    fields: list[str] = []
    """For an action that both have: which of screen, result and screen_after differ."""
    first_number: int | None = None
    """Counted from 1."""
    second_number: int | None = None
    first: Exchange | None = None
    second: Exchange | None = None


def differences(first: Session, second: Session) -> Iterator[Difference]:
    old, new = first.exchanges, second.exchanges
    exported = bool(first.origin and second.origin)
    matcher = SequenceMatcher(None, [it.action for it in old], [it.action for it in new])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        olds, news = range(old_start, old_end), range(new_start, new_end)
        if tag != "equal" and [old[i].action for i in olds] != [new[j].action for j in news]:
            yield from (Difference(change="removed", first_number=i + 1, first=old[i]) for i in olds)
            yield from (Difference(change="added", second_number=j + 1, second=new[j]) for j in news)
            continue
        for i, j in zip(olds, news, strict=True):
            was, now = _compared(old[i], exported), _compared(new[j], exported)
            if fields := [name for name in was if was[name] != now[name]]:
                yield Difference(
                    change="changed",
                    fields=fields,
                    first_number=i + 1,
                    second_number=j + 1,
                    first=old[i],
                    second=new[j],
                )


def _compared(exchange: Exchange, exported: bool) -> dict[str, JsonValue]:
    result = exchange.result
    if exported and isinstance(result, dict):
        result = {name: value for name, value in result.items() if name not in _INCIDENTAL}
    return {"screen": exchange.screen, "result": result, "screen_after": exchange.screen_after}
