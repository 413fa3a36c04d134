"""All that Pilot has learned from its runs, for whoever wants to read it or forget it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pilot.core.errors import UsageError
from pilot.core.settings import MemorySettings
from pilot.memory.embeddings import NoEncoderError, Notify, encoder_for
from pilot.memory.episodic import Step, steps_in
from pilot.memory.search import Match, embed_new, search
from pilot.memory.words import storable
from pilot.storage.episodes import Episode, EpisodeStore
from pilot.storage.failures import FailurePattern, FailureStore
from pilot.storage.runs import RunStore
from pilot.storage.sightings import Sighting, Sightings

log = logging.getLogger("pilot")


class Memory:
    """Every call blocks, and threads that share one must take turns. `run` is an id, a prefix of one, or `last`."""

    def __init__(self, home: Path, settings: MemorySettings, notify: Notify = log.warning):
        """`notify` is told of a download, and of a search that has to do without its model."""
        self._settings, self._notify = settings, notify
        with ExitStack() as stores:
            self._runs = stores.enter_context(RunStore(home))
            self._episodes = stores.enter_context(EpisodeStore(home))
            self._failures = stores.enter_context(FailureStore(home))
            self._sightings = stores.enter_context(Sightings(home))
            self._stores = stores.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stores.close()

    def count(self) -> int:
        return self._episodes.count()

    def episodes(self, limit: int = 50, offset: int = 0) -> list[Episode]:
        """Newest first."""
        return self._episodes.newest(limit, offset)

    def search(self, text: str, limit: int = 10) -> list[Match]:
        """Best first. The first search by meaning loads the model, and may download it."""
        try:
            encoder = encoder_for(self._settings, self._notify) if self.count() else None
        except NoEncoderError as error:
            encoder = None
            self._notify(f"Searching by words alone. {error}")
        if encoder:
            embed_new(self._episodes, encoder, None)
        return search(self._episodes, text, limit, encoder)

    def episode(self, run: str) -> Episode:
        run_id = self._runs.resolve(run)
        if (episode := self._episodes.of_run(run_id)) is None:
            raise UsageError(f"Run {run_id} has no episode. `pilot memory list` shows those that have.")
        return episode

    def steps(self, run: str) -> list[Step]:
        return steps_in(self._runs.events(self.episode(run).steps_of, elements=False))

    def failures(self, text: str = "") -> list[FailurePattern]:
        """The most frequent first. `text` is looked for in the application, the site and the target's name."""
        return [it for it in self._failures.patterns() if text.lower() in f"{it.app} {it.site} {it.name}".lower()]

    def sightings(self, text: str, limit: int) -> list[Sighting]:
        return self._sightings.list(text, limit)

    def count_sightings(self) -> int:
        return self._sightings.count()

    def forget(self, run: str) -> str:
        """Delete a run that is not live, with all that was derived from it. Returns its id."""
        return self.forget_runs([run])[0]

    def forget_runs(self, runs: Sequence[str]) -> list[str]:
        """If one is unknown or live, none is deleted."""
        run_ids = list(dict.fromkeys(map(self._runs.resolve, runs)))
        self._runs.delete(*run_ids)
        return run_ids

    def forget_all(self) -> list[str]:
        """Returns the ids of the runs, of which live ones are spared."""
        self._sightings.forget_all()
        self._runs.erase_remains()
        return self._runs.prune(keep=0)

    def forget_app(self, app: str) -> None:
        if not self._failures.forget_app(storable(app)) + self._sightings.forget_app(storable(app)):
            raise UsageError(f"Nothing is known of {app[:80]!r}. `pilot memory list` shows the applications.")
        self._runs.erase_remains()

    def forget_failure(self, pattern_id: int) -> None:
        self._forget_one("failure pattern", pattern_id, self._failures.forget)

    def forget_sighting(self, sighting_id: int) -> None:
        self._forget_one("sighting", sighting_id, self._sightings.forget)

    def _forget_one(self, kind: str, number: int, forget: Callable[[int], int]) -> None:
        if not (0 < number < 2**63 and forget(number)):
            raise UsageError(f"There is no {kind} {number}. `pilot memory list` shows them.")
        self._runs.erase_remains()
