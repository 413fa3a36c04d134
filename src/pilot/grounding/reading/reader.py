"""Find what a description means by its words, or else by counting, or else by a neighbour."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from pilot.core.element import CONTROL_ROLES, Element, Snapshot
from pilot.grounding.description import MAX_DESCRIPTION_LENGTH
from pilot.grounding.reading.choosing import best_fits
from pilot.grounding.reading.fitting import Fit
from pilot.grounding.reading.ordinals import counted, ordinal_in
from pilot.grounding.reading.profiles import profiles_of
from pilot.grounding.reading.relations import Relation, neighbours, relations_in
from pilot.grounding.reading.words import Words, words_of
from pilot.perception.matcher import Match
from pilot.perception.wording import is_sheet_cell

# More is not a description, and the work grows with it.
_MOST_WORDS = 40
_COLUMN, _ROW, _JOIN = r"column (?P<column>[a-z]{1,3})\b", r"row (?P<row>\d{1,7})\b", r",? (?:of |in |and )?"
_ADDRESSES = (re.compile(_COLUMN + _JOIN + _ROW, re.I), re.compile(_ROW + _JOIN + _COLUMN, re.I))


def read_described(description: str, snapshot: Snapshot, aliases: Mapping[Element, Words] | None = None) -> Match:
    """`aliases` are further names that elements are known by."""
    description = description[:MAX_DESCRIPTION_LENGTH]
    if len(words_of(description)) > _MOST_WORDS:
        return Match()
    for pattern in _ADDRESSES:
        description = pattern.sub(r"cell \g<column>\g<row>", description)
    # A sheet shows hundreds of empty cells, and few descriptions are about them.
    if not re.search(r"cell|\d", description, re.I):
        snapshot = replace(
            snapshot, elements=tuple(it for it in snapshot.elements if it.value or not is_sheet_cell(it))
        )
    reader = _Reader(snapshot, aliases or {})
    fits = reader.best(description)
    # A kind alone may be the caption of something that is not there, as in "the Type field".
    if len(fits) == 1 and not (fits[0].rank.words or fits[0].has_state):
        return Match()
    found = _elements(fits) or reader.by_count(description)
    for relation in relations_in(description) if not found else ():
        found += reader.by_relation(relation)
    return Match(tuple(dict.fromkeys(found)))


class _Reader:
    def __init__(self, snapshot: Snapshot, aliases: Mapping[Element, Words]):
        self._everything = snapshot.elements
        self._profiles = profiles_of(snapshot, aliases)

    def best(self, description: str) -> list[Fit]:
        return best_fits(words_of(description), self._profiles)

    def by_count(self, description: str) -> list[Element]:
        if (ordinal := ordinal_in(words_of(description))) is None:
            return []
        things = _elements(best_fits(ordinal.rest, self._profiles))
        return counted(ordinal, things, self._everything) if len(things) > 1 else []

    def by_relation(self, relation: Relation) -> list[Element]:
        fits = self.best(relation.thing)
        things = _elements(fits) or self.by_count(relation.thing)
        is_named = not fits or any(it.rank.words for it in fits)
        found = things
        for description, sides in relation.anchors:
            anchor = self._anchor(description, {it.role for it in things})
            if not anchor or not things:
                return []
            if len(anchor) > 1 and {"left", "right"} & {*sides} and (own := [it for it in anchor if it in things]):
                # "The box next to Email" is the one that has this label.
                near = own
            elif is_named:
                # Past the next heading comes another card.
                near = neighbours(
                    things, anchor, sides, [it for it in self._everything if it.role == anchor[0].role == "heading"]
                )
            else:
                near = neighbours(things, anchor, sides, [it for it in self._everything if it.role in CONTROL_ROLES])
            found = [it for it in found if it in near]
        return found

    def _anchor(self, description: str, roles: set[str]) -> list[Element]:
        """One element, and its label if that is drawn apart from it. Nothing if there are several."""
        found = _elements(self.best(description))
        found = [it for it in found if it.role in roles] or found
        if len(found) != 1:
            return []
        (one,) = found
        labels = (it for it in self._everything if it.role == "text" and it.window == one.window and it is not one)
        return [one, *(it for it in labels if it.name == one.caption and one.box.y <= it.box.center.y < one.box.bottom)]


def _elements(fits: list[Fit]) -> list[Element]:
    return [it.profile.element for it in fits]
