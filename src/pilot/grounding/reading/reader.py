"""Find what a description means by its words, or else by counting, or else by a neighbour."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from pilot.core.element import CONTROL_ROLES, Element, Snapshot
from pilot.grounding.description import MAX_DESCRIPTION_LENGTH
from pilot.grounding.reading.aliases import gist_of, sense_of
from pilot.grounding.reading.choosing import best_fits
from pilot.grounding.reading.fitting import Fit
from pilot.grounding.reading.ordinals import counted, ordinal_in, with_page_numbers
from pilot.grounding.reading.profiles import profiles_of
from pilot.grounding.reading.quotations import quoted_in_part
from pilot.grounding.reading.relations import Relation, neighbours, relations_in
from pilot.grounding.reading.words import Words, lexicon, words_of
from pilot.perception.matcher import Match
from pilot.perception.wording import is_sheet_cell

# More is not a description, and the work grows with it.
_MOST_WORDS = 40
_COLLECTIONS = frozenset({"list", "grid", "sidebar", "panel"})
_COLUMN, _ROW, _JOIN = r"column (?P<column>[a-z]{1,3})\b", r"row (?P<row>\d{1,7})\b", r",? (?:of |in |and )?"
_ADDRESSES = (re.compile(_COLUMN + _JOIN + _ROW, re.I), re.compile(_ROW + _JOIN + _COLUMN, re.I))


def read_described(description: str, snapshot: Snapshot, aliases: Mapping[Element, Words] | None = None) -> Match:
    """`aliases` are further names that elements are known by."""
    description = description[:MAX_DESCRIPTION_LENGTH]
    if len(words_of(description)) > _MOST_WORDS:
        return Match()
    for pattern in _ADDRESSES:
        description = pattern.sub(r"cell \g<column>\g<row>", description)
    description = with_page_numbers(description)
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
        found += reader.by_relation(relation) or reader.by_collection(relation)
    found = found or quoted_in_part(description, reader.elements)
    return Match(tuple(dict.fromkeys(found)))


class _Reader:
    def __init__(self, snapshot: Snapshot, aliases: Mapping[Element, Words]):
        self._everything = snapshot.elements
        self._profiles = profiles_of(snapshot, aliases)
        self.elements = [it.element for it in self._profiles]

    def best(self, description: str) -> list[Fit]:
        return best_fits(words_of(description), self._profiles)

    def by_count(self, description: str) -> list[Element]:
        if (ordinal := ordinal_in(words_of(description))) is None:
            return []
        things = _elements(best_fits(ordinal.rest, self._profiles))
        return counted(ordinal, things, self._everything) if len(things) > 1 else []

    def by_relation(self, relation: Relation) -> list[Element]:
        thing = self._thing_of(relation)
        fits = self.best(thing)
        things = _elements(fits) or self.by_count(thing)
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

    def by_collection(self, relation: Relation) -> list[Element]:
        """Where the tree has no such list, "the filter above the brushes" is the filter of the brushes."""
        (anchor, sides), *others = relation.anchors
        last = words_of(anchor)[-1:]
        if others or not last or {"left", "right"} & {*sides} or self.best(anchor):
            return []
        is_collection = last[0].stem in _COLLECTIONS or last[0].is_plural
        if not is_collection or not any(
            sense_of(it) not in lexicon().kinds for it in gist_of(words_of(relation.thing))
        ):
            return []
        return _elements(self.best(f"{relation.thing} of {anchor}"))

    def _thing_of(self, relation: Relation) -> str:
        """What lies along one of the browser's own controls is the browser's too."""
        if not all("right" in sides or "left" in sides for _, sides in relation.anchors):
            return relation.thing
        anchors = [it for anchor, _ in relation.anchors for it in self.best(anchor)]
        is_the_browsers = anchors and all(it.profile.aside == "browser" for it in anchors)
        return f"{relation.thing} in the browser" if is_the_browsers else relation.thing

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
