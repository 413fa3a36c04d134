"""How a lookup's time grows with the sightings that are stored. All are of one application, which is the hard case."""

from __future__ import annotations

import statistics
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from pilot.core.geometry import Box
from pilot.core.target import Target
from pilot.storage.sightings import Sighting, Sightings

_SCREENS, _RUNS_TO_A_WORDING, _LOOKUPS = 20, 5, 200


def lookup_ms(sizes: Sequence[int]) -> dict[int, float]:
    """The median of what the atlas and the cache ask for one description. The stores take turns, so load is shared."""
    times: dict[int, list[float]] = {it: [] for it in sizes}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pilot-bench-")))
        stores = {it: stack.enter_context(Sightings(folder / str(it))) for it in sizes}
        for size, store in stores.items():
            store.add(map(_sighting, range(size)))
        for number in range(_LOOKUPS):
            wanted = _sighting(7 * number)
            for size, store in stores.items():
                started = time.perf_counter()
                store.worded(wanted.app, wanted.site, wanted.wording)
                store.on_screen(wanted.app, wanted.site, wanted.screen, wanted.wording.split())
                times[size].append(time.perf_counter() - started)
    return {size: round(1000 * statistics.median(it), 3) for size, it in times.items()}


def _sighting(number: int) -> Sighting:
    thing = number // _RUNS_TO_A_WORDING
    wording = f"icon{thing}"
    return Sighting(
        app="editor", screen=str(thing % _SCREENS), wording=wording, thing=str(thing), description=wording,
        layer="vision", target=Target(role="button", box=Box(0, 0, 30, 30)), patch=bytes(500),
    )  # fmt: skip
