"""Split a long task into subtasks. The plan is the to-do list, so that it outlasts a condensing and a resume."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pilot.actions.performer import Performed, Performer
from pilot.agent.briefing import Briefing
from pilot.agent.memory import WorkingMemory, is_finished
from pilot.agent.mind import TodoWrite
from pilot.core.events import EventStream, Reflected
from pilot.core.prompts import prompt
from pilot.llm import LLM, UserMessage
from pilot.perception.observation import Observation

MOST_SUBTASKS, MOST_PLANS = 12, 3
_LONGEST = 290
_ITEM = re.compile(r"^\s*(?:\d+[.)]|[-*])\s+(\S.*)$", re.M)


@dataclass
class Manager:
    llm: LLM
    performer: Performer
    briefing: Briefing
    memory: WorkingMemory
    events: EventStream
    plans: int = 0

    @property
    def is_at_the_last(self) -> bool:
        return len(self._open) <= 1

    @property
    def note(self) -> list[str]:
        if self.is_at_the_last:
            return [f"What is left: {it} Then see that the whole task is done, and call done." for it in self._open]
        return [f"Do only this part now, and call done when it is finished: {self._open[0]}"]

    async def plan(self, observation: Observation, trouble: str = "") -> bool:
        """False if there is to be no further plan."""
        if self.plans == MOST_PLANS:
            return False
        self.plans += 1
        finished = [it for it in self.memory.todo if is_finished(it)]
        question = prompt(
            __package__, "plan", task=self.briefing.task, finished=finished, trouble=trouble,
            history=self.memory.history(thoughts=False), most=MOST_SUBTASKS,
        )  # fmt: skip
        screen = await self.briefing.screen(observation, self.events.step, [])
        reply = await self.llm.complete([UserMessage([*screen, question])])
        if not (subtasks := [it.strip()[:_LONGEST] for it in _ITEM.findall(reply.text)[:MOST_SUBTASKS]]):
            return False
        self.events.emit(Reflected(source="manager", text=" ".join(f"{n}. {it}" for n, it in enumerate(subtasks, 1))))
        await self.performer.perform(TodoWrite(items=[*finished, *subtasks][-50:]))
        return True

    async def finish_subtask(self, summary: str) -> Performed:
        """Only the whole task goes before the gate."""
        items = list(self.memory.todo)
        index = items.index(self._open[0])
        items[index] = f"[x] {items[index][: _LONGEST // 2]} {summary and f'Result: {summary}'}".strip()[:_LONGEST]
        return await self.performer.perform(TodoWrite(items=items))

    @property
    def _open(self) -> list[str]:
        return [it for it in self.memory.todo if not is_finished(it)]
