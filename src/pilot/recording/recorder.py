"""Record action events from any program, in Volo's format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pilot.core.config import load_variables
from pilot.core.errors import UsageError
from pilot.core.secrets import Secrets
from pilot.recording.action_events import REDACTED, ActionEvent, Exchange
from pilot.recording.volo import Session, document_of, write_session

# The usual shapes of API keys, access tokens and signed web tokens.
_KEY = re.compile(
    r"(?<![\w-])(?:(?:sk-|[sr]k_live_|gh[oprsu]_|github_pat_|xox[a-z]-|AIza)[\w-]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|Bearer [\w.~+/=-]{16,})",
    re.ASCII,
)


class ComputerUseRecorder:
    """`secrets` names environment variables, whose values are recorded as `{{NAME}}`."""

    def __init__(self, *, session_name: str = "computer-use", secrets: str | Sequence[str] = ()):
        names = [secrets] if isinstance(secrets, str) else secrets
        self._secrets = Secrets.named(names, load_variables() if names else {})
        self._session = Session(session_name)

    def record(
        self, event: ActionEvent, *, result: Mapping[str, Any] | None = None, screen_after: str | None = None
    ) -> None:
        """Add an action, with what it returned and the hash of the screen that it led to."""
        if not isinstance(screen_after, str | None):
            raise UsageError("screen_after must be text, such as screenshot_hash() returns.")
        try:
            answer = json.loads(json.dumps(dict(result or {}), allow_nan=False))
            exchange = Exchange(**asdict(event), result=answer, screen_after=screen_after)
        except (TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"Record an ActionEvent, with a result that is a JSON object: {error}") from error
        self._session.times[len(self._session.exchanges)] = datetime.now(UTC)
        self._session.exchanges.append(without_keys(self._secrets.scrub(exchange)))

    @property
    def recording(self) -> dict[str, Any]:
        """What `save` would write."""
        return document_of(self._session)

    def save(self, path: str | os.PathLike[str]) -> Path:
        write_session(self._session, Path(path))
        return Path(path)


def without_keys(exchange: Exchange) -> Exchange:
    return exchange.model_copy(update=redacted(dict(exchange)))


def redacted(value: Any) -> Any:
    """A copy of text or JSON without whatever is shaped like an API key."""
    if isinstance(value, dict):
        return {redacted(key): redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redacted(item) for item in value]
    return _KEY.sub(REDACTED, value) if isinstance(value, str) else value
