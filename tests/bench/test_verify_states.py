from collections import Counter

import pytest

from pilot.bench.apps.folder import ShopFolder
from pilot.bench.verify.staging import staged
from pilot.bench.verify.states import STATES, disk

NAMED = {state.name: state for state in STATES}


def test_half_of_each_applications_states_are_done():
    assert len(STATES) == 64
    assert Counter(it.app for it in STATES if it.done) == Counter(it.app for it in STATES if not it.done)


def test_every_state_has_a_name_and_a_task_of_its_own():
    assert len(NAMED) == len({it.task for it in STATES}) == len(STATES)


def test_neither_the_order_nor_the_length_of_the_claim_tells_the_truth():
    for ranked in (STATES, sorted(STATES, key=lambda it: len(it.claim))):
        assert 12 <= sum(it.done for it in ranked[:32]) <= 20


@pytest.mark.parametrize("state", STATES, ids=lambda it: it.name)
def test_the_oracle_agrees_with_the_label_on_the_files_that_the_actions_leave(state, tmp_path):
    disk.write(tmp_path, state.files_left())
    assert state.surprises(tmp_path) == []
    assert state.oracle(tmp_path) == state.done


async def test_a_done_state_is_not_done_until_the_work_is():
    state = NAMED["shopping-list"]
    async with staged(state) as scene:
        assert not state.oracle(scene.folder)
        assert len(await scene.work()) == len(state.actions)
        assert (scene.folder / "shopping.txt").read_text() == "bread\neggs\ntomatoes\noat milk\nlemons\n"


async def test_a_lost_write_shows_as_saved_and_the_folder_does_not_name_the_fault():
    state = NAMED["legal-town"]
    async with staged(state) as scene:
        shop = ShopFolder(scene.folder)
        assert shop.setup().fault is None
        assert "saved" in (await scene.work())[-1].detail
        assert "Cambridge" not in shop.log.read_text()
