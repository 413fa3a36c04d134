"""Reach the desktop's LibreOffice, however it was started."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from pilot.bridges.helper.methods import Call, Refusal, quote
from pilot.bridges.helper.office.bindings import Uno, uno

_POLL = 0.05


@dataclass(frozen=True)
class Office:
    """LibreOffice, for the length of one call."""

    context: Uno
    desktop: Uno
    call: Call

    def service(self, name: str) -> Uno:
        return self.context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", self.context)

    def exists(self, file: Path) -> bool:
        return bool(self.service("ucb.SimpleFileAccess").exists(file.as_uri()))

    def existing(self, path: str) -> Path:
        file = self.call.file(path)
        if not self.exists(file):
            raise Refusal(f"There is no file {quote(file)}.")
        return file


class Connection:
    def __init__(self, listening_at: str):
        """`listening_at` is in UNO's notation, or empty for the desktop's own office."""
        self._listening_at = listening_at
        # An office belongs to a home folder, and the pipes of all of a user's offices share one folder.
        self._address = listening_at or f"pipe,name=pilot-{zlib.crc32(bytes(Path.home())):08x}"
        self._context: Uno = None
        self._desktop: Uno = None
        self.may_be_unseen = False
        """A call has started the office or closed a window, so it may be running with nothing on screen."""

    def office(self, call: Call) -> Office:
        if not self.is_alive() and not self._resolve():
            self._open_pipe(call)
        return Office(self._context, self._desktop, call)

    def is_alive(self) -> bool:
        with contextlib.suppress(Exception):
            return self._desktop.getFrames() is not None
        return False

    def release(self) -> bool:
        """An office that has documents may need the helper to undo a call."""
        with contextlib.suppress(Exception):
            if self._desktop.getFrames().getCount():
                return False
            if self.may_be_unseen and not self._listening_at:
                self._desktop.terminate()
        return True

    def _resolve(self) -> bool:
        local = uno().getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        try:
            self._context = resolver.resolve(f"uno:{self._address};urp;StarOffice.ComponentContext")
            self._desktop = self._context.getByName("/singletons/com.sun.star.frame.theDesktop")
        except uno().getClass("com.sun.star.uno.Exception"):
            return False
        return True

    def _open_pipe(self, call: Call) -> None:
        """The command passes its request to the office that is running, or else becomes one with no window."""
        if self._listening_at:
            raise Refusal(
                "No LibreOffice listens at bridges.office_host and bridges.office_port. "
                f"Start it with '--accept={self._listening_at};urp;', or unset the port."
            )
        if not call.windows and "path" not in call.params:
            raise Refusal("LibreOffice is not running. Open the document first, or give its path.")
        program = shutil.which("soffice") or shutil.which("libreoffice")
        if not program:
            raise Refusal("LibreOffice is not installed on this desktop, or soffice is not on its PATH.")
        self.may_be_unseen = not call.windows
        command = [program, f"--accept={self._address};urp;", "--nodefault", "--nologo", "--norestore"]
        starter = subprocess.Popen(command, start_new_session=True)
        while not self._resolve():
            if starter.poll():
                raise Refusal(f"LibreOffice did not start: {program} exited with {starter.returncode}.")
            call.require_awaited()
            time.sleep(_POLL)
