"""The process that a command runs in: its signals, its standard streams and the person at them."""

from __future__ import annotations

import json
import logging
import os
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

STOPPED = 130
# `timeout` and some shells signal both a process and its group.
_SAME_SIGNAL = 1.0


def is_verbose() -> bool:
    return logging.getLogger("pilot").isEnabledFor(logging.DEBUG)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def run_until_signalled(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C, SIGTERM and a closed terminal cancel the work, so that it can clean up. Then this exits with 130."""
    import asyncio

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        signalled: list[float] = []

        def stop() -> None:
            signalled.append(loop.time())
            if len(signalled) == 1:
                task.cancel()
            elif signalled[-1] - signalled[0] > _SAME_SIGNAL:
                # The host sees this process go, and releases the keys and ends the sandbox by itself.
                os._exit(STOPPED)

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup the hang-up is ignored, and must stay so.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                loop.add_signal_handler(number, stop)
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise SystemExit(STOPPED) from None


@contextmanager
def reader_may_be_gone() -> Iterator[None]:
    """A run's exit code is about the run, even in `pilot run | head -1`. Rich exits when a pipe breaks."""
    try:
        yield
        sys.stdout.flush()
    except (BrokenPipeError, SystemExit):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def has_person() -> bool:
    """A job in the background would be suspended if it read from its terminal."""
    try:
        return sys.stderr.isatty() and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


async def ask_on_terminal(question: str) -> str:
    import asyncio
    import termios

    from pilot.core.errors import NeedsPersonError
    from pilot.recording.wording import plain

    # What was typed before the question cannot be its answer.
    termios.tcflush(0, termios.TCIFLUSH)
    print(f"\n{plain(question)}\n> ", end="", file=sys.stderr, flush=True)
    loop = asyncio.get_running_loop()
    typed = asyncio.Event()
    loop.add_reader(0, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(0)
    if not (line := os.read(0, 1 << 16)):
        raise NeedsPersonError(question)
    return line.decode(errors="replace").strip()
