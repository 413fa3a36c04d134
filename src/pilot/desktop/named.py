"""Named sandboxes, which live with their host until they are stopped."""

from __future__ import annotations

from pathlib import Path

from pilot.core.errors import DesktopUnavailableError, UsageError, suggestion
from pilot.core.home import pilot_home, private_folder
from pilot.desktop.host.client import HostedDesktop
from pilot.desktop.protocol import DesktopInfo
from pilot.desktop.spec import SandboxSpec, check_name

RESERVED = ("auto", "local", "sandbox", "none", "e2b")
LAST_LOOK = "last-look.json"


def folder_of(name: str) -> Path:
    check_name(name, "desktop")
    return pilot_home() / "desktops" / name


async def start(name: str, spec: SandboxSpec) -> HostedDesktop:
    if name in RESERVED:
        raise UsageError(f"{name} already has a meaning for --desktop. Choose another name.")
    return await HostedDesktop.start(spec, private_folder(pilot_home(), "desktops", folder_of(name).name))


async def stop(name: str) -> None:
    await (await _connect(name)).stop()
    (folder_of(name) / LAST_LOOK).unlink(missing_ok=True)


async def attach(name: str) -> HostedDesktop:
    desktop = await _connect(name)
    if not await desktop.is_compatible():
        await desktop.close()
        raise UsageError(f"The desktop {name} was started by another version of Pilot. Stop it and start it again.")
    return desktop


async def running() -> dict[str, DesktopInfo]:
    found = {}
    for folder in sorted((pilot_home() / "desktops").glob("*")):
        if desktop := await HostedDesktop.attach(folder):
            try:
                found[folder.name] = await desktop.describe()
            except DesktopUnavailableError:
                continue
            finally:
                await desktop.close()
    return found


async def _connect(name: str) -> HostedDesktop:
    desktop = await HostedDesktop.attach(folder_of(name))
    if desktop is None:
        hint = suggestion(name, [*await running(), *RESERVED[:3]]) or f" Start it with: pilot desktop start {name}"
        raise UsageError(f"No desktop named {name} is running.{hint}")
    return desktop
