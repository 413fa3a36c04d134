"""Observe, decide, act, until a claim of success passes the gate or the run has to end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pilot.actions.aiming import View
from pilot.actions.base import Action, Effect
from pilot.actions.expect import Expect
from pilot.actions.look import Zoom
from pilot.actions.performer import Performed, Performer
from pilot.actions.registry import Registry
from pilot.agent.briefing import Briefing
from pilot.agent.conversation import Conversation, Part
from pilot.agent.memory import WorkingMemory
from pilot.agent.mind import Done, Infeasible
from pilot.agent.repetition import STUCK_AFTER, Repetition
from pilot.agent.replies import Decision, decision_in
from pilot.core.events import Decided, EventStream
from pilot.core.picture import Picture
from pilot.core.result import Status
from pilot.core.settings import Settings
from pilot.llm import LLM, Reply, ToolResult
from pilot.perception.observation import Observation
from pilot.verification.gate import Gate
from pilot.verification.verdict import Claim

MOST_REJECTIONS = 3
MOST_UNUSABLE_REPLIES = 3
REPETITION_HINT = "You have done this before on this same screen, and it led nowhere. Try another way."


@dataclass
class RunEnded(Exception):
    status: Status
    reason: str
    summary: str = ""


@dataclass
class Agent:
    llm: LLM
    performer: Performer
    registry: Registry
    gate: Gate
    briefing: Briefing
    memory: WorkingMemory
    events: EventStream
    settings: Settings

    def __post_init__(self) -> None:
        self._conversation = Conversation(self.briefing.opening, self.settings.llm)
        self._repetition = Repetition()
        self._outcomes: list[Part] = []
        self._zooms: list[Picture] = []
        self._unusable_replies = 0

    async def run(self, notes: Sequence[str] = ()) -> RunEnded:
        """`notes` go to the model with its first screen."""
        try:
            while self.events.step < self.settings.agent.max_steps:
                self.events.step += 1
                await self._step(notes)
                notes = [REPETITION_HINT] if self._repetition.streak else []
        except RunEnded as ending:
            return ending
        return RunEnded("out_of_budget", f"The limit of {self.settings.agent.max_steps} steps was reached.")

    async def _step(self, notes: Sequence[str]) -> None:
        observation = await self.performer.senses.look()
        reply, decision = await self._decide(observation, notes)
        self.performer.show(View(observation.snapshot, (observation, self.briefing.viewport(observation))))
        performed = await self._act(decision.actions)
        self._outcomes = outcomes_for(reply, decision, performed)
        self._zooms = [it.effect.evidence for it in performed if isinstance(it.action, Zoom) and it.effect.evidence]

        self._unusable_replies = self._unusable_replies + 1 if decision.problem else 0
        if self._unusable_replies == MOST_UNUSABLE_REPLIES:
            raise RunEnded(
                "error",
                f"The model gave {MOST_UNUSABLE_REPLIES} unusable replies in a row. The last: {decision.problem}",
            )
        self._repetition.note(observation.fingerprint, performed)
        if self._repetition.streak == STUCK_AFTER:
            raise RunEnded(
                "stuck", f"The model kept repeating itself with no progress, lastly with {performed[0].action}."
            )

    async def _decide(self, observation: Observation, notes: Sequence[str]) -> tuple[Reply, Decision]:
        await self.performer.senses.keep(observation)
        screen = await self.briefing.screen(observation, self.events.step, self._zooms)
        messages = self._conversation.extended(
            self._outcomes, [*notes, *screen], await self.briefing.advice(observation)
        )
        reply = await self.llm.complete(messages, system=self.briefing.system, tools=self.briefing.tools)
        self._conversation.add(reply)
        decision = decision_in(reply, self.registry, observation.snapshot)
        actions = [str(action) for action in decision.actions]
        self.events.emit(
            Decided(observation=observation.id, thought=decision.thought, actions=actions, problem=decision.problem)
        )
        return reply, decision

    async def _act(self, actions: Sequence[Action]) -> list[Performed]:
        performed = []
        for action in actions:
            performed.append(
                await (self._claim(action) if isinstance(action, Done) else self.performer.perform(action))
            )
            result = performed[-1].result
            if isinstance(action, Infeasible):
                raise RunEnded("infeasible", action.reason)
            if isinstance(action, Expect) and result.outcome == "failed":
                raise RunEnded("failed", f"{action} is not true. {result.detail}")
            if not result.ok:
                break
        return performed

    async def _claim(self, done: Done) -> Performed:
        """Returns only if the claim was rejected and may be made again."""
        last = await self.performer.senses.look()
        await self.performer.senses.keep(last)
        summary = done.filled(self.performer.values).summary
        verdict = await self.gate.judge(Claim(self.briefing.task, summary, self.memory.history(thoughts=False), last))
        if verdict.passed is not False:
            self.performer.report(done, Effect("confirmed" if verdict.passed else "no_effect"), after=last)
            raise RunEnded("succeeded" if verdict.passed else "unverified", verdict.reason, summary)
        rejected = self.performer.report(done, Effect("failed", f"Not accepted. {verdict.reason}"), after=last)
        if self.memory.rejections > MOST_REJECTIONS:
            raise RunEnded(
                "failed", f"The claim of success was rejected {self.memory.rejections} times. {verdict.reason}"
            )
        return rejected


def outcomes_for(reply: Reply, decision: Decision, performed: Sequence[Performed]) -> list[Part]:
    """An answer to each tool call, or one text if the actions were written out."""
    if decision.problem:
        complaint = f"Your reply could not be used, and nothing in it was run. {decision.problem}"
        return [*(ToolResult(call, "Not run.") for call in reply.tool_calls), complaint]
    texts = [f"{it.effect.outcome}. {it.effect.detail}".strip() for it in performed]
    texts += ["Not run, because an earlier action did not succeed."] * (len(decision.actions) - len(performed))
    if reply.tool_calls:
        return [ToolResult(call, text) for call, text in zip(reply.tool_calls, texts, strict=True)]
    return ["\n".join(f"{str(action)[:200]} -> {text}" for action, text in zip(decision.actions, texts, strict=True))]
