"""Search and forget what Pilot has learned."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query

from pilot.api.routes.tasks import Limit
from pilot.api.service import TheService
from pilot.api.wire import NotFoundError, Text
from pilot.core.errors import UsageError
from pilot.memory.recollection import Memory
from pilot.storage.episodes import Episode
from pilot.storage.failures import FailurePattern
from pilot.storage.sightings import Sighting

router = APIRouter(prefix="/memory", tags=["Memory"])

Search = Annotated[Text, Query(max_length=1000)]


@router.get("/episodes")
def list_episodes(service: TheService, search: Search = "", limit: Limit = 50) -> list[Episode]:
    """Newest first, or with `search` the best first. Deleting its task forgets one."""
    with Memory(service.home, service.settings.memory) as memory:
        return [*(memory.search(search, limit) if search.strip() else memory.episodes(limit))]


@router.get("/sightings")
def list_sightings(service: TheService, search: Search = "", limit: Limit = 50) -> list[Sighting]:
    """What descriptions turned out to mean, and where those things were."""
    with Memory(service.home, service.settings.memory) as memory:
        return memory.sightings(search, limit)


@router.get("/failures")
def list_failures(service: TheService, search: Search = "", limit: Limit = 50) -> list[FailurePattern]:
    """Actions that have failed more than once, the most frequent first."""
    with Memory(service.home, service.settings.memory) as memory:
        return memory.failures(search)[:limit]


@router.delete("/sightings/{number}", status_code=204)
def forget_sighting(number: int, service: TheService) -> None:
    _forget(service, Memory.forget_sighting, number)


@router.delete("/failures/{number}", status_code=204)
def forget_failure(number: int, service: TheService) -> None:
    _forget(service, Memory.forget_failure, number)


def _forget(service: TheService, forget: Callable[[Memory, int], None], number: int) -> None:
    with Memory(service.home, service.settings.memory) as memory:
        try:
            forget(memory, number)
        except UsageError as error:
            raise NotFoundError(str(error)) from None
