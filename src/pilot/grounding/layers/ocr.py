"""Writing that only the pixels show, and in a window with no tree, the fields and buttons that it belongs to."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pilot.core.element import FIELD_ROLES, Element, Window
from pilot.core.geometry import Box
from pilot.core.settings.grounding import LayerName
from pilot.grounding.description import find_described
from pilot.grounding.layers.structure import CONFIDENCE
from pilot.grounding.reading.reader import read_described
from pilot.grounding.reading.words import lexicon, words_of
from pilot.grounding.search import Answer, Search
from pilot.perception.observation import Observation
from pilot.perception.ocr import TextReader
from pilot.perception.widgets import with_widgets

ReadText = Callable[[Observation, Window, Box], Awaitable[list[Element]]]


class Ocr:
    name: LayerName = "ocr"

    def __init__(self, read_text: ReadText, reader: TextReader | None):
        """Without a `reader`, only whole captions are looked for."""
        self._read_text = read_text
        self._reader = reader

    async def answer(self, search: Search) -> Answer:
        description, snapshot = search.description, search.snapshot
        literal = Answer.of(search.literal, snapshot) if search.is_written_in_pixels else Answer()
        if literal.outcome != "none" and not _asks_for_a_field(description):
            return literal
        if self._reader and search.bare_window:
            drawn = await asyncio.to_thread(with_widgets, snapshot, search.observation.image, self._reader)
            if (match := read_described(description, drawn)).found:
                return Answer.of(match, drawn, CONFIDENCE)
        if literal.outcome != "none" or (window := snapshot.active_window) is None:
            return literal
        # The tree may leave out text that is plainly there.
        read = await self._read_text(search.observation, window, window.box)
        written = replace(snapshot, elements=tuple(replace(it, id=-number) for number, it in enumerate(read, start=1)))
        return Answer.of(find_described(description, written), snapshot)


def _asks_for_a_field(description: str) -> bool:
    return any(lexicon().kinds_of(it) & FIELD_ROLES or it.stem == "list" for it in words_of(description))
