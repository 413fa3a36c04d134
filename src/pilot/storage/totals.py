"""The figures of a run, added up from its events."""

from __future__ import annotations

from dataclasses import dataclass, field

from pydantic import JsonValue

from pilot.core.events import ActionFinished, Decided, Event, ModelCalled


@dataclass
class Totals:
    """A subscriber. Its fields have the names that they have in `RunResult`."""

    steps: int = 0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None once the price of any call is unknown."""
    outputs: dict[str, JsonValue] = field(default_factory=dict)

    def __call__(self, event: Event) -> None:
        match event:
            case Decided():
                self.steps = max(self.steps, event.step)
            case ActionFinished():
                self.outputs.update(event.outputs)
            case ModelCalled():
                self.model_calls += 1
                self.input_tokens += event.input_tokens
                self.output_tokens += event.output_tokens
                if self.cost_usd is None or event.cost_usd is None:
                    self.cost_usd = None
                else:
                    self.cost_usd += event.cost_usd
