"""What the grounding benchmark reports, which `--json` prints."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from pilot.bench.results import SuiteReport
from pilot.core.events import LayerTry

Pass = Literal["cold", "repeated", "warm", "changed"]
Result = Literal["hit", "miss", "refused", "wrong"]


class Ask(BaseModel):
    scene: str
    description: str
    stage: Pass
    result: Result
    """`miss`: the target is there, and nothing was found. `refused`: it is absent or ambiguous, and nothing was."""
    has_target: bool
    layer: str | None
    tries: list[LayerTry]


class Tally(BaseModel):
    stage: Pass
    layer: str
    """The one that is counted, or the one that is switched off."""
    asked: int
    targets: int
    """Of those asked, the ones that have one right answer."""
    hits: int
    wrong: int
    median_ms: float | None
    """None where a layer is switched off."""

    @classmethod
    def of_all(cls, stage: Pass, layer: str, asks: Sequence[Ask]) -> Tally:
        asks = [it for it in asks if it.stage == stage]
        return cls._of(stage, layer, asks, asks, [sum(it.latency_ms for it in ask.tries) for ask in asks])

    @classmethod
    def of_layer(cls, stage: Pass, layer: str, asks: Sequence[Ask]) -> Tally:
        reached = [(ask, it.latency_ms) for ask in asks for it in ask.tries if (ask.stage, it.layer) == (stage, layer)]
        asks = [it for it, _ in reached]
        return cls._of(stage, layer, asks, [it for it in asks if it.layer == layer], [it for _, it in reached])

    @classmethod
    def _of(
        cls, stage: Pass, layer: str, asks: Sequence[Ask], answered: Sequence[Ask], times: Sequence[float]
    ) -> Tally:
        return cls(
            stage=stage,
            layer=layer,
            asked=len(asks),
            targets=sum(it.has_target for it in asks),
            hits=sum(it.result == "hit" for it in answered),
            wrong=sum(it.result == "wrong" for it in answered),
            median_ms=round(statistics.median(times or [0]), 1),
        )

    @property
    def hit_rate(self) -> float:
        return self.hits / max(self.targets, 1)


class GroundingReport(SuiteReport):
    part: str = ""
    cases: int = 0
    totals: list[Tally] = Field(default_factory=list)
    layers: list[Tally] = Field(default_factory=list)
    without: list[Tally] = Field(default_factory=list)
    """The totals with one layer switched off."""
    lookup_ms: dict[int, float] = Field(default_factory=dict)
    """By the number of sightings that are stored."""
    asks: list[Ask] = Field(default_factory=list)
