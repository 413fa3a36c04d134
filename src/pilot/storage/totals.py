"""The figures of a run, added up from its events."""

from __future__ import annotations

from dataclasses import dataclass, field

from pydantic import JsonValue

from pilot.core.events import ActionFinished, Decided, Event, ModelCalled, Repaired, Replayed, RowFinished
from pilot.core.result import Repair, RunResult


@dataclass
class Totals:
    """A subscriber. Its fields have the names that they have in `RunResult`."""

    steps: int = 0
    replayed_steps: int = 0
    healed_steps: int = 0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None once the price of any call is unknown."""
    outputs: dict[str, JsonValue] = field(default_factory=dict)
    repairs: list[Repair] = field(default_factory=list)

    def __call__(self, event: Event) -> None:
        match event:
            case Decided():
                self.steps = max(self.steps, event.step)
            case ActionFinished():
                self.outputs.update(event.outputs)
                self.steps = max(self.steps, event.step if event.replayed else 0)
            case Replayed():
                self.replayed_steps += 1
            case Repaired():
                self._add_repairs([event.repair])
            case ModelCalled():
                self._add_use(1, event)
            case RowFinished(run=RunResult() as run):
                self.steps += run.steps
                self.replayed_steps += run.replayed_steps
                self._add_repairs(run.repairs)
                self._add_use(run.model_calls, run)

    def _add_repairs(self, repairs: list[Repair]) -> None:
        self.repairs += repairs
        self.healed_steps += len(repairs)

    def _add_use(self, calls: int, use: ModelCalled | RunResult) -> None:
        self.model_calls += calls
        self.input_tokens += use.input_tokens
        self.output_tokens += use.output_tokens
        self.cost_usd = None if self.cost_usd is None or use.cost_usd is None else self.cost_usd + use.cost_usd
