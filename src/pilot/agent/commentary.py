"""Second opinions on a step, each of which costs a model call and is off by default: narrator, judge and reflection."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pilot.actions.performer import Performed
from pilot.agent.briefing import Briefing
from pilot.agent.memory import WorkingMemory
from pilot.core.events import EventStream, Reflected
from pilot.core.prompts import prompt
from pilot.core.settings import AgentSettings
from pilot.llm import LLM, UserMessage
from pilot.perception.observation import Observation
from pilot.perception.wording import quoted

_POOR = 2
_LONGEST = 500
_RATING = re.compile(r"RATING\W*([1-5])\b(?:\s*/\s*5)?\W*", re.I)


@dataclass
class Commentary:
    llm: LLM
    briefing: Briefing
    memory: WorkingMemory
    events: EventStream
    settings: AgentSettings

    async def on_step(self, before: Observation, after: Observation, performed: Sequence[Performed]) -> list[str]:
        """Returns what the agent is to be told."""
        wanted = [
            it for it, is_on in (("narrator", self.settings.narrator), ("judge", self.settings.live_judge)) if is_on
        ]
        if not (wanted and any(it.action.sends_input for it in performed)):
            return []
        pictures = await self.briefing.pictures(before, after)
        actions = [f"{it.action} -> {it.effect.outcome}. {it.effect.detail}"[:_LONGEST] for it in performed]
        questions = (
            prompt(__package__, it, task=self.briefing.task, actions=actions, pictures=len(pictures)) for it in wanted
        )
        replies = await asyncio.gather(
            *(self.llm.complete([UserMessage([*pictures, it])], role="vision") for it in questions)
        )
        notes = []
        for name, text in zip(wanted, (_one_line(it.text) for it in replies), strict=True):
            if name == "narrator":
                self.events.emit(Reflected(source="narrator", text=text))
                notes.append(f"An onlooker describes the last step: {quoted(text, _LONGEST)}")
            elif rating := _RATING.search(text):
                remark = _RATING.sub("", text).strip()
                self.events.emit(Reflected(source="judge", text=remark, rating=int(rating[1])))
                notes += [f"An onlooker thinks the last step a mistake: {quoted(remark, _LONGEST)}"] * (
                    int(rating[1]) <= _POOR
                )
        return notes

    async def on_trouble(self, dead_end: str, now: Observation) -> list[str]:
        """The dead end goes on record, so that it outlasts the conversation."""
        if self.settings.reflection:
            question = prompt(__package__, "reflection", task=self.briefing.task, history=self.memory.history())
            reply = await self.llm.complete(
                [UserMessage([*await self.briefing.pictures(now), question])], role="vision"
            )
            dead_end += f" A second look says: {quoted(_one_line(reply.text), _LONGEST)}"
        self.events.emit(Reflected(source="reflection", text=dead_end))
        return [dead_end]


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST]
