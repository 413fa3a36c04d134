"""Pilot for programs that use asyncio."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Self, Unpack

from pilot.client.base import BasePilot, limits
from pilot.client.locating import Location
from pilot.client.options import PathLike, RunArguments, run_options
from pilot.core.result import ActionResult, RunResult
from pilot.desktop.viewer import Viewer
from pilot.llm import LLM
from pilot.perception.observation import Observation


class AsyncPilot(BasePilot):
    @property
    def llm(self) -> LLM:
        return self._engine.workshop.llm

    async def run(
        self,
        task: str,
        *,
        check: str | None = None,
        verify: str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        timeout: float | None = None,
        replay: bool | None = None,
        **arguments: Unpack[RunArguments],
    ) -> RunResult:
        """Do a task, or do it for each of `rows`. Whatever goes wrong once it has started is in the result."""
        options = run_options(check, verify, arguments)
        return await self._engine.run(task, options, replay, limits(max_steps, max_cost, timeout))

    async def run_playbook(
        self,
        playbook: PathLike,
        values: Mapping[str, object] | None = None,
        *,
        use_model: bool = True,
        check: str | None = None,
        verify: str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        timeout: float | None = None,
        **arguments: Unpack[RunArguments],
    ) -> RunResult:
        """Replay a stored playbook or a file. With `use_model`, a model repairs a step that no longer works."""
        options, bounds = run_options(check, verify, arguments), limits(max_steps, max_cost, timeout)
        return await self._engine.run_playbook(playbook, values, use_model, options, bounds)

    async def save_playbook(
        self, run: str, name: str, params: Mapping[str, object] | None = None, *, check: str | None = None
    ) -> str:
        """Store a run that succeeded as a playbook, and return its YAML. `params` maps names to examples."""
        return await self._engine.save_playbook(run, name, params, check)

    async def resume(
        self,
        run: str,
        *,
        answer: str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        timeout: float | None = None,
    ) -> RunResult:
        """Go on with a halted or stopped run, with its own check and limits, on this Pilot's desktop and model."""
        return await self._engine.resume(run, answer, limits(max_steps, max_cost, timeout))

    async def observe(self) -> Observation:
        """Read the screen. Its element numbers hold for the next `act`."""
        return await self._engine.observe()

    async def act(self, *actions: str) -> list[ActionResult]:
        """Carry out actions, such as `click(element=7)`, up to the first that is refused or fails."""
        return await self._engine.act(actions)

    async def locate(self, description: str) -> Location:
        """Raises `NotLocatedError` if nothing fits, or several things do."""
        return await self._engine.locate(description)

    async def view(self, *, control: bool = False) -> Viewer:
        """Show the sandbox in a window. With `control`, the person's mouse and keyboard work in it."""
        return await self._engine.view(control)

    async def close(self) -> None:
        await self._engine.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
