"""Grounding's memory. It proposes, the live screen decides, and a store that fails costs only the saving."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pilot.core.element import Element
from pilot.core.errors import PilotError
from pilot.core.geometry import Box, Point
from pilot.core.secrets import Secrets
from pilot.grounding.reading.aliases import gist_of, kinds_in, sense_of
from pilot.grounding.reading.reader import read_described
from pilot.grounding.reading.words import lexicon, words_of
from pilot.grounding.recognition import Scope, Thing, recognised, sighting_of, wording_of
from pilot.grounding.search import Answer, Search
from pilot.perception.observation import Observation
from pilot.storage.sightings import Sighting, Sightings

TRUSTED_FROM = 0.5
_MOST_CHECKED = 8

log = logging.getLogger("pilot")


class Recollection:
    def __init__(self, sightings: Callable[[], Sightings], secrets: Secrets, run_id: str | None = None):
        """The store is opened when it is first needed."""
        self._sightings = sightings
        self._secrets = secrets
        self._run_id = run_id

    def in_application(self, search: Search) -> list[Sighting]:
        """The trusted sightings in these words, on any screen."""
        with _forgiving():
            if scope := Scope.of(search.snapshot):
                found = self._sightings().worded(scope.window.app, scope.site, wording_of(search.description))
                return [it for it in found if it.confidence >= TRUSTED_FROM]
        return []

    def on_screen(self, search: Search) -> list[Sighting]:
        """The trusted sightings on this screen whose gist is among the description's words."""
        senses = {*map(sense_of, words_of(search.description))}
        words = {it.split()[0] for it in senses - lexicon().filler} | {*wording_of(search.description).split()[:1]}
        with _forgiving():
            if scope := Scope.of(search.snapshot):
                found = self._sightings().on_screen(scope.window.app, scope.site, scope.screen, sorted(words))
                trusted = (it for it in found if it.confidence >= TRUSTED_FROM)
                return [it for it in trusted if senses.issuperset(map(sense_of, gist_of(words_of(it.description))))]
        return []

    def hit(
        self, description: str, point: Point, seen: Observation, layer: str, earlier: Sequence[Sighting] = ()
    ) -> None:
        """`earlier` are the sightings that led there."""
        if self._secrets.occur_in(description) or not (sighting := sighting_of(description, point, seen, layer)):
            return
        # Secrets are painted over where they can be read, but OCR may have misread one.
        if self._secrets.values and not sighting.target.role:
            return
        same = next((it for it in earlier if it.wording == sighting.wording), sighting)
        with _forgiving():
            self._sightings().hit(
                sighting.model_copy(update={"run_id": self._run_id, "thing": same.thing, "layer": same.layer})
            )

    def miss(self, sightings: Sequence[Sighting]) -> None:
        with _forgiving():
            for sighting in {it.identity: it for it in sightings}.values():
                self._sightings().miss(sighting)


def borne_out(search: Search, sightings: Sequence[Sighting], reach: Box | None) -> Answer:
    """What the description means, if the things that are still on screen go by the words that they were found by."""
    scope, wording = Scope.of(search.snapshot), wording_of(search.description)
    if scope is None or not sightings:
        return Answer()
    checked = [
        *{(it.identity, it.target.box, it.circumstances.model_dump_json()): it for it in reversed(sightings)}.values()
    ]
    things = {
        thing: it
        for it in checked[-_MOST_CHECKED:]
        if (thing := recognised(it, search.observation, scope.window, reach))
    }
    chosen = [it for it in things if things[it].wording == wording]
    if not chosen and things:
        return _by_aliases(search, things, scope)
    if len(chosen) != 1:
        return Answer(sightings=tuple(it for it in sightings if it.wording == wording))
    (thing,) = chosen
    return Answer(
        thing.point(search.snapshot), thing.element, round(things[thing].confidence, 2), sightings=(things[thing],)
    )


def _by_aliases(search: Search, things: dict[Thing, Sighting], scope: Scope) -> Answer:
    """The description has a sighting's gist, and the rest of it has to be true of the screen."""
    snapshot = search.snapshot
    elements = {it.element or _drawn(it, things[it], scope): it for it in things}
    drawn = [element for element, thing in elements.items() if thing.element is None]
    aliases = {element: words_of(things[it].description) for element, it in elements.items()}
    one = read_described(search.description, replace(snapshot, elements=(*snapshot.elements, *drawn)), aliases).one
    if one is None:
        return Answer()
    thing = elements.get(one, Thing(one.box, one))
    confidence = round(min(it.confidence for it in things.values()), 2)
    return Answer(thing.point(snapshot), thing.element, confidence, sightings=tuple(things.values()))


def _drawn(thing: Thing, sighting: Sighting, scope: Scope) -> Element:
    """A thing that only the pixels show is what it was called: a slider is not recalled as a button."""
    kinds = kinds_in(words_of(sighting.description))
    role = "button" if not kinds or kinds & {"button", "icon"} else min(kinds)
    return Element(role, "", thing.box, window=scope.window.id)


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except PilotError as error:
        log.warning("Grounding goes on without its memory. %s", error)
