"""The long-lived helper of one application: a line of JSON in and a line out, for one caller at a time.

It needs no deadline of its own. A caller that runs out of time or is cancelled goes away, and a call that nobody awaits
is dropped or taken back. Pilot and its helper always come from the same source, so the lines have no version.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import select
import socket
from pathlib import Path
from typing import Any, Protocol

from pilot.bridges.helper.everything import METHODS
from pilot.bridges.helper.gimp.connection import Gimp
from pilot.bridges.helper.methods import Answer, Call, Failure, Listing, Refusal
from pilot.bridges.helper.office.calls import OfficeBridge

IDLE_SECONDS = 60


class Application(Protocol):
    def risk(self, call: Call) -> str | None: ...

    def perform(self, call: Call) -> Answer: ...

    def release(self) -> bool:
        """Let go, unless the application still needs the helper."""


def serve(address: str, name: str, listening_at: str) -> None:
    application: Application = Gimp() if name == "gimp" else OfficeBridge(listening_at)
    with Path(f"{address}.lock").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        fcntl.flock(lock, fcntl.LOCK_EX)
        Path(address).unlink(missing_ok=True)
        listener.bind(address)
        listener.listen()
        while True:
            if select.select([listener], [], [], IDLE_SECONDS)[0]:
                with listener.accept()[0] as caller, contextlib.suppress(ConnectionError):
                    _attend(caller, application)
            elif application.release():
                break


def _attend(caller: socket.socket, application: Application) -> None:
    caller.sendall(b"+")
    with caller.makefile("rb") as lines:
        line = lines.readline()
    if not line.endswith(b"\n"):
        return
    request = json.loads(line)
    call = Call(
        METHODS[request["method"]],
        request["params"],
        request["folder"],
        request["windows"],
        request["has_dialog"],
        is_awaited=lambda: not select.select([caller], [], [], 0)[0],
    )
    reply = _reply(application, call, request["asks_risk"])
    caller.sendall(json.dumps(reply).encode() + b"\n")


def _reply(application: Application, call: Call, asks_risk: bool) -> dict[str, Any]:
    try:
        answer = Answer(application.risk(call)) if asks_risk else application.perform(call)
    except Refusal as refusal:
        return {"refused": str(refusal)}
    except Failure as failure:
        return {"failed": str(failure)}
    result = {"listing": vars(answer.value)} if isinstance(answer.value, Listing) else {"value": answer.value}
    return {**result, "note": answer.note, "changed": answer.changed}
