"""The replay cache: a task that was verified once is replayed when it is asked for again, word for word."""

from __future__ import annotations

import asyncio
import logging

from pilot.agent.loop import RunEnded
from pilot.client import planning
from pilot.client.replaying import Replaying
from pilot.client.run import Run
from pilot.client.saving import lesson_for, name_for, needs_of, trace_of
from pilot.core.errors import PilotError, UsageError
from pilot.core.events import ActionStarted
from pilot.playbooks.actions_of_steps import check_calls, last_write
from pilot.playbooks.learning import Agreement, CannotLearnError, Trace, playbook_of, why_not_to_repeat
from pilot.playbooks.library import Book, Library
from pilot.playbooks.model import Playbook, texts_in
from pilot.playbooks.stops import Broken, Forbidden, Unsafe

_INSTEAD = "A recorded way of doing this task was tried just now, and stopped before it had saved anything: {}"


def remembered(task: str, library: Library, run: Run) -> list[Book]:
    """Those that this Pilot has the actions, the secrets and the folders for, newest first."""
    shared = {it.removesuffix(":ro") for it in run.options.desktop.share}
    books = []
    for name in library.learned_for(run.workshop.secrets.scrub(task)):
        try:
            playbook = (book := library.open(name)).playbook
            check_calls(book, library, run.workshop.actions)
        except UsageError:
            continue
        written = "\n".join(texts_in(playbook.steps))
        is_gone = any(
            it not in shared and it in written for it in (it.removesuffix(":ro") for it in playbook.needs.share)
        )
        is_forbidden = run.settings.execution.approve == "none" and "shell(" in written
        is_forbidden |= run.settings.safety.read_only and last_write(playbook, run.workshop.actions) is not None
        if not (is_gone or is_forbidden) and set(playbook.secrets) <= set(run.options.secrets):
            books.append(book)
    return books


async def replay_or_think(run: Run, library: Library, book: Book | None) -> RunEnded:
    notes = []
    if book:
        await run.workshop.open_applications(run.seat)
        replaying = Replaying(run, library, book)
        replaying.replay.heals_first_step = False
        ending = await replaying.whole()
        if ending.status == "failed" or (
            ending.status == "halted" and not isinstance(replaying.stop, Unsafe | Forbidden)
        ):
            library.mark_learned(book.playbook.name, run.workshop.secrets.scrub(run.task), replays=False)
        wrote = any(isinstance(it, ActionStarted) and it.commit for it in run.store.events(run.id, observations=False))
        if wrote or not isinstance(replaying.stop, Broken) or not run.workshop.has_model:
            return ending
        run.notice(f"The replay does not fit, so the model takes over. {ending.reason}")
        run.playbook, notes = None, [_INSTEAD.format(ending.reason)] if run.totals.replayed_steps else []
    ending = await planning.think(run, library, notes)
    if ending.status == "succeeded" and run.options.learns and not notes and not run.totals.repairs:
        run.earned = ending
        await learn(run, library, Agreement())
    return ending


async def learn(run: Run, library: Library, agreement: Agreement, *, keeps: bool = True) -> Book | None:
    """The run is done and verified, so nothing that goes wrong here may change its result."""
    try:
        playbook = await asyncio.to_thread(_playbook_of, run, trace_of(run), agreement)
        if not keeps:
            return Book(playbook)
        book = library.store(playbook, f"Made from run {run.id}.", run.id)
        library.mark_learned(playbook.name, playbook.task, replays=True)
    except Exception as error:
        logging.getLogger("pilot").debug("No playbook was made: %s", error, exc_info=not isinstance(error, PilotError))
        if run.parent:
            run.notice(f"This row cannot be replayed, so the next goes to the model too. {error}")
        return None
    run.playbook = playbook.name
    return book


def _playbook_of(run: Run, trace: Trace, agreement: Agreement) -> Playbook:
    scrub = run.workshop.secrets.scrub
    options, lesson = scrub(run.options), lesson_for(scrub(run.task), scrub(run.told_values), set())
    playbook = playbook_of(trace, lesson, options.check, options.secrets, options.values.keys())
    if objection := why_not_to_repeat(trace, lesson, playbook, agreement):
        raise CannotLearnError(objection)
    playbook.name, playbook.needs = name_for(playbook.task, playbook.frozen_values()), needs_of(options)
    playbook.ignores = options.rows.ignore if options.rows else []
    return playbook
