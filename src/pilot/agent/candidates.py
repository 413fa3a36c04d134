"""Ask for several proposals for one step, and have a judge choose only where they differ."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pilot.actions.replies import Decision
from pilot.agent.briefing import Briefing
from pilot.agent.memory import WorkingMemory
from pilot.core.events import EventStream, Reflected
from pilot.core.prompts import prompt
from pilot.core.settings import AgentSettings
from pilot.llm import LLM, Image, Message, Reply, UserMessage
from pilot.perception.wording import quoted

_OPENING_STEPS = 2
# For a model that takes no temperature.
_ANGLES = (
    "",
    "Before you act, think of what could go wrong with the obvious step.",
    "Consider whether a menu or the keyboard is the surer way here.",
    "First check that the last step really did what was meant.",
    "Look for the shortest way from here to the end of the task.",
    "Read the task again, and see which part is still open.",
    "Consider whether what you need is out of view or in another window.",
    "Prefer the step that is easiest to undo.",
)


@dataclass(frozen=True)
class Proposal:
    question: UserMessage
    """As it was asked, which is how it has to stay in the history."""
    reply: Reply
    decision: Decision


@dataclass
class Proposer:
    llm: LLM
    briefing: Briefing
    memory: WorkingMemory
    events: EventStream
    settings: AgentSettings

    async def propose(
        self, messages: Sequence[Message], read: Callable[[Reply], Decision], *, in_trouble: bool
    ) -> Proposal:
        *history, question = messages
        assert isinstance(question, UserMessage)

        async def ask(angle: str = "", temperature: float | None = None) -> Proposal:
            asked = UserMessage([*question.parts, angle]) if angle else question
            reply = await self.llm.complete(
                [*history, asked], system=self.briefing.system, tools=self.briefing.tools, temperature=temperature
            )
            return Proposal(asked, reply, read(reply))

        settings, step = self.settings, self.events.step
        is_delicate = in_trouble or step <= _OPENING_STEPS or self.memory.used_vision_at == step - 1
        if not (settings.enable_step_candidates and (is_delicate or settings.step_candidate_mode == "always")):
            return await ask()
        angles = (
            [""] * settings.step_candidate_n if self.llm.takes_temperature() else _ANGLES[: settings.step_candidate_n]
        )
        asking = [asyncio.ensure_future(ask(it, settings.step_candidate_temp)) for it in angles]
        try:
            proposals = await asyncio.gather(*asking)
        finally:
            for task in asking:
                task.cancel()
        return await self._best(proposals, question)

    async def _best(self, proposals: Sequence[Proposal], question: UserMessage) -> Proposal:
        alike: dict[tuple[str, ...], list[Proposal]] = {}
        for proposal in (it for it in proposals if not it.decision.problem):
            # Two claims of success differ only in their words.
            deeds = tuple(it.verb if it.verb in ("done", "infeasible") else str(it) for it in proposal.decision.actions)
            alike.setdefault(deeds, []).append(proposal)
        distinct = [it[0] for it in sorted(alike.values(), key=len, reverse=True)]
        if len(distinct) < 2:
            return (distinct or proposals)[0]
        lines = [
            f"{'; '.join(map(str, it.decision.actions))[:1000]} because {quoted(it.decision.thought, 400)}"
            for it in distinct
        ]
        # The question's own tool results would answer calls that this conversation does not hold.
        screen = [it for it in question.parts if isinstance(it, str | Image)]
        asked = prompt(__package__, "choose", task=self.briefing.task, history=self.memory.history(), candidates=lines)
        answer = (await self.llm.complete([UserMessage([*screen, asked])])).text
        named = [int(it) for it in re.findall(r"CHOICE\W*(\d)", answer, re.I) if 0 < int(it) <= len(distinct)]
        number = named[-1] if named else 1
        text = f"Proposal {number} of {len(distinct)} different ones was chosen. {' '.join(answer.split())[:400]}"
        self.events.emit(Reflected(source="candidates", text=text))
        return distinct[number - 1]
