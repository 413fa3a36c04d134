"""One run from its first event to its report, with an honest status however it ends."""

from __future__ import annotations

import asyncio
import io
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

import PIL.Image

from pilot.actions.catalogue import Catalogue
from pilot.actions.performer import Performer
from pilot.actions.person import Person
from pilot.actions.values import Values
from pilot.agent.briefing import Assignment, Briefing
from pilot.agent.loop import Agent, RunEnded
from pilot.agent.memory import WorkingMemory
from pilot.client.options import RunOptions
from pilot.client.seat import Seat
from pilot.client.workshop import Workshop
from pilot.core.errors import BudgetError, NeedsPersonError, PilotError, RateLimitedError
from pilot.core.events import Event, EventStream, Noticed, RunFinished, RunStarted, Subscriber
from pilot.core.result import RunResult
from pilot.core.settings import Settings
from pilot.llm import LLM
from pilot.storage.runs import RunStore
from pilot.storage.totals import Totals
from pilot.verification.check import CommandCheck
from pilot.verification.gate import Gate
from pilot.verification.verdict import Channel
from pilot.verification.visual import VisualCheck

log = logging.getLogger("pilot")


@dataclass(frozen=True)
class Earlier:
    """The part of a run that came before it was resumed."""

    events: Sequence[Event] = ()
    seconds: float = 0.0
    answer: str | None = None


@dataclass
class Run:
    id: str
    task: str
    options: RunOptions
    settings: Settings
    workshop: Workshop
    seat: Seat
    store: RunStore
    earlier: Earlier

    def __post_init__(self) -> None:
        self._totals, self._memory = Totals(), WorkingMemory()
        for event in self.earlier.events:
            self._totals(event)
            self._memory(event)
        subscribers: list[Subscriber] = [self.store.record, self._totals, self._memory, *self.workshop.subscribers]
        self._events = EventStream(self.id, subscribers, self.workshop.secrets)
        self._events.step = self._totals.steps
        self._began = self.earlier.events[0].at if self.earlier.events else time.time()

    async def execute(self) -> RunResult:
        """If it is cancelled, the run is stored as stopped before the cancellation goes on."""
        started = time.monotonic() - self.earlier.seconds
        self._events.emit(
            RunStarted(
                task=self.task,
                desktop=self.seat.label,
                model=self.workshop.llm.model_name(),
                options=self.options.model_dump(mode="json"),
                resumed=bool(self.earlier.events),
                recorded=self.workshop.llm.recorded,
            )
        )
        try:
            ending = await self._work_within_limits()
        except asyncio.CancelledError:
            await self._finish(RunEnded("stopped", f"It was stopped. {self._how_to_resume()}"), started)
            raise
        return await self._finish(ending, started)

    async def _work_within_limits(self) -> RunEnded:
        limit = self.settings.agent.timeout
        clock = asyncio.timeout(limit and limit - self.earlier.seconds)
        try:
            async with clock:
                return await self._work()
        except BudgetError as error:
            return RunEnded("out_of_budget", str(error))
        except NeedsPersonError as error:
            return RunEnded("halted", f"Nobody is there to answer: {error} {self._how_to_resume(' --answer TEXT')}")
        except RateLimitedError as error:
            return RunEnded("halted", f"{error} {self._how_to_resume()}")
        except PilotError as error:
            return RunEnded("error", str(error))
        except Exception as error:
            if clock.expired():
                return RunEnded("out_of_budget", f"The time limit of {limit:g} s was reached.")
            log.debug("The run ended with an unexpected error.", exc_info=True)
            return RunEnded("error", f"Unexpected {type(error).__name__}: {error}")

    async def _work(self) -> RunEnded:
        workshop, totals = self.workshop, self._totals
        llm = workshop.llm.metered(
            self._events,
            max_cost=self.settings.agent.max_cost,
            spent=totals.cost_usd or 0,
            calls_made=totals.model_calls,
        )
        values = Values(workshop.secrets, totals.outputs)
        person = Person(self.settings.execution.approve, workshop.ask)
        performer = workshop.performer(self.seat, self._events, person, values, llm)
        fresh_desktop = self.seat.folder is None and not workshop.has_worked
        await workshop.open_applications(self.seat)
        if "accessibility" in self.seat.info.lacks:
            self._events.emit(Noticed(text="There is no accessibility bus, so Pilot works from pixels and OCR alone."))
        catalogue = await Catalogue.of(self.seat.desktop)
        assignment = Assignment(
            workshop.secrets.scrub(values.fill(self.task)),
            self.seat.info,
            sorted({it.name for it in catalogue.applications if it.listed})[:60],
            self.options.secrets,
        )
        gate = Gate(await self._channels(llm, performer), self._events)
        briefing = Briefing(assignment, workshop.agent_actions, self._memory, llm, self.settings)
        agent = Agent(llm, performer, workshop.agent_actions, gate, briefing, self._memory, self._events, self.settings)
        notes = await self._pick_up(performer, person)
        if self.earlier.events and fresh_desktop:
            notes.append("This is a new sandbox. Saved files in shared folders remain, but unsaved work is gone.")
        return await agent.run(notes)

    async def _channels(self, llm: LLM, performer: Performer) -> list[Channel]:
        channels: list[Channel] = []
        if self.options.check:
            timeout = self.settings.verification.check_timeout
            channels.append(CommandCheck(self.options.check, performer.values, timeout, self.options.folder))
        if "visual" in self.options.verify:
            if stored := self._memory.first_screen:
                first = PIL.Image.open(io.BytesIO(self.store.image(stored))).convert("RGB")
            else:
                first = (await performer.senses.look()).image
            channels.append(VisualCheck(llm, self.settings, first, self.seat.desktop, self._began))
        return channels

    async def _pick_up(self, performer: Performer, person: Person) -> list[str]:
        """Deal with the action at which the run halted, and return what the model has to be told about it."""
        waiting = self._memory.waiting
        if waiting is None:
            return []
        if self.earlier.answer is not None:
            person.answered_already(waiting.question, self.earlier.answer)
        action = self.workshop.agent_actions.parse(waiting.action)
        # The screen that it was decided on is gone, so only the model can say whether it still applies.
        if action.needs_focus or action.aims():
            said = "" if self.earlier.answer is None else f" The user has now answered {self.earlier.answer!r}."
            return [f"The run halted before {waiting.action}, which needed approval and has not run.{said}"]
        await performer.perform(action)
        return []

    async def _finish(self, ending: RunEnded, started: float) -> RunResult:
        # Imported here, so that `pilot observe` and `pilot act` do not wait for a template engine.
        from pilot.recording.report import write_report

        result = RunResult(
            run_id=self.id,
            task=self.task,
            status=ending.status,
            reason=ending.reason,
            summary=ending.summary,
            seconds=round(time.monotonic() - started, 3),
            report=str(self.store.report_path(self.id)),
            **vars(self._totals),
        )
        self._events.emit(RunFinished(result=result))
        await asyncio.to_thread(write_report, self.store, self.id)
        return self.workshop.secrets.scrub(result)

    def _how_to_resume(self, flags: str = "") -> str:
        return f"Go on with: pilot resume {self.id}{flags}"
