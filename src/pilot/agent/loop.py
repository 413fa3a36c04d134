"""Observe, decide, act, until a claim of success passes the gate or the run has to end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pilot.actions.aiming import View
from pilot.actions.base import Action, Effect
from pilot.actions.controls import UNREAD_MESSAGE
from pilot.actions.expect import Expect
from pilot.actions.look import Zoom
from pilot.actions.performer import Performed, Performer
from pilot.actions.registry import Registry
from pilot.actions.replies import Part, decision_in, outcomes_for
from pilot.agent.briefing import Briefing
from pilot.agent.candidates import Proposal, Proposer
from pilot.agent.commentary import Commentary
from pilot.agent.conversation import Conversation
from pilot.agent.ending import RunEnded
from pilot.agent.interruptions import Interruptions
from pilot.agent.manager import Manager
from pilot.agent.memory import WorkingMemory
from pilot.agent.mind import Done, Infeasible
from pilot.agent.recovery import Recovery
from pilot.core.events import Decided, EventStream
from pilot.core.picture import Picture
from pilot.core.settings import Settings
from pilot.llm import LLM
from pilot.perception.observation import Observation
from pilot.verification.gate import Gate
from pilot.verification.verdict import Claim

__all__ = ["Agent", "RunEnded"]

MOST_REJECTIONS = 3
MOST_UNUSABLE_REPLIES = 3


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
    interruptions: Interruptions | None = None
    manager: Manager | None = None

    def __post_init__(self) -> None:
        aides = self.llm, self.briefing, self.memory, self.events, self.settings.agent
        self._proposer, self._commentary, self._recovery = Proposer(*aides), Commentary(*aides), Recovery()
        self._conversation = Conversation(self.briefing.opening, self.settings.llm)
        self._outcomes: list[Part] = []
        self._zooms: list[Picture] = []
        self._unusable_replies = 0
        self.performer.heeds_messages = True

    async def run(self, notes: Sequence[str] = ()) -> RunEnded:
        """`notes` go to the model with its first screen."""
        try:
            if self.manager and not self.memory.todo:
                await self.manager.plan(await self.performer.senses.look())
            while self.events.step < self.settings.agent.max_steps:
                self.events.step += 1
                notes = await self._step_or_replan(notes)
        except RunEnded as ending:
            return ending
        return RunEnded("out_of_budget", f"The limit of {self.settings.agent.max_steps} steps was reached.")

    async def _step_or_replan(self, notes: Sequence[str]) -> list[str]:
        try:
            return await self._step(notes)
        except RunEnded as ending:
            now = self.performer.senses.now
            if not (ending.status == "stuck" and self.manager and await self.manager.plan(now, ending.reason)):
                raise
        self._recovery = Recovery()
        self._conversation.restart()
        return []

    async def _step(self, notes: Sequence[str]) -> list[str]:
        """Returns the notes for the next."""
        observation, news = await self._observe()
        proposal = await self._decide(observation, [*notes, *news])
        self.performer.show(View(observation.snapshot, (observation, self.briefing.viewport(observation))))
        performed = await self._act(proposal.decision.actions, observation)
        self._outcomes = outcomes_for(proposal.reply, proposal.decision, performed)
        self._zooms = [it.effect.evidence for it in performed if isinstance(it.action, Zoom) and it.effect.evidence]
        return await self._review(observation, proposal.decision.problem, performed)

    async def _observe(self) -> tuple[Observation, list[str]]:
        controls, senses = self.performer.controls, self.performer.senses
        news = ["A person has had the desktop, and has handed it back."] * await controls.waited(self.events)
        observation = await senses.look()
        if self.interruptions and not news and (news := await self.interruptions.clear(observation)):
            observation = await senses.rest()
        news += [f"The user says: {self.performer.values.secrets.scrub(it)}" for it in controls.messages(self.events)]
        await senses.keep(observation)
        return observation, [*news, *(self.manager.note if self.manager else ())]

    async def _decide(self, observation: Observation, notes: Sequence[str]) -> Proposal:
        screen = await self.briefing.screen(observation, self.events.step, self._zooms)
        advice = await self.briefing.advice(observation)
        proposal = await self._proposer.propose(
            self._conversation.extended(self._outcomes, [*notes, *screen], advice),
            lambda reply: decision_in(reply, self.registry, observation.snapshot),
            in_trouble=self._recovery.hint is not None,
        )
        self._conversation.add(proposal.question, proposal.reply)
        decision = proposal.decision
        actions = [str(action) for action in decision.actions]
        self.events.emit(
            Decided(observation=observation.id, thought=decision.thought, actions=actions, problem=decision.problem)
        )
        return proposal

    async def _act(self, actions: Sequence[Action], seen: Observation) -> list[Performed]:
        performed = []
        for action in actions:
            performed.append(
                await (self._claim(action) if isinstance(action, Done) else self.performer.perform(action))
            )
            result = performed[-1].result
            if action.sends_input and result.outcome != "refused":
                seen = self.performer.senses.now
            if isinstance(action, Infeasible) and result.ok:
                raise RunEnded("infeasible", action.reason)
            if isinstance(action, Expect) and result.outcome == "failed":
                raise RunEnded("failed", f"{action} is not true. {result.detail}")
            if not result.ok or isinstance(action, Done):
                break
        if self.interruptions:
            self.interruptions.known = seen.snapshot
        return performed

    async def _review(self, before: Observation, problem: str, performed: Sequence[Performed]) -> list[str]:
        self._unusable_replies = self._unusable_replies + 1 if problem else 0
        if self._unusable_replies == MOST_UNUSABLE_REPLIES:
            raise RunEnded(
                "error", f"The model gave {MOST_UNUSABLE_REPLIES} unusable replies in a row. The last: {problem}"
            )
        after = self.performer.senses.now
        notes = await self._commentary.on_step(before, after, performed)
        if self._recovery.note(before.fingerprint, performed):
            notes += await self._commentary.on_trouble(self._recovery.dead_end, after)
        return [*notes, *filter(None, [self._recovery.hint])]

    async def _claim(self, done: Done) -> Performed:
        """Returns only if the claim was rejected and may be made again."""
        controls, overtaken = self.performer.controls, Effect("refused", UNREAD_MESSAGE)
        if controls.has_messages:
            return self.performer.report(done, overtaken)
        if self.manager and not self.manager.is_at_the_last:
            self._conversation.restart()
            return await self.manager.finish_subtask(done.summary)
        last = await self.performer.senses.look()
        await self.performer.senses.keep(last)
        summary = done.filled(self.performer.values).summary
        task = "\nThe user then said: ".join([self.briefing.task, *self.memory.instructions])
        verdict = await self.gate.judge(Claim(task, summary, self.memory.history(thoughts=False), last))
        if controls.has_messages:
            return self.performer.report(done, overtaken)
        if verdict.passed is not False:
            self.performer.report(done, Effect("confirmed" if verdict.passed else "no_effect"), after=last)
            raise RunEnded(verdict.status, verdict.reason, summary)
        rejected = self.performer.report(done, Effect("failed", f"Not accepted. {verdict.reason}"), after=last)
        if self.memory.rejections > MOST_REJECTIONS:
            raise RunEnded(
                "failed", f"The claim of success was rejected {self.memory.rejections} times. {verdict.reason}"
            )
        return rejected
