"""A whole caption, with a role and a place if need be, among the elements of the tree."""

from __future__ import annotations

from pilot.core.settings.grounding import LayerName
from pilot.grounding.search import Answer, Search


class Accessibility:
    name: LayerName = "accessibility"

    async def answer(self, search: Search) -> Answer:
        return Answer.of(search.literal, search.snapshot)
