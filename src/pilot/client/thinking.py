"""A run's work, or part of it, done by the model."""

from __future__ import annotations

import io
from functools import partial

import PIL.Image

from pilot.actions.catalogue import Catalogue
from pilot.actions.performer import Guard, Performer
from pilot.actions.registry import Registry
from pilot.actions.values import Values
from pilot.agent.briefing import Assignment, Briefing
from pilot.agent.loop import Agent, RunEnded
from pilot.bridges.offers import offers
from pilot.client import recall
from pilot.client.run import Run
from pilot.core.config import overridden
from pilot.core.settings import Settings
from pilot.verification.check import CommandCheck
from pilot.verification.gate import Gate
from pilot.verification.verdict import Channel
from pilot.verification.visual import VisualCheck


async def think(run: Run, actions: Registry, playbooks: list[str], notes: list[str]) -> RunEnded:
    """`playbooks` describes those that the model may use as steps."""
    workshop = run.workshop
    performer = workshop.performer(run.seat, run.events, run.person, run.values, run.llm)
    fresh_desktop = run.seat.folder is None and not workshop.has_worked
    await workshop.open_applications(run.seat)
    if "accessibility" in run.seat.info.lacks:
        run.notice("There is no accessibility bus, so Pilot works from pixels and OCR alone.")
    catalogue = await Catalogue.of(run.seat.desktop)
    assignment = Assignment(
        run.filled_task,
        run.seat.info,
        sorted({it.name for it in catalogue.applications if it.listed})[:60],
        run.options.secrets,
        run.told_values,
        is_first_of_many=run.parent is not None and run.options.replay,
        playbooks=playbooks,
        blueprint=await recall.blueprint(run),
        advisers=[partial(offers, run.seat.desktop, run.settings.bridges), partial(recall.warnings, run)],
    )
    channels = [*filter(None, [check_of(run)])]
    visual = [visual_check(run, await _first_screen(run, performer))] if "visual" in run.options.verify else []
    agent = _agent(run, performer, actions, assignment, [*channels, *visual], run.settings)
    notes = [*notes, *await _pick_up(run, performer, actions)]
    if run.earlier.events and fresh_desktop:
        notes.append("This is a new sandbox. Saved files in shared folders remain, but unsaved work is gone.")
    return await agent.run(notes)


async def coach(run: Run, task: str, channel: Channel, guard: Guard) -> RunEnded:
    performer = run.workshop.performer(run.seat, run.events, run.person, run.values, run.llm)
    performer.guard = guard
    assignment = Assignment(task, run.seat.info, secrets=run.options.secrets, values=run.values.parameters)
    settings = overridden(run.settings, {"agent.max_steps": run.events.step + run.settings.playbooks.repair_steps})
    return await _agent(run, performer, run.workshop.agent_actions, assignment, [channel], settings).run()


def check_of(run: Run, values: Values | None = None) -> CommandCheck | None:
    command, timeout = run.options.check, run.settings.verification.check_timeout
    return CommandCheck(command, values or run.values, timeout, run.shell) if command else None


def visual_check(run: Run, first_screen: PIL.Image.Image) -> VisualCheck:
    return VisualCheck(run.llm, run.settings, first_screen, run.seat.desktop, run.began)


def _agent(
    run: Run,
    performer: Performer,
    actions: Registry,
    assignment: Assignment,
    channels: list[Channel],
    settings: Settings,
) -> Agent:
    briefing = Briefing(assignment, actions, run.memory, run.llm, settings)
    return Agent(run.llm, performer, actions, Gate(channels, run.events), briefing, run.memory, run.events, settings)


async def _first_screen(run: Run, performer: Performer) -> PIL.Image.Image:
    if stored := run.memory.first_screen:
        return PIL.Image.open(io.BytesIO(run.store.image(stored))).convert("RGB")
    return (await performer.senses.look()).image


async def _pick_up(run: Run, performer: Performer, actions: Registry) -> list[str]:
    """Deal with the action at which the run halted, and return what the model has to be told about it."""
    waiting = run.memory.waiting
    if waiting is None:
        return []
    action = actions.parse(waiting.action)
    # The screen that it was decided on is gone, so only the model can say whether it still applies.
    if action.needs_focus or action.aims():
        said = "" if run.earlier.answer is None else f" The user has now answered {run.earlier.answer!r}."
        return [f"The run halted before {waiting.action}, which needed approval and has not run.{said}"]
    await performer.perform(action)
    return []
