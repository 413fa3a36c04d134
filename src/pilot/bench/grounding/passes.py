"""Ask a scene's descriptions cold, again, in other words, and after its layout has changed."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pilot.bench.grounding.cases import NOT_ASKED, Case, box_of
from pilot.bench.grounding.results import Ask, Pass, Result
from pilot.core.events import EventStream
from pilot.core.secrets import Secrets
from pilot.core.settings import Settings
from pilot.core.settings.grounding import LayerName
from pilot.grounding.assembly import cascade_of
from pilot.grounding.cascade import Cascade, Grounding
from pilot.grounding.layers.atlas import PROVEN_FROM
from pilot.grounding.layers.ocr import ReadText
from pilot.grounding.recollection import Recollection
from pilot.grounding.search import Search
from pilot.perception.observation import Observation
from pilot.storage.sightings import Sightings


@dataclass(frozen=True)
class Passes:
    cases: Sequence[Case]
    first: Observation
    changed: Observation
    read_text: ReadText

    async def asks(self, layers: Collection[LayerName]) -> list[Ask]:
        with tempfile.TemporaryDirectory(prefix="pilot-bench-") as home, Sightings(Path(home)) as sightings:
            memory = Recollection(lambda: sightings, Secrets())
            cascade = cascade_of(Settings(), layers, self.read_text, EventStream(), memory=memory)
            ask = partial(_ask, cascade)
            cold = [await ask("cold", it, it.wording, it.target, self.first) for it in self.cases]
            taught = [
                case for case, (it, found) in zip(self.cases, cold, strict=True) if self._teach(memory, case, it, found)
            ]
            repeated = [await ask("repeated", it, it.wording, it.target, self.first) for it in self.cases]
            warm = [await ask("warm", it, it.rewording, it.target, self.first) for it in self.cases]
            # Every other one is used often enough to enter the atlas.
            for case in taught[::2] * (PROVEN_FROM - 1):
                cascade.learn(await cascade.ground(Search(case.wording, self.first)), worked=True)
            changed = [
                await ask("changed", it, wording, it.changed_target, self.changed)
                for it in self.cases
                for wording in (it.rewording, it.wording)
                if it.changed_target != NOT_ASKED
            ]
        return [it for it, _ in (*cold, *repeated, *warm, *changed)]

    def _teach(self, memory: Recollection, case: Case, ask: Ask, found: Grounding) -> bool:
        """The label stands in for a vision model that is always right, and is asked only where one would be."""
        box = box_of(case.target, self.first.snapshot)
        if box is None or ask.result != "miss" or found.answer.rivals:
            return False
        memory.hit(case.wording, box.center, self.first, "vision")
        return True


async def _ask(
    cascade: Cascade, stage: Pass, case: Case, wording: str, target: str, seen: Observation
) -> tuple[Ask, Grounding]:
    found, box = await cascade.ground(Search(wording, seen)), box_of(target, seen.snapshot)
    result: Result = "miss" if box else "refused"
    if point := found.answer.point:
        result = "hit" if box and box.contains(point) else "wrong"
    ask = Ask(
        scene=case.scene, description=wording, stage=stage, result=result, has_target=box is not None,
        layer=found.layer, tries=list(found.tries),
    )  # fmt: skip
    return ask, found
