"""The actions that only an agent has: keeping notes, asking, and ending the run."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Effect
from pilot.core.target import Target
from pilot.perception.wording import quoted


def _as_line(item: Any) -> Any:
    """Models that know other agents' to-do tools write items as objects."""
    if isinstance(item, dict) and isinstance(text := item.get("content") or item.get("text"), str):
        return f"[{'x' if item.get('status') in ('completed', 'done') or item.get('done') else ' '}] {text}"
    return item


class MindAction(Action):
    """What it says is kept by `WorkingMemory`, which reads it from the run's events."""

    uses_screen = False

    def commits(self, target: Target | None) -> bool:
        return False

    async def perform(self, attempt: Attempt) -> Effect:
        return Effect("confirmed", "Noted.")


class TodoWrite(MindAction):
    """Replace your to-do list, for a task of many parts. Start a finished item with [x]."""

    verb = "todo_write"
    positional = ("items",)

    items: list[Annotated[str, Field(max_length=300), BeforeValidator(_as_line)]] = Field(max_length=50)


class Remember(MindAction):
    """Note a fact that you will need after it has left the screen."""

    verb = "remember"
    positional = ("fact",)

    fact: str = Field(min_length=1, max_length=1000)


class AskUser(MindAction):
    """Ask the user for something that only they can know or do. If nobody is there, the run halts."""

    verb = "ask_user"
    positional = ("question",)

    question: str = Field(min_length=1, max_length=2000)
    take_over: bool = False
    """Hand them the mouse and keyboard until they answer, for a login, a one-time code or a CAPTCHA."""

    async def perform(self, attempt: Attempt) -> Effect:
        answer = await attempt.person.answer(self.question, at_the_desktop=self.take_over)
        return Effect("confirmed", f"The user answered {quoted(answer, 4000)}.")


class Done(MindAction):
    """Claim that the whole task is finished. The summary says what was done, and answers any question in the task."""

    verb = "done"
    positional = ("summary",)

    summary: str = ""


class Infeasible(MindAction):
    """End the run because the task cannot be done, and say why."""

    verb = "infeasible"
    positional = ("reason",)

    reason: str = Field(min_length=1)


AGENT_ACTIONS: tuple[type[Action], ...] = (TodoWrite, Remember, AskUser, Done, Infeasible)
