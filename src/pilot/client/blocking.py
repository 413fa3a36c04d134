"""Pilot for programs that do not use asyncio. Its methods are those of `AsyncPilot`, where they are described."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from pilot.client.background import BackgroundLoop
from pilot.client.base import BasePilot, limits
from pilot.client.engine import Location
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
    ) -> RunResult:
        return self._loop.wait_for(self._engine.run(task, check, verify, limits(max_steps, max_cost, timeout)))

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
