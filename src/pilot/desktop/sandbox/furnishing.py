"""The environment and the home folder that make applications start at once, with their trees and no questions."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from pathlib import Path

from pilot.core.errors import DesktopUnavailableError
from pilot.desktop.applications import ACCESSIBLE_ENV, CHROMIUM_NAMES, GIMP_NAMES, OFFICE_NAMES, with_flags
from pilot.desktop.processes import FILE_TIMEOUT, Processes
from pilot.desktop.sandbox.runtime import RuntimeFolder
from pilot.desktop.spec import SandboxSpec

_DEFAULTS = Path(__file__).with_name("defaults")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/games"
# This runs inside the sandbox, because a link planted in a profile must not lead a write to the user's own files.
_FURNISH_HOME = """
set -e
mkdir -p "$HOME/.config" && cd "$HOME/.config"
tar -C "$1" -cf - . | tar --skip-old-files --no-same-owner --no-same-permissions -xf -
printf 'XDG_DOWNLOAD_DIR="%s"\\n' "$2" > user-dirs.dirs
rm -f chromium/Singleton* google-chrome/Singleton* libreoffice/4/.lock
"""


def environment(spec: SandboxSpec, runtime: RuntimeFolder, home: Path) -> dict[str, str]:
    """Only the language and the time zone are inherited, so that no key gets in."""
    inherited = {name: os.environ[name] for name in ("LANGUAGE", "TZ", "USER", "LOGNAME") if name in os.environ}
    language = os.environ.get("LANG", "")
    return {
        **inherited,
        **ACCESSIBLE_ENV,
        "LANG": language if language.lower().endswith(("utf-8", "utf8")) else "C.UTF-8",
        "PATH": f"{runtime.path / 'bin'}:{_SYSTEM_PATH}:{os.environ.get('PATH', '')}".rstrip(":"),
        "HOME": str(home),
        "SHELL": shutil.which("bash", path=_SYSTEM_PATH) or "/bin/sh",
        "DISPLAY": f":{runtime.number}",
        "XAUTHORITY": str(runtime.xauthority),
        "XDG_RUNTIME_DIR": str(runtime.path),
        "XDG_SESSION_TYPE": "x11",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime.path / 'bus'}",
        # None of the services behind these defaults runs in a sandbox.
        "ATSPI_DBUS_IMPLEMENTATION": "dbus-daemon",
        "GIO_USE_VFS": "local",
        "GSETTINGS_BACKEND": "keyfile",
        "GTK_USE_PORTAL": "0",
        "GSK_RENDERER": "cairo",
        # Scroll bars that fade out would look like the effect of an action.
        "GTK_OVERLAY_SCROLLING": "0",
        **spec.env,
    }


def prepare(runtime: RuntimeFolder) -> None:
    """Lay out the default settings, and wrappers that add an application's flags however it is started."""
    shutil.copytree(_DEFAULTS, runtime.path / "defaults", copy_function=shutil.copyfile)
    wrappers = runtime.path / "bin"
    wrappers.mkdir()
    for name in (*CHROMIUM_NAMES, *OFFICE_NAMES, *GIMP_NAMES):
        if program := shutil.which(name):
            command = shlex.join(with_flags([program], sandboxed=True))
            (wrappers / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (wrappers / name).chmod(0o755)


async def furnish_home(processes: Processes, runtime: RuntimeFolder) -> None:
    downloads = re.sub(r'([\\"$`])', r"\\\1", processes.folder)
    command = ["sh", "-c", _FURNISH_HOME, "sh", str(runtime.path / "defaults"), downloads]
    result = await processes.run(command, FILE_TIMEOUT)
    if result.exit_code != 0:
        raise DesktopUnavailableError(f"Cannot prepare the sandbox's home: {result.stderr.decode(errors='replace')}")
