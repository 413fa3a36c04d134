"""Gets a short-lived bearer token from the user's own command."""

from __future__ import annotations

import asyncio
import os
import re
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from pilot.core.errors import ModelError

TIMEOUT_S = 60


async def fetch_token(command: str, variables: Mapping[str, str]) -> str:
    process = await asyncio.create_subprocess_shell(
        command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env={**os.environ, **variables}, start_new_session=True
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(), TIMEOUT_S)
    except (TimeoutError, asyncio.CancelledError) as error:
        await _kill(process)
        if isinstance(error, TimeoutError):
            raise ModelError(f"llm.token_command did not end in {TIMEOUT_S} s. It must not wait for input.") from error
        raise
    # Neither stream is quoted, since either may hold the token.
    if process.returncode:
        raise ModelError(f"llm.token_command failed with exit code {process.returncode}. Run it yourself to see why.")
    if not re.fullmatch(rb"[!-~]+", output.strip()):
        raise ModelError("llm.token_command did not print a token. It must print the token and nothing else.")
    return output.strip().decode()


async def _kill(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
