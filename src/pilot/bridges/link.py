"""Reach an application's helper with nothing but a desktop's commands and files, and start it if there is none."""

from __future__ import annotations

import io
import json
import re
import time
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from pilot.actions.base import RefusedError
from pilot.bridges.offers import application_of
from pilot.core.element import Window
from pilot.core.errors import DesktopError
from pilot.core.settings import BridgeSettings
from pilot.desktop.protocol import CommandResult, Desktop
from pilot.perception.wording import quoted

_HELPER = Path(__file__).with_name("helper")
_NO_HELPER = 75
_START_PATIENCE = 20
_POLL = 0.1
_LOADING = re.compile(r"LibreOffice \d+\.\d+")
_MAIN = "import sys\nfrom pilot.bridges.helper.server import serve\nserve(*sys.argv[1:])\n"
# A LibreOffice from its makers brings a Python of its own. GIMP's helper needs no uno.
_START = """
python=$1; shift
if [ -z "$python" ] && [ "$3" = libreoffice ]; then
    own=$(dirname "$(readlink -f "$(command -v soffice)")")/python
    for it in /usr/bin/python3 "$own" /opt/libreoffice*/program/python; do
        if "$it" -c 'import uno' 2>/dev/null; then python=$it; break; fi
    done
fi
exec "${python:-python3}" "$@"
"""


class Link:
    def __init__(self, desktop: Desktop, settings: BridgeSettings, application: str):
        self._desktop = desktop
        self._settings = settings
        self._application = application
        port = settings.office_port
        self._listening_at = f"socket,host={settings.office_host},port={port},tcpNoDelay=1" if port else ""

    async def call(self, method: str, params: dict[str, Any], *, asks_risk: bool = False) -> dict[str, Any]:
        """Raises `RefusedError` if nothing was changed, and `DesktopError` if something may have been."""
        windows = await self._windows_once_loaded()
        request = {
            "method": method,
            "params": params,
            "asks_risk": asks_risk,
            "folder": (await self._desktop.describe()).folder,
            "windows": [it.title for it in windows],
            "has_dialog": any(it.kind == "dialog" for it in windows),
        }
        line = json.dumps(request).encode() + b"\n"
        result = await self._send(line, 0)
        if result.exit_code == _NO_HELPER:
            result = await self._start_and_send(result.stdout.decode(), line)
        reply = self._reply_in(result, windows)
        if "refused" in reply:
            raise RefusedError(reply["refused"])
        if "failed" in reply:
            raise DesktopError(reply["failed"])
        return reply

    async def _windows_once_loaded(self) -> list[Window]:
        """From the top. A call that reaches LibreOffice while it loads a workbook locks it up for good."""
        deadline = time.monotonic() + self._settings.timeout
        while True:
            mark = await self._desktop.change_mark()
            windows = [it for it in reversed(await self._desktop.windows()) if application_of(it) == self._application]
            if any(it.kind == "dialog" for it in windows) or not any(_LOADING.fullmatch(it.title) for it in windows):
                return windows
            if time.monotonic() > deadline:
                raise RefusedError("LibreOffice is still loading a document.")
            await self._desktop.lull(mark, _POLL, _POLL)

    async def _send(self, line: bytes, patience: float) -> CommandResult:
        # A helper of another release or with other settings has another name.
        name = repr((zlib.crc32(_archive()), self._application, self._settings.python, self._listening_at))
        command = ["python3", "-IS", "-c", _sources()["caller.py"], name, str(patience)]
        return await self._desktop.run(command, self._settings.timeout + patience, line)

    async def _start_and_send(self, address: str, line: bytes) -> CommandResult:
        await self._desktop.write_file(f"{address}.zip", _archive())
        arguments = [self._settings.python or "", f"{address}.zip", address, self._application, self._listening_at]
        helper = await self._desktop.spawn(["sh", "-c", _START, "sh", *arguments])
        for _ in range(_START_PATIENCE):
            result = await self._send(line, 1)
            if result.exit_code != _NO_HELPER:
                return result
            if ended := await self._desktop.exit_of(helper):
                raise RefusedError(f"The bridge's helper did not start: {_last_words(ended)} Check bridges.python.")
        raise RefusedError(f"The bridge's helper did not start within {_START_PATIENCE} s.")

    def _reply_in(self, result: CommandResult, windows: list[Window]) -> dict[str, Any]:
        if result.exit_code is None:
            dialogs = [quoted(it.title, 80) for it in windows if it.kind == "dialog"]
            dialog = f"It may be waiting at the dialog {dialogs[0]}. " if dialogs else ""
            raise DesktopError(
                f"The application did not answer within {self._settings.timeout:g} s (bridges.timeout). "
                f"{dialog}Look at the document before you call again."
            )
        if not result.stdout.endswith(b"\n"):
            raise DesktopError(f"The bridge gave no whole answer. {_last_words(result)}".strip())
        reply: dict[str, Any] = json.loads(result.stdout)
        return reply


def _last_words(result: CommandResult) -> str:
    return result.stderr.decode(errors="replace").strip().rpartition("\n")[2]


@cache
def _sources() -> dict[str, str]:
    return {it.relative_to(_HELPER).as_posix(): it.read_text(encoding="utf-8") for it in sorted(_HELPER.rglob("*.py"))}


@cache
def _archive() -> bytes:
    """The helper as one file that Python can run, with the same bytes each time."""
    files = {"__main__.py": _MAIN, "pilot/__init__.py": "", "pilot/bridges/__init__.py": ""}
    files |= {f"pilot/bridges/helper/{name}": source for name, source in _sources().items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, source in files.items():
            archive.writestr(zipfile.ZipInfo(name), source)
    return packed.getvalue()
