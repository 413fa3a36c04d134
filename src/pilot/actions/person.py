"""The person behind a run, who may or may not be there."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pilot.actions.base import ForbiddenError
from pilot.core.errors import NeedsPersonError
from pilot.core.settings import Approval

Answer = str | bool | None
Ask = Callable[[str], Answer | Awaitable[Answer]]
HandOver = Callable[[], AbstractContextManager[object]]
"""Gives the person the mouse and keyboard for as long as it lasts."""


class Person:
    def __init__(self, approve: Approval, ask: Ask | None = None, hand_over: HandOver = nullcontext):
        self._hand_over = hand_over
        self._approve = approve
        self._ask = ask
        self._given: dict[str, str] = {}

    def answered_already(self, question: str, answer: str) -> None:
        """An answer that came with `pilot resume`. It is used once."""
        self._given[question] = answer

    async def answer(self, question: str, *, at_the_desktop: bool = False) -> str:
        if question in self._given:
            return self._given.pop(question)
        with self._hand_over() if at_the_desktop and self._ask else nullcontext():
            answer = await call_user_code(self._ask, question) if self._ask else None
        if answer is None:
            raise NeedsPersonError(question)
        return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)

    async def approve(self, action: str, risk: str) -> bool:
        """Returns only if the action may run, and says whether someone was asked."""
        if self._approve == "all":
            return False
        if self._approve == "none":
            raise ForbiddenError(f"It {risk}, which is not allowed here (approve is none).")
        if (await self.answer(f"Allow {action}? It {risk}. (yes/no)")).strip().lower() not in ("y", "yes"):
            raise ForbiddenError("The user did not allow it.")
        return True


async def call_user_code(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A plain function runs in a thread, so that it cannot hold up a stop or a time limit."""
    try:
        if inspect.iscoroutinefunction(function):
            return await function(*args, **kwargs)
        result = await asyncio.to_thread(function, *args, **kwargs)
        return await result if inspect.isawaitable(result) else result
    except SystemExit as exit:
        # It would end the event loop, and leave the caller waiting for ever.
        raise RuntimeError(f"it called sys.exit({exit.code!r})") from exit
