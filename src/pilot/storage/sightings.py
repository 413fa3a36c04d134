"""What descriptions turned out to mean. Each run has rows of its own, which go when the run is deleted."""

from __future__ import annotations

import builtins
import json
import time
from collections.abc import Iterable

from pydantic import BaseModel, Field

from pilot.core.target import Target
from pilot.storage.database import Tables, errors_explained, transaction

FIRST_CONFIDENCE = 0.7
_DOUBT_LEFT_BY_A_HIT = 0.6
_KEPT_AFTER_A_MISS = 0.5
_FORGOTTEN_BELOW = 0.1
# These bound a lookup, however much is stored.
_MOST_LOOKED_UP, _MOST_ROWS_OF_ONE_THING = 20, 10
_SAME_THING = "app = ? AND site = ? AND wording = ? AND thing = ?"
_SEARCH = "instr(lower(description || ' ' || app || ' ' || site), lower(?))"


class Circumstances(BaseModel):
    """Digests of what made the words mean that thing. They mean it again only where these still hold."""

    cues: list[str] = []
    """The texts on screen that shared a word with the description, and how they lay to the thing."""
    company: list[str] = []
    """The other things that looked much like it, and the controls among the cues."""
    contents: str = ""
    """The whole window, where the words counted, gave a position or picked one of several look-alikes."""


class Sighting(BaseModel):
    id: int = 0
    run_id: str | None = None
    """None if it comes from `act` or `locate`."""
    app: str
    site: str = ""
    """In a browser, the page's host."""
    screen: str
    """A key for the window's layout."""
    wording: str
    """The description's words, in a form that its rewordings share."""
    thing: str
    """A key that all sightings of one element share."""
    description: str
    layer: str
    """The one that found it."""
    target: Target
    """Its box is counted from the corner of its window."""
    circumstances: Circumstances = Circumstances()
    hits: int = 1
    """In this run, since the last miss."""
    confidence: float = FIRST_CONFIDENCE
    at: float = Field(default_factory=time.time)
    patch: bytes = Field(default=b"", exclude=True, repr=False)
    """A PNG of a thing that has no name."""

    @property
    def identity(self) -> tuple[str, str, str, str]:
        return self.app, self.site, self.wording, self.thing


_COLUMNS = tuple(Sighting.model_fields)
_AS_JSON = ("target", "circumstances")


class Sightings(Tables):
    def list(self, search: str = "", limit: int = 50, offset: int = 0) -> builtins.list[Sighting]:
        """Newest first. `search` is plain text to be found in the description, the application or the site."""
        return self._newest(_SEARCH, search, limit=limit, offset=offset)

    def count(self, search: str = "") -> int:
        return int(self._rows(f"SELECT count(*) FROM sightings WHERE {_SEARCH}", search)[0][0])

    def forget(self, sighting_id: int) -> int:
        """Other runs' sightings of that thing by those words go too. Each `forget` returns how many rows went."""
        chosen = "SELECT app, site, wording, thing FROM sightings WHERE id = ?"
        return self._delete(f"(app, site, wording, thing) IN ({chosen})", str(sighting_id))

    def forget_app(self, app: str) -> int:
        return self._delete("app = ? COLLATE NOCASE", app)

    def forget_all(self) -> int:
        return self._delete("true")

    def prune(self, before: float) -> int:
        """Forget those that were last seen before this time, in seconds since the epoch."""
        return self._delete("at < ?", before)

    def worded(self, app: str, site: str, wording: str) -> builtins.list[Sighting]:
        return self._newest("app = ? AND site = ? AND wording = ?", app, site, wording, limit=_MOST_LOOKED_UP)

    def on_screen(self, app: str, site: str, screen: str, words: Iterable[str]) -> builtins.list[Sighting]:
        """Those whose wording starts with one of the words."""
        condition = "app = ? AND site = ? AND screen = ? AND first_word = ?"
        return [it for word in words for it in self._newest(condition, app, site, screen, word, limit=_MOST_LOOKED_UP)]

    def hit(self, sighting: Sighting) -> None:
        """Keep a sighting, with more confidence than the last one of that thing had."""
        own = f"{_SAME_THING} AND screen = ? AND run_id IS ?", *sighting.identity, sighting.screen, sighting.run_id
        with errors_explained(self.home), transaction(self._db):
            hits = 1 + sum(it.hits for it in self._newest(*own, limit=1))
            earlier = self._newest(_SAME_THING, *sighting.identity, limit=_MOST_ROWS_OF_ONE_THING)
            confidence = 1 - (1 - earlier[0].confidence) * _DOUBT_LEFT_BY_A_HIT if earlier else FIRST_CONFIDENCE
            if not self._delete(*own) and len(earlier) == _MOST_ROWS_OF_ONE_THING:
                self._delete("id = ?", earlier[-1].id)
            self._insert([sighting.model_copy(update={"hits": hits, "confidence": confidence})])

    def miss(self, sighting: Sighting) -> None:
        with errors_explained(self.home), transaction(self._db):
            self._db.execute(
                f"UPDATE sightings SET hits = 0, confidence = confidence * ? WHERE {_SAME_THING}",
                (_KEPT_AFTER_A_MISS, *sighting.identity),
            )
            self._delete(f"{_SAME_THING} AND confidence < ?", *sighting.identity, _FORGOTTEN_BELOW)

    def add(self, sightings: Iterable[Sighting]) -> None:
        """Keep many, just as they are."""
        with errors_explained(self.home), transaction(self._db):
            self._insert(sightings)

    def _insert(self, sightings: Iterable[Sighting]) -> None:
        self._db.executemany(
            f"INSERT INTO sightings ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})",
            (
                dict(it, id=None)
                | {name: getattr(it, name).model_dump_json(exclude_defaults=True) for name in _AS_JSON}
                for it in sightings
            ),
        )

    def _newest(self, condition: str, *values: object, limit: int, offset: int = 0) -> builtins.list[Sighting]:
        query = f"SELECT {', '.join(_COLUMNS)} FROM sightings WHERE {condition} ORDER BY at DESC LIMIT ? OFFSET ?"
        rows = (dict(zip(_COLUMNS, row, strict=True)) for row in self._rows(query, *values, limit, offset))
        return [Sighting.model_validate(row | {name: json.loads(row[name]) for name in _AS_JSON}) for row in rows]

    def _delete(self, condition: str, *values: object) -> int:
        with errors_explained(self.home):
            return self._db.execute(f"DELETE FROM sightings WHERE {condition}", values).rowcount
