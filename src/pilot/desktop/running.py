"""The commands and files of a desktop whose programs run on this machine."""

from __future__ import annotations

from pilot.desktop.processes import Processes
from pilot.desktop.protocol import CommandResult, FileInfo


class RunsPrograms:
    _processes: Processes

    async def run(self, command: list[str], timeout: float | None, stdin: bytes) -> CommandResult:
        return await self._processes.run(command, timeout, stdin)

    async def spawn(self, command: list[str]) -> int:
        return await self._processes.spawn(command)

    async def exit_of(self, pid: int) -> CommandResult | None:
        return self._processes.exit_of(pid)

    async def file_info(self, path: str) -> FileInfo | None:
        return await self._processes.file_info(path)

    async def read_file(self, path: str) -> bytes:
        return await self._processes.read_file(path)

    async def write_file(self, path: str, data: bytes) -> None:
        await self._processes.write_file(path, data)
