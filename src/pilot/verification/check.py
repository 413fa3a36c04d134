"""The user's own test of success: a shell command, run where Pilot runs."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
import tempfile

from pilot.actions.values import Values
from pilot.desktop.processes import tail_of
from pilot.perception.wording import quoted
from pilot.verification.verdict import Claim, Verdict

# The shell's codes for a command that it could not run at all, or that a signal ended.
_CANNOT_RUN = range(126, 128 + signal.NSIG)


class CommandCheck:
    name = "check"

    def __init__(self, command: str, values: Values, timeout: float, folder: str):
        self._command = command
        self._values = values
        self._timeout = timeout
        self._folder = folder

    async def judge(self, claim: Claim) -> Verdict:
        subject = f"The check `{self._command}`"
        try:
            code, output = await self._run()
        except TimeoutError:
            return Verdict(None, f"{subject} did not end within {self._timeout:g} s.")
        except (OSError, ValueError) as error:
            return Verdict(None, f"{subject} could not be started: {error}.")
        if code == 0:
            return Verdict(True, f"{subject} passed.")
        said = f" It printed {quoted(self._values.secrets.scrub(output), 1000)}." if output else ""
        if code in _CANNOT_RUN or code < 0:
            return Verdict(None, f"{subject} could not be run to its end (exit code {code}).{said}")
        return Verdict(False, f"{subject} failed with exit code {code}.{said}")

    async def _run(self) -> tuple[int, str]:
        with tempfile.TemporaryFile() as log:
            process = await asyncio.create_subprocess_exec(
                *self._values.shell_command(self._command),
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                code = await asyncio.wait_for(process.wait(), self._timeout)
            finally:
                if process.returncode is None:
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    await process.wait()
            return code, tail_of(log).decode(errors="replace").strip()


def syntax_problem(command: str) -> str:
    """Found before the run, since afterwards it would look like a failure of the work."""
    parsed = subprocess.run(["/bin/sh", "-n"], input=command, capture_output=True, errors="replace")
    return parsed.stderr.strip().rpartition(": ")[2] if parsed.returncode else ""
