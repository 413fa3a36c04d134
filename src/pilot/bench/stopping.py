"""How long input goes on after a person has asked a real `pilot run` to stop."""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import product
from pathlib import Path
from unittest import mock

from pydantic import Field
from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest

from pilot.bench.results import SuiteReport, Timing
from pilot.core.errors import PilotError
from pilot.desktop import named
from pilot.desktop.protocol import DesktopInfo
from pilot.desktop.spec import SandboxSpec

MOST_SECONDS = 0.5
_WORK = {
    "hold": ['hold_key("ctrl", 30)'],
    "type": [f'type("{"pilot " * 10_000}")'],
    "drag": ["drag_to(x=300, y=300, to_x=900, to_y=500)"] * 5,
}
_SIGNALS = {"F12": None, "Ctrl-C": signal.SIGINT, "SIGTERM": signal.SIGTERM}
_INPUTS = (X.KeyPress, X.KeyRelease, X.ButtonPress, X.ButtonRelease)
_STOPPED = 130


class Report(SuiteReport):
    timings: list[Timing] = Field(default_factory=list)
    """`found` is how many of the runs ended as stopped, with nothing held down."""


class _Receiver:
    """A window that takes the input, on a connection of its own."""

    def __init__(self, info: DesktopInfo):
        with mock.patch.dict(os.environ, XAUTHORITY=info.xauthority or ""):
            self._display = display = Display(info.display)
        screen = display.screen()
        wanted = X.KeyPressMask | X.KeyReleaseMask | X.ButtonPressMask | X.ButtonReleaseMask
        window = screen.root.create_window(
            0, 0, 1100, 650, 0, X.CopyFromParent, background_pixel=screen.white_pixel, event_mask=wanted
        )
        window.set_wm_name("Receiver")
        window.map()
        self._stop_key = display.keysym_to_keycode(XK.XK_F12)
        display.sync()

    def has_input(self) -> bool:
        """Since the last call. It waits 5 ms at most."""
        if not self._display.pending_events():
            select.select([self._display], [], [], 0.005)
        events = [self._display.next_event() for _ in range(self._display.pending_events())]
        return any(it.type in _INPUTS and it.detail != self._stop_key for it in events)

    def press_stop_key(self) -> None:
        for kind in (X.KeyPress, X.KeyRelease):
            xtest.fake_input(self._display, kind, self._stop_key)
        self._display.flush()

    def is_anything_down(self) -> bool:
        return any(self._display.query_keymap()) or bool(self._display.screen().root.query_pointer().mask)

    def close(self) -> None:
        self._display.close()


async def measure(repeats: int, announce: Callable[[str], None]) -> Report:
    report, started, name = Report(), time.monotonic(), f"bench-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as home, mock.patch.dict(os.environ, PILOT_HOME=home):
        desktop = await named.start(name, SandboxSpec())
        try:
            with closing(_Receiver(await desktop.describe())) as receiver:
                for work, way in product(_WORK, _SIGNALS):
                    announce(f"{work}, {way}")
                    stops = [
                        await asyncio.to_thread(_stop, name, Path(home), receiver, work, way) for _ in range(repeats)
                    ]
                    seconds, clean = zip(*stops, strict=True)
                    report.timings.append(Timing.of("stop", work, way, seconds, sum(clean), repeats))
        finally:
            await desktop.stop()
    for it in report.timings:
        figure = f"median {it.median_ms:.0f} ms, worst {it.worst_ms:.0f} ms, {it.found} of {it.expected} clean"
        met = it.worst_ms <= 1000 * MOST_SECONDS and it.found == it.expected
        report.judge(it.reader, it.scene, f"input ends within {MOST_SECONDS} s", figure, met)
    report.seconds = round(time.monotonic() - started, 1)
    return report


def _stop(desktop: str, home: Path, receiver: _Receiver, work: str, way: str) -> tuple[float, bool]:
    """The seconds from the request to the last input, and whether the run ended as it should."""
    reply = {"role": "reasoning", "text": "\n".join(f"ACTION: {it}" for it in _WORK[work])}
    replies = home / "replies.jsonl"
    replies.write_text(f"{json.dumps({'format': 'pilot-cassette', 'version': 1})}\n{json.dumps(reply)}\n")
    command = [sys.executable, "-P", "-m", "pilot", "run", "Go on", "--desktop", desktop, "--replay-llm", str(replies)]
    with subprocess.Popen(
        [*command, "--json"], cwd=home, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while not receiver.has_input():
            if run.poll() is not None:
                raise PilotError(f"The run that should {work} sent no input. Its exit code was {run.returncode}.")
        asked = last = time.monotonic()
        run.send_signal(number) if (number := _SIGNALS[way]) else receiver.press_stop_key()
        while (has_input := receiver.has_input()) or run.poll() is None:
            last = time.monotonic() if has_input else last
    return last - asked, run.returncode == _STOPPED and not receiver.is_anything_down()
