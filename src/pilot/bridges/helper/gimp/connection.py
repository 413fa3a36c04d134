"""Carry out a call in the running GIMP, over the session's D-Bus: no port is opened."""

from __future__ import annotations

import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pilot.bridges.helper.gimp import scheme
from pilot.bridges.helper.gimp.scheme import Code
from pilot.bridges.helper.methods import Answer, Call, Failure, Refusal, listed, named, quote

_SERVICE = "org.gimp.GIMP.UI"
_POLL = 0.01
_LIFE_CHECK = 0.5
# GIMP has no procedure that tells the active image, but a window's title ends in its number and view.
_IN_TITLE = re.compile(r"-(\d+)\.\d+ \([^\[\]]*\) \d+x\d+ ")


@dataclass(frozen=True)
class Layer:
    id: int
    name: str
    opacity: float
    visible: int
    is_group: int
    is_locked: int
    parent: int


@dataclass(frozen=True)
class Image:
    call: Call
    id: int
    name: str
    file: str
    size: list[int]
    mode: int
    is_dirty: int
    no_selection: int
    selected: list[int]
    layers: list[Layer]
    """From the top, each group followed by its members."""

    def layer(self, name: str | None) -> Layer:
        if name is not None:
            return named(name, [(it.name, it) for it in self.layers], "layer")
        found = [it for it in self.layers if it.id in self.selected]
        if len(found) != 1:
            raise Refusal(f"Say which layer with layer=. The layers are: {listed(it.name for it in self.layers)}.")
        return found[0]

    def edit(self, *steps: Code) -> None:
        """GIMP lets no script undo, so whatever can be checked is checked before this."""
        start, end = (scheme.call(f"gimp-image-undo-group-{it}", self.id) for it in ("start", "end"))
        run(self.call, scheme.call("begin", start, *steps), scheme.call("begin", end, Code("(gimp-displays-flush)")))


class Gimp:
    def release(self) -> bool:
        return True

    def risk(self, call: Call) -> str | None:
        file = call.file(call.params["output_path"])
        return f"overwrites {quote(file)}" if file.exists() and file != call.file(_image_of(call).file) else None

    def perform(self, call: Call) -> Answer:
        params = {name: it for name, it in call.params.items() if name != "image"}
        if not call.method.has_document:
            return Answer(call.method.function(call, **params))
        image = _image_of(call)
        note = f"{quote(image.name)} is changed, and not saved or exported yet." * (call.method.kind == "edits")
        return Answer(call.method.function(image, **params), note)


def open_images(call: Call) -> list[Image]:
    return [Image(call, *it[:-1], [Layer(*row) for row in it[-1]]) for it in run(call, Code("(survey)"))]  # type: ignore[call-arg]


def run(call: Call, work: Code, afterwards: Code | None = None) -> Any:
    """GIMP answers the request at once, and alike whatever comes of it, so the outcome is passed in a file."""
    with tempfile.TemporaryDirectory(prefix="pilot-gimp-") as folder:
        answer = Path(folder, "answer")
        if not _is_running():
            raise Refusal("GIMP is not running. Open the image first.")
        call.require_awaited()
        source = scheme.script(work, afterwards or Code("0"), str(answer))
        _send(_SERVICE, "/org/gimp/GIMP/UI", "BatchRun", "plug-in-script-fu-eval", source)
        checked = time.monotonic()
        while not (answer.exists() and (printed := answer.read_text()).endswith("\n")):
            call.require_awaited()
            if time.monotonic() > checked + _LIFE_CHECK:
                if not _is_running():
                    raise Failure("GIMP closed during the call. Open the image again.")
                checked = time.monotonic()
            time.sleep(_POLL)
    succeeded, value = scheme.read(printed)
    if not succeeded:
        raise Failure(f"GIMP could not do it: {quote(' '.join(map(str, value)).strip())}")
    return value


def _image_of(call: Call) -> Image:
    images = open_images(call)
    if not images:
        raise Refusal("No image is open in GIMP.")
    if wanted := call.params.get("image"):
        found = [it for it in images if wanted == str(it.id) or (it.file and call.file(wanted) == call.file(it.file))]
        choices = [(Path(it.file).name or it.name, it) for it in images]
        return found[0] if len(found) == 1 else named(wanted, choices, "open image")
    shown = [int(numbers[-1]) for title in call.windows if (numbers := _IN_TITLE.findall(title))]
    found = [it for it in images if it.id in shown[:1]] or images
    if len(found) > 1:
        raise Refusal(f"Say which image with image=. The open ones are: {listed(it.file or it.id for it in images)}.")
    return found[0]


def _is_running() -> bool:
    return "true" in _send("org.freedesktop.DBus", "/org/freedesktop/DBus", "NameHasOwner", _SERVICE, waits=True)


def _send(service: str, path: str, method: str, *texts: str, waits: bool = False) -> str:
    command = ["dbus-send", "--print-reply" if waits else "--type=method_call", f"--dest={service}", path]
    command += [f"{service}.{method}", *(f"string:{it}" for it in texts)]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise Refusal(
            "GIMP is reached with dbus-send over a session bus, and this desktop lacks one of them."
        ) from error
