"""A person's demonstration, stored as an ordinary run from which a playbook can be made."""

from __future__ import annotations

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pilot.actions.values import Values
from pilot.agent.loop import RunEnded
from pilot.client.options import DesktopOptions, RunOptions, channels_for, checked_task
from pilot.client.seat import Seat, commands_to_open, take_seat
from pilot.core.config import changed_settings
from pilot.core.errors import DesktopError, PilotError, UsageError
from pilot.core.events import Event, Noticed, RunFinished, RunStarted, Subscriber
from pilot.core.home import pilot_home
from pilot.core.result import RunResult
from pilot.core.secrets import Secrets
from pilot.core.settings import Settings
from pilot.desktop.viewer import Viewer
from pilot.playbooks.teaching.film import Darkroom, Film
from pilot.playbooks.teaching.gestures import UnclearError
from pilot.playbooks.teaching.lesson import Lesson, watching
from pilot.playbooks.teaching.passwords import Passwords
from pilot.playbooks.teaching.scribe import Scribe
from pilot.playbooks.teaching.transcript import Transcript
from pilot.recording.report import write_report
from pilot.storage.runs import RunStore, new_run_id
from pilot.verification.check import CommandCheck, LocalShell
from pilot.verification.gate import Gate
from pilot.verification.verdict import Claim

TEACHER = "a person"


@dataclass
class Teaching:
    task: str
    desktop: DesktopOptions
    settings: Settings
    secrets: Secrets
    check: str | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    """The examples that `{name}` in the check stands for."""
    subscribers: Sequence[Subscriber] = ()
    ending: asyncio.Event = field(default_factory=asyncio.Event)
    """Setting it ends the demonstration, as F12 does."""

    async def record(self, on_ready: Callable[[], None]) -> RunResult:
        """Whatever goes wrong once the person can start is in the result, and is not raised."""
        self.task = checked_task(self.task)
        channels_for("none", self.check)
        commands = commands_to_open(self.desktop)
        async with contextlib.AsyncExitStack() as stack:
            store = stack.enter_context(RunStore(pilot_home()))
            seat = await take_seat(self.desktop, self.settings)
            stack.push_async_callback(seat.desktop.close)
            stack.enter_context(seat.driving())
            await seat.require_programs(commands)
            own = await _own_terminal(seat)
            try:
                await stack.enter_async_context(watching(seat.desktop))
            except DesktopError as error:
                raise UsageError(_why_unwatchable(seat, error)) from error
            seat.outdate_look()
            for command in commands:
                await seat.open(command, self.settings.execution.open_timeout)
            notices = _show(seat, stack)
            stack.enter_context(store.claim(run_id := new_run_id()))
            return await self._run(run_id, seat, store, own, notices, on_ready)

    async def _run(
        self, run_id: str, seat: Seat, store: RunStore, own: set[int], notices: list[str], on_ready: Callable[[], None]
    ) -> RunResult:
        started = time.monotonic()
        film, passwords = Film(), Passwords(self.secrets.values)
        darkroom = Darkroom(seat.desktop, self.settings.perception, self.secrets)
        # Stored only at the end, when it is known which secrets the first event must name, and none may show.
        events: list[Event] = []
        scribe = Scribe(run_id, [events.append, *self.subscribers], darkroom)
        scribe.emit(RunStarted(task=self.task, desktop=seat.label, model=TEACHER))
        for text in notices:
            scribe.emit(Noticed(text=text))
        lesson = Lesson(seat.desktop, film, Transcript(film, darkroom, scribe, passwords, own), self.ending)
        try:
            last = await scribe.keep(await lesson.follow(on_ready))
            ending = await self._judged(scribe, Claim(self.task, "", "", last), darkroom.secrets)
        except UnclearError as error:
            ending = RunEnded("failed", f"{error} Then teach it again.")
        except PilotError as error:
            ending = RunEnded("error", str(error))
        result = RunResult(
            run_id=run_id,
            task=self.task,
            status=ending.status,
            reason=ending.reason,
            steps=scribe.steps,
            cost_usd=0.0,
            seconds=round(time.monotonic() - started, 3),
            report=str(store.report_path(run_id)),
        )
        scribe.emit(RunFinished(result=result))
        options = self._options(seat, list(passwords.values)).model_dump(mode="json")
        for event in (events[0].model_copy(update={"options": options}), *events[1:]):
            store.record(darkroom.secrets.scrub(event))
        await asyncio.to_thread(write_report, store, run_id)
        return darkroom.secrets.scrub(result)

    def _options(self, seat: Seat, secrets: list[str]) -> RunOptions:
        desktop = self.desktop.model_copy(update={"desktop": seat.name})
        return RunOptions(desktop=desktop, check=self.check, secrets=secrets, settings=changed_settings(self.settings))

    async def _judged(self, scribe: Scribe, claim: Claim, secrets: Secrets) -> RunEnded:
        if not scribe.steps:
            return RunEnded("failed", "Nothing was done on the desktop, so there is nothing to learn.")
        if self.check is None:
            return RunEnded("unverified", "There is no --check, so nothing has confirmed the demonstration.")
        timeout = self.settings.verification.check_timeout
        shell = LocalShell(str(Path.cwd()))
        try:
            check = CommandCheck(self.check, Values(secrets, self.params), timeout, shell)
            verdict = await Gate([check], scribe.events).judge(claim)
        finally:
            await shell.close()
        if verdict.passed is None:
            return RunEnded("unverified", verdict.reason)
        return RunEnded("succeeded" if verdict.passed else "failed", verdict.reason)


def _why_unwatchable(seat: Seat, error: DesktopError) -> str:
    if "has no method" not in str(error):
        return str(error)
    return (
        f"The desktop {seat.name} was started by an earlier version of Pilot, which cannot watch a person. "
        f"Run `pilot desktop stop {seat.name}`, and start it again."
    )


def _show(seat: Seat, stack: contextlib.AsyncExitStack) -> list[str]:
    """Open a viewer on a sandbox, and return what the person should know."""
    notices = []
    if seat.info.kind == "sandbox":
        try:
            stack.enter_context(Viewer(seat.info, control=True))
        except PilotError as error:
            notices.append(str(error))
    if "accessibility" in seat.info.lacks:
        notices.append("There is no accessibility bus, so a password is stored unless it is the value of a --secret.")
    return notices


async def _own_terminal(seat: Seat) -> set[int]:
    """The windows that this command may be running in. One program may own many, so the active one goes first."""
    if seat.info.kind != "local":
        return set()
    ancestors, pid = set(), os.getppid()
    with contextlib.suppress(OSError):
        while pid > 1:
            ancestors.add(pid)
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    windows = await seat.desktop.windows()
    related = [it for it in windows if it.pid in ancestors or str(it.id) == os.environ.get("WINDOWID")]
    # The server of tmux or screen does not descend from the terminal, in which the command has just been entered.
    detached = "TMUX" in os.environ or "STY" in os.environ
    return {it.id for it in (windows if detached else related) if it.active} or {it.id for it in related}
