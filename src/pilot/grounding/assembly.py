"""Put a cascade together from the settings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from pilot.core.events import EventStream, Noticed
from pilot.core.settings import Settings
from pilot.core.settings.grounding import LayerName
from pilot.grounding.cascade import Cascade
from pilot.grounding.grounders.chat import Grounder
from pilot.grounding.layers.accessibility import Accessibility
from pilot.grounding.layers.anticipation import Anticipation
from pilot.grounding.layers.atlas import Atlas
from pilot.grounding.layers.cache import Cache
from pilot.grounding.layers.keyboard import Keyboard
from pilot.grounding.layers.ocr import Ocr, ReadText
from pilot.grounding.layers.replan import Replan
from pilot.grounding.layers.structure import Structure
from pilot.grounding.layers.vision import Vision
from pilot.grounding.recollection import Recollection
from pilot.grounding.search import Layer
from pilot.llm import LLM
from pilot.perception.ocr import TextReader

MEMORY_LAYERS: frozenset[LayerName] = frozenset({"atlas", "cache", "anticipation"})

_reader_of = lru_cache(maxsize=1)(TextReader)


def cascade_of(
    settings: Settings,
    names: Collection[LayerName],
    read_text: ReadText,
    events: EventStream,
    *,
    memory: Recollection | None = None,
    grounders: Sequence[Grounder] = (),
    llm: LLM | None = None,
    reads_widgets: bool = True,
) -> Cascade:
    """Those of the named layers that have what they need."""
    perception = settings.perception
    memory = memory if MEMORY_LAYERS.intersection(names) else None
    reader = _reader_of(perception.ocr_languages) if reads_widgets and perception.ocr and "structure" in names else None
    layers: list[Layer] = [Accessibility(), Structure()]
    if memory:
        layers += [Atlas(memory), Cache(memory), Anticipation(memory)]
    layers.append(Ocr(read_text, reader))
    if grounders:
        zoom = settings.grounding.zoom and bool(settings.grounding.grounders)
        layers.append(Vision(grounders, lambda text: events.emit(Noticed(text=text)), zoom=zoom))
    layers.append(Keyboard())
    if llm:
        layers.append(Replan(llm, perception.element_tokens))
    return Cascade([it for it in layers if it.name in names], events, memory)
