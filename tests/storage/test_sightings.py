import subprocess
import sys

import pytest

from pilot.core.geometry import Box
from pilot.core.target import Target
from pilot.storage.sightings import Sighting, Sightings

WRITER = """
import sys, pathlib
from pilot.storage.sightings import Sighting, Sightings
with Sightings(pathlib.Path(sys.argv[1])) as store:
    for _ in range(40):
        store.hit(Sighting.model_validate_json(sys.argv[2]))
"""


def sighting(wording="bin", **details):
    known = {"app": "Editor", "screen": "s", "thing": "t", "description": f"The {wording}", "layer": "vision"}
    return Sighting(wording=wording, target=Target(box=Box(0, 0, 9, 9)), **known | details)


@pytest.fixture
def store(tmp_path):
    with Sightings(tmp_path) as sightings:
        yield sightings


def test_confidence_rises_on_a_hit_and_decays_on_a_miss_until_it_is_forgotten(store):
    confidences = []
    for step in (store.hit, store.hit, store.miss, store.miss, store.miss, store.miss):
        step(sighting())
        confidences += [round(it.confidence, 3) for it in store.list()]
    assert confidences == pytest.approx([0.7, 0.82, 0.41, 0.205, 0.1025], abs=0.001)


def test_they_are_listed_searched_and_forgotten(store):
    store.add(
        [
            sighting(at=1),
            sighting(at=2, screen="other"),
            sighting("100%", at=3),
            sighting("bell", app="Mail", at=4),
            sighting("cog", at=5),
        ]
    )
    assert [it.at for it in store.list(limit=2, offset=1)] == [4, 3]
    assert [store.count(it) for it in ("BIN", "%", "mail")] == [2, 1, 1]
    assert store.forget(store.list("bin")[0].id) == 2
    assert [store.forget(10**30), store.forget_app("mail"), store.prune(4), store.forget_all()] == [0, 1, 1, 1]


def test_no_hit_is_lost_when_processes_write_at_once(store, tmp_path):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, sighting().model_dump_json()]) for _ in range(2)
    ]
    assert [it.wait(120) for it in writers] == [0, 0]
    assert [it.hits for it in store.list()] == [80]


def test_a_lookup_does_the_same_work_with_ten_times_the_sightings(store):
    def steps():
        counted = []
        store._db.set_progress_handler(lambda: counted.append(1), 1)
        assert len(store.worded("Editor", "", "icon7") + store.on_screen("Editor", "", "s", ["icon7"])) == 2
        store._db.set_progress_handler(None, 1)
        return len(counted)

    store.add(sighting(f"icon{it}") for it in range(100))
    few = steps()
    store.add(sighting(f"icon{it}") for it in range(100, 1000))
    assert steps() <= few
