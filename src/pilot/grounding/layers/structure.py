"""Synonyms, pictures' names, rows, cards, counting and neighbours, among the elements that have been read."""

from __future__ import annotations

from pilot.core.settings.grounding import LayerName
from pilot.grounding.reading.reader import read_described
from pilot.grounding.search import Answer, Search

CONFIDENCE = 0.9


class Structure:
    name: LayerName = "structure"

    async def answer(self, search: Search) -> Answer:
        match = read_described(search.description, search.snapshot)
        # In a window with no tree, the OCR layer makes out more than the bare lines of text here.
        if any(it.source == "ocr" for it in match.found) and search.bare_window:
            return Answer()
        return Answer.of(match, search.snapshot, CONFIDENCE)
