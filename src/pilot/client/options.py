"""What a run was asked to do. It is stored with the run, so that `pilot resume` can go on with the same flags."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from pilot.core.errors import UsageError, suggestion
from pilot.verification.check import syntax_problem

MAX_TASK_LENGTH = 50_000
CHANNELS = ("visual",)


class DesktopOptions(BaseModel):
    desktop: str = "auto"
    open: list[str] = []
    share: list[str] = []
    profile: str | None = None
    size: str | None = None
    offline: bool = False
    env: dict[str, str] = {}
    isolation: bool = True


class RunOptions(BaseModel):
    version: Literal[1] = 1
    desktop: DesktopOptions = Field(default_factory=DesktopOptions)
    check: str | None = None
    verify: list[str] = []
    folder: str = Field(default_factory=lambda: str(Path.cwd()))
    """Where it was started, which is where its check runs."""
    secrets: list[str] = []
    """Their names only."""
    settings: dict[str, JsonValue] = {}
    """Those that differ from the defaults, by dotted name."""
    record_llm: str | None = None
    replay_llm: str | None = None


def checked_task(task: str) -> str:
    if not task.strip():
        raise UsageError('The task is empty. Say what to do, as in: pilot run "Write a note"')
    if len(task) > MAX_TASK_LENGTH:
        raise UsageError(f"The task is too long: the limit is {MAX_TASK_LENGTH} characters. Share a file instead.")
    try:
        task.encode()
    except UnicodeEncodeError:
        raise UsageError("The task is not valid UTF-8 text. Check the terminal's encoding.") from None
    return task.strip()


def channels_for(verify: str | None, check: str | None) -> list[str]:
    if check is not None and not check.strip():
        raise UsageError("The check is empty, and would pass whatever happened. Give a command, or leave it out.")
    if check is not None and (problem := syntax_problem(check)):
        raise UsageError(f"The check is not a valid shell command: {problem}")
    if verify is None:
        return [] if check else ["visual"]
    names = list(dict.fromkeys(name.strip().lower() for name in verify.split(",")))
    if names == ["none"]:
        return []
    for name in names:
        if name not in CHANNELS:
            raise UsageError(
                f"Cannot verify by {name!r}: choose {', '.join(CHANNELS)} or none.{suggestion(name, CHANNELS)}"
            )
    return names
