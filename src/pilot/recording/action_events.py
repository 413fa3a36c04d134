"""An action on a screen, and what came of it, with each screen reduced to a hash."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from pydantic import BaseModel, JsonValue

from pilot.core.errors import UsageError, suggestion

KINDS = ("click", "type", "key", "scroll", "navigate", "screenshot", "wait")
REDACTED = "[REDACTED]"


def screenshot_hash(screenshot: bytes | str) -> str:
    """Of the bytes as they are, so the same picture encoded in another way has another hash."""
    return hashlib.sha256(screenshot.encode() if isinstance(screenshot, str) else screenshot).hexdigest()[:32]


class BadEventError(UsageError, ValueError):
    """An action event cannot be made of what was given."""


@dataclass(frozen=True)
class ActionEvent:
    kind: str
    target: str = ""
    """What it was aimed at: a selector, an element's role and name, or "x,y"."""
    value: str = ""
    screen: str | None = None
    """The hash of the screen before it."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            kind = str(self.kind)[:40]
            raise BadEventError(f"There is no kind {kind!r}. Use {', '.join(KINDS)}.{suggestion(kind, KINDS)}")
        for name, text in (("target", self.target), ("value", self.value)):
            if not isinstance(text, str):
                raise BadEventError(f"An event's {name} must be text, not {type(text).__name__}.")
        if not isinstance(self.screen, str | None):
            raise BadEventError("An event's screen must be text, such as screenshot_hash() returns.")


class Exchange(BaseModel):
    """A request and its response. `kind` is outside `KINDS` for those of Pilot's actions that Volo has no word for."""

    kind: str
    target: str = ""
    value: str = ""
    screen: str | None = None
    result: JsonValue = {}
    screen_after: str | None = None

    @property
    def action(self) -> tuple[str, str, str]:
        return self.kind, self.target, self.value

    @property
    def response(self) -> dict[str, JsonValue]:
        return {"result": self.result, "screen_after": self.screen_after}
