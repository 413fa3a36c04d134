"""Gets a short-lived bearer token from the user's own command."""

from __future__ import annotations

import asyncio
import os
import re
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from pilot.core.errors import ModelError

TIMEOUT_S = 60


async def fetch_token(command: str, variables: Mapping[str, str]) -> str:
    # Cancelled while it starts, asyncio's own subprocess would wait for the shell's children to end.
    environment = {**os.environ, **variables}
    process = Popen(
        command, shell=True, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True
    )
    try:
        output, _ = await asyncio.to_thread(process.communicate, timeout=TIMEOUT_S)
    except TimeoutExpired:
        _kill(process)
        raise ModelError(f"llm.token_command did not end in {TIMEOUT_S} s. It must not wait for input.") from None
    except asyncio.CancelledError:
        _kill(process)
        raise
    # Its output is never quoted, since it may hold the token.
    if process.returncode:
        raise ModelError(f"llm.token_command failed with exit code {process.returncode}. Run it yourself to see why.")
    if not re.fullmatch(rb"[!-~]+", output.strip()):
        raise ModelError("llm.token_command did not print a token. It must print the token and nothing else.")
    return output.strip().decode()


def _kill(process: Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
