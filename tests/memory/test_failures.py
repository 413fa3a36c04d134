from dataclasses import replace

from pilot.memory.failures import warnings_for
from pilot.storage.failures import FailureStore
from tests.support.episodes import did, remembered
from tests.support.events import observed

DEAD = did("click", "button", "Export", outcome="no_effect")
SCREEN = observed("now", text="Export").snapshot


def warnings(home, screen=SCREEN):
    with FailureStore(home) as store:
        return warnings_for(store, screen)


def test_a_second_failure_makes_a_warning_and_a_success_ends_it(home):
    remembered(home, "a", "Export it", DEAD, status="stuck")
    assert warnings(home) == []
    remembered(home, "b", "Export that", DEAD, status="stuck")
    (warning,) = warnings(home)
    assert 'click on button "Export" had no effect the last 2 times' in warning
    remembered(home, "c", "Export it", DEAD, did("click", "button", "Export"))
    assert warnings(home) == []


def test_a_warning_is_given_only_where_its_target_is_in_view(home):
    remembered(home, "a", "Export it", DEAD, DEAD)
    other_app = replace(SCREEN, windows=(replace(SCREEN.windows[0], app="viewer"),))
    elsewhere = observed("now", text="Print").snapshot, other_app, replace(SCREEN, url="https://example.org/")
    assert [len(warnings(home, it)) for it in (SCREEN, *elsewhere)] == [1, 0, 0, 0]


def test_refusals_and_what_rightly_shows_nothing_are_no_failures(home, memory):
    quiet = did("click", "textbox", "Name", "no_effect"), did("press", outcome="no_effect", key="ctrl+c")
    remembered(home, "a", "Copy it", *[*quiet, did("click", "button", "Export", "refused")] * 2)
    assert memory.failures() == []


def test_a_resumed_run_is_counted_once_and_its_values_are_left_out(home, memory):
    failed = did("type", "textbox", "Total", "failed", 'The field holds "Ada \\" Lovelace", 1250.', text="Ada")
    for _ in range(2):
        remembered(home, "a", "Fill it", failed)
    (pattern,) = memory.failures("total")
    assert (pattern.times, pattern.runs, pattern.detail, memory.count()) == (2, 1, "The field holds …, ….", 1)
    memory.forget_failure(pattern.id)
    assert memory.failures() == []
