"""Shell commands on the desktop, which need approval."""

from __future__ import annotations

from typing import Self

from pydantic import Field

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action, Effect, RefusedError
from pilot.actions.values import Values
from pilot.core.secrets import Secrets
from pilot.desktop.protocol import CommandResult
from pilot.perception.wording import quoted

MOST_OUTPUT = 4000


class Shell(Action):
    """Run a shell command on the desktop. It needs the user's approval and may halt the run, so prefer the screen."""

    verb = "shell"
    positional = ("command",)
    uses_screen = False
    sends_input = True

    command: str = Field(min_length=1, max_length=50_000)
    background: bool = False
    """Leave it running, and do not wait for its output."""

    def filled(self, values: Values) -> Self:
        """Values reach the shell as data, in `perform`."""
        return self

    async def risk(self, attempt: Attempt) -> str | None:
        await require_commands(attempt)
        return "runs a shell command"

    def command_line(self, attempt: Attempt) -> str:
        return attempt.values.as_shell_words(self.command)

    async def perform(self, attempt: Attempt) -> Effect:
        command = attempt.values.shell_command(self.command)
        if self.background:
            pid = await attempt.desktop.spawn(command)
            await attempt.senses.watch(bool, 0, attempt.mark)
            return Effect("confirmed", f"Started as process {pid}.")
        return await effect_of_running(command, b"", attempt)


async def require_commands(attempt: Attempt) -> None:
    if "commands" in (await attempt.desktop.describe()).lacks:
        raise RefusedError("This desktop cannot run commands. Use what is on the screen.")


async def effect_of_running(command: list[str], stdin: bytes, attempt: Attempt) -> Effect:
    timeout = attempt.settings.shell_timeout
    result = await attempt.desktop.run(command, timeout, stdin)
    await attempt.senses.look()
    return Effect("confirmed" if result.exit_code == 0 else "failed", told(result, timeout, attempt.values.secrets))


def told(result: CommandResult, timeout: float, secrets: Secrets) -> str:
    streams = {"Output": result.stdout, "Errors": result.stderr}
    texts = {name: secrets.scrub(data.decode(errors="replace")) for name, data in streams.items()}
    ending = f"Killed after {timeout:g} s." if result.exit_code is None else f"Exit code {result.exit_code}."
    return " ".join([ending, *(f"{name}: {quoted(text, MOST_OUTPUT)}" for name, text in texts.items() if text)])
