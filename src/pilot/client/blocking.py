"""Pilot for programs that do not use asyncio. Its methods are those of `AsyncPilot`, where they are described."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self, Unpack

from pilot.client.background import BackgroundLoop
from pilot.client.base import BasePilot, limits
from pilot.client.locating import Location
from pilot.client.options import PathLike, RunArguments, run_options
from pilot.core.result import ActionResult, RunResult
from pilot.desktop.viewer import Viewer
from pilot.llm import LLM, Message, Reply, Role, ToolSpec
from pilot.perception.observation import Observation


class BlockingLLM:
    def __init__(self, llm: LLM, loop: BackgroundLoop):
        self._llm = llm
        self._loop = loop

    def complete(
        self,
        messages: str | Sequence[Message],
        *,
        system: str = "",
        tools: Sequence[ToolSpec] = (),
        role: Role = "reasoning",
    ) -> Reply:
        return self._loop.wait_for(self._llm.complete(messages, system=system, tools=tools, role=role))


class Pilot(BasePilot):
    @cached_property
    def _loop(self) -> BackgroundLoop:
        return BackgroundLoop()

    @property
    def llm(self) -> BlockingLLM:
        return BlockingLLM(self._engine.workshop.llm, self._loop)

    def run(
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
        options = run_options(check, verify, arguments)
        return self._loop.wait_for(self._engine.run(task, options, replay, limits(max_steps, max_cost, timeout)))

    def run_playbook(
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
        options, bounds = run_options(check, verify, arguments), limits(max_steps, max_cost, timeout)
        return self._loop.wait_for(self._engine.run_playbook(playbook, values, use_model, options, bounds))

    def save_playbook(
        self, run: str, name: str, params: Mapping[str, object] | None = None, *, check: str | None = None
    ) -> str:
        return self._loop.wait_for(self._engine.save_playbook(run, name, params, check))

    def resume(
        self,
        run: str,
        *,
        answer: str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        timeout: float | None = None,
    ) -> RunResult:
        return self._loop.wait_for(self._engine.resume(run, answer, limits(max_steps, max_cost, timeout)))

    def observe(self) -> Observation:
        return self._loop.wait_for(self._engine.observe())

    def act(self, *actions: str) -> list[ActionResult]:
        return self._loop.wait_for(self._engine.act(actions))

    def locate(self, description: str) -> Location:
        return self._loop.wait_for(self._engine.locate(description))

    def view(self, *, control: bool = False) -> Viewer:
        return self._loop.wait_for(self._engine.view(control))

    def close(self) -> None:
        try:
            self._loop.wait_for(self._engine.close())
        finally:
            self._loop.close()
            del self._loop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
