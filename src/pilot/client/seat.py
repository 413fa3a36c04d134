"""The chosen desktop, and what goes with sitting at it: the right to drive, and the last observation's numbers."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pilot.actions.launching import is_installed, open_application, split_command
from pilot.actions.performer import Performer
from pilot.client.options import DesktopOptions
from pilot.core.config import load_variables
from pilot.core.element import Snapshot, Window
from pilot.core.errors import UsageError
from pilot.core.home import pilot_home, private_folder
from pilot.core.locks import exclusively
from pilot.core.settings import Settings, parse_size
from pilot.desktop import named
from pilot.desktop.host.client import HostedDesktop
from pilot.desktop.local import WAYLAND_PROBLEM, in_wayland_session, local_problem
from pilot.desktop.protocol import Desktop, DesktopInfo
from pilot.desktop.spec import SandboxSpec, Share
from pilot.desktop.vnc.address import PASSWORD_VARIABLE, Address, is_address
from pilot.llm import Model
from pilot.perception.observer import Observer

RECORDING = "recording:"


class LastLook(BaseModel):
    """Passes from `observe` to `act`, in a file if they are separate commands."""

    snapshot: Snapshot | None = None
    host: str = ""
    current: bool = True
    """Nothing has been done to the desktop since."""


@dataclass
class Seat:
    desktop: Desktop
    info: DesktopInfo
    name: str
    """As `--desktop` would give it."""
    label: str
    folder: Path | None
    """Where other commands find its state. None for a sandbox that ends with this process."""
    observer: type[Observer] = Observer
    performer: type[Performer] = Performer

    def __post_init__(self) -> None:
        self._last_look = LastLook()
        self._drivers = 0

    @contextmanager
    def driving(self) -> Iterator[None]:
        """One process drives a desktop at a time. Within it, a tool may act in the middle of a run."""
        with ExitStack() as stack:
            if self.folder and not self._drivers:
                busy = f"The desktop {self.name} is being driven by another command. Wait for that to end."
                stack.enter_context(exclusively(self.folder / "driver.lock", busy))
            self._drivers += 1
            try:
                yield
            finally:
                self._drivers -= 1

    def last_look(self) -> LastLook:
        if self.folder is None:
            return self._last_look
        try:
            stored = LastLook.model_validate_json((self.folder / named.LAST_LOOK).read_bytes())
        except (FileNotFoundError, ValidationError):
            return LastLook()
        # A sandbox that was started again under the same name has another display.
        return stored if stored.host == self.info.display else LastLook()

    def remember_look(self, snapshot: Snapshot | None, *, current: bool) -> None:
        self._last_look = LastLook(snapshot=snapshot, host=self.info.display, current=current)
        if self.folder:
            draft = self.folder / f"last-look.{os.getpid()}"
            draft.write_text(self._last_look.model_dump_json(exclude_defaults=True), encoding="utf-8")
            draft.replace(self.folder / named.LAST_LOOK)

    def outdate_look(self) -> None:
        if (look := self.last_look()).snapshot and look.current:
            self.remember_look(look.snapshot, current=False)

    async def require_programs(self, commands: list[list[str]]) -> None:
        for program, *_ in commands:
            if not await is_installed(self.desktop, program):
                where = " A sandbox sees only system folders and those in --share." if self.info.isolated else ""
                raise UsageError(f"Cannot open {program}: it is not installed.{where}")

    async def open(self, command: list[str], timeout: float) -> Window:
        self.outdate_look()
        return await open_application(self.desktop, command, timeout)


def sandbox_spec(options: DesktopOptions, settings: Settings) -> SandboxSpec:
    try:
        size = parse_size(options.size or settings.desktop.size)
    except ValueError as error:
        raise UsageError(f"Bad size {options.size!r}: {error}.") from error
    for name, value in options.env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name) or "\0" in value:
            raise UsageError(f"{name!r} cannot be an environment variable. Write --env KEY=VALUE.")
    shares = tuple(map(Share.parse, options.share))
    return SandboxSpec(size, shares, options.profile, options.offline, options.env, options.isolation)


def commands_to_open(options: DesktopOptions) -> list[list[str]]:
    """A recording shows its applications open already, and a VNC server has to."""
    if recording_path(options.desktop) or is_address(options.desktop):
        return []
    return [split_command(text) for text in options.open]


def recording_path(desktop: str) -> Path | None:
    if not desktop.startswith(RECORDING):
        return None
    if not (name := desktop.removeprefix(RECORDING)):
        raise UsageError(f"Name the recording's file, as in --desktop {RECORDING}order.pilot")
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's own raises for an unknown user)


def stand_in(desktop: str, *choices: object) -> Model | None:
    """On a recording, its decisions, unless the caller chose a model. Settings do not count, so CI never pays."""
    if any(choices) or (path := recording_path(desktop)) is None:
        return None
    from pilot.recording.archive import read_recording
    from pilot.recording.decisions import RecordedDecisions

    return RecordedDecisions(read_recording(path))


async def take_seat(options: DesktopOptions, settings: Settings) -> Seat:
    name, why = options.desktop, ""
    if path := recording_path(name):
        return await _recorded_seat(path)
    if is_address(name):
        safety = settings.safety
        if safety.allow_apps or safety.deny_apps or safety.allow_sites or safety.deny_sites or safety.allow_commands:
            raise UsageError("Over VNC Pilot cannot tell applications or sites apart, so the safety lists cannot hold.")
        return await _vnc_seat(Address.parse(name), options)
    if name == "none":
        return await _screenless_seat(options, settings)
    if "://" in name or name == "e2b":
        raise UsageError(
            f"This version has no desktop {name}. "
            f"Use auto, local, sandbox, none, vnc://HOST:PORT, {RECORDING}FILE or a started one's name."
        )
    if name == "auto":
        name, why = await _choose(options)
    if name == "sandbox":
        desktop = await HostedDesktop.start(sandbox_spec(options, settings))
        label = "sandbox" if options.isolation else "sandbox without isolation"
        return Seat(desktop, await desktop.describe(), name, f"{label} ({why})" if why else label, None)
    if name == "local":
        return await _local_seat(options)
    seat = await named_seat(name)
    unisolating = "--no-isolation" if seat.info.isolated and not options.isolation else None
    if flag := _sandbox_flag(options, seat.info.shares) or unisolating:
        await seat.desktop.close()
        raise UsageError(f"{flag} cannot change a desktop that is running. Give it to `pilot desktop start`.")
    return seat


async def named_seat(name: str) -> Seat:
    desktop = await named.attach(name)
    return Seat(desktop, await desktop.describe(), name, f"{name} (a named sandbox)", named.folder_of(name))


async def _recorded_seat(path: Path) -> Seat:
    """The flags of a sandbox are let pass, so that a command replays with only its desktop changed."""
    from pilot.client.simulation import SimulatedObserver, SimulatedPerformer
    from pilot.recording.simulator import Simulator

    desktop = Simulator(path)
    name, label = f"{RECORDING}{path}", f"a recording ({path.name})"
    return Seat(desktop, await desktop.describe(), name, label, None, SimulatedObserver, SimulatedPerformer)


async def _vnc_seat(address: Address, options: DesktopOptions) -> Seat:
    from pilot.desktop.vnc.desktop import VncDesktop

    if options.open:
        raise UsageError("A VNC desktop cannot start programs. Drop --open, and open the application there first.")
    if flag := _sandbox_flag(options):
        raise UsageError(f"{flag} applies to a sandbox only. Drop it, or use --desktop sandbox.")
    folder = private_folder(pilot_home(), "displays", f"vnc-{address.host}-{address.port}")
    desktop = await VncDesktop.connect(address, load_variables().get(PASSWORD_VARIABLE, ""))
    return Seat(desktop, await desktop.describe(), str(address), str(address), folder)


async def _screenless_seat(options: DesktopOptions, settings: Settings) -> Seat:
    from pilot.desktop.screenless import ScreenlessDesktop

    if options.open or options.size:
        raise UsageError(f"--desktop none has no screen. Drop {'--open' if options.open else '--size'}.")
    desktop = await ScreenlessDesktop.start(sandbox_spec(options, settings) if _sandbox_flag(options) else None)
    info = await desktop.describe()
    return Seat(
        desktop, info, "none", f"none (commands {'in a sandbox' if info.isolated else 'on this machine'})", None
    )


async def _choose(options: DesktopOptions) -> tuple[str, str]:
    # Whoever limits what a sandbox may see does not want the run on their own display.
    if _sandbox_flag(options):
        return "sandbox", ""
    problem = WAYLAND_PROBLEM if in_wayland_session() else await asyncio.to_thread(local_problem)
    return ("sandbox", problem) if problem else ("local", "")


async def _local_seat(options: DesktopOptions) -> Seat:
    if flag := _sandbox_flag(options):
        raise UsageError(f"{flag} applies to a sandbox only. Drop it, or use --desktop sandbox.")
    if problem := await asyncio.to_thread(local_problem):
        raise UsageError(
            f"Pilot cannot drive your own display: {problem}. Use --desktop sandbox, or one from `pilot desktop start`."
        )
    folder = private_folder(pilot_home(), "displays", re.sub(r"\W", "_", os.environ["DISPLAY"]))
    desktop = await HostedDesktop.start(None)
    info = await desktop.describe()
    return Seat(desktop, info, "local", f"local (your own display, {info.display})", folder)


def _sandbox_flag(options: DesktopOptions, already_shared: tuple[str, ...] = ()) -> str | None:
    flags = {
        "--share": any(str(Share.parse(text)) not in already_shared for text in options.share),
        "--profile": options.profile,
        "--size": options.size,
        "--offline": options.offline,
        "--env": options.env,
    }
    return next((flag for flag, given in flags.items() if given), None)
