"""The reasoning model proposes another way to the same end. It is held to one shortcut or one visible element."""

from __future__ import annotations

import re
from contextlib import suppress

from pilot.core.errors import InputRefusedError
from pilot.core.geometry import Viewport
from pilot.core.keys import parse_chord
from pilot.core.prompts import prompt
from pilot.core.settings.grounding import LayerName
from pilot.grounding.description import find_described
from pilot.grounding.search import Answer, Search, Way
from pilot.llm import LLM
from pilot.perception.listing import listing_of
from pilot.perception.wording import quoted

_PROPOSAL = re.compile(r"^(PRESS|CLICK): *(\S.{0,99}?)\s*$", re.M)
_CONFIDENCE = 0.5


class Replan:
    name: LayerName = "replan"

    def __init__(self, llm: LLM, element_tokens: int):
        self._llm = llm
        self._element_tokens = element_tokens

    async def answer(self, search: Search) -> Answer:
        if not search.may_detour:
            return Answer()
        size = search.snapshot.size
        listing = listing_of(search.snapshot, Viewport(size, size), self._element_tokens).text
        reply = await self._llm.complete(
            prompt("pilot.grounding", "replan", description=quoted(search.description), listing=listing)
        )
        way = _way_in(reply.text, search)
        return Answer(confidence=_CONFIDENCE if way else 0, way=way, cost_usd=reply.usage.cost_usd)


def _way_in(text: str, search: Search) -> Way | None:
    match _PROPOSAL.findall(text):
        case [("CLICK", caption)] if find_described(caption, search.snapshot).one:
            return Way(click=caption)
        case [("PRESS", keys)]:
            with suppress(InputRefusedError):
                parse_chord(keys)
                return Way(keys=keys)
    return None
