"""The system programs that a sandbox is made of, and the Debian packages that bring them."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass

from pilot.core.errors import UsageError

SYSTEM_PYTHON = "/usr/bin/python3"


@dataclass(frozen=True)
class Program:
    purpose: str
    names: tuple[str, ...]
    package: str

    @property
    def fix(self) -> str:
        return f"sudo apt install {self.package}"

    def find(self) -> str | None:
        return next(filter(None, map(shutil.which, self.names)), None)

    def require(self) -> str:
        if path := self.find():
            return path
        raise UsageError(f"{self.names[0]} ({self.purpose}) is not installed. Run: {self.fix}")


X_SERVER = Program("the sandbox's X server", ("Xvnc", "Xtigervnc", "Xvfb"), "tigervnc-standalone-server")
WINDOW_MANAGER = Program("the sandbox's window manager", ("openbox",), "openbox")
MESSAGE_BUS = Program("the sandbox's message bus", ("dbus-daemon",), "dbus")
PYTHON = Program("the sandbox's first process", (SYSTEM_PYTHON,), "python3")
BUBBLEWRAP = Program("the sandbox's isolation", ("bwrap",), "bubblewrap")
VIEWER = Program("the live viewer", ("xtigervncviewer",), "tigervnc-viewer")
GTK_FOR_PYTHON_FIX = "sudo apt install python3-gi gir1.2-gtk-3.0"


def has_gtk_for_python() -> bool:
    """The demo's application runs under the system's Python."""
    probe = [SYSTEM_PYTHON, "-I", "-c", "import gi; gi.require_version('Gtk', '3.0')"]
    return PYTHON.find() is not None and subprocess.run(probe, capture_output=True).returncode == 0


def require_gtk_for_python() -> None:
    if not has_gtk_for_python():
        raise UsageError(f"The demo's application needs GTK 3 for {SYSTEM_PYTHON}. Run: {GTK_FOR_PYTHON_FIX}")
