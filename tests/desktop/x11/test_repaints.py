from hypothesis import given
from hypothesis import strategies as st

from pilot.core.geometry import Box
from pilot.desktop.x11.repaints import HISTORY, MAX_BOXES, Repaints

SCREEN = Box(0, 0, 1000, 1000)
SMALL = Box(10, 10, 20, 20)
boxes = st.builds(Box, st.integers(0, 900), st.integers(0, 900), st.integers(1, 100), st.integers(1, 100))


def ticking(box, period, frames, *, by_input=False):
    repaints = Repaints()
    for frame in range(frames):
        if by_input:
            repaints.input_time = frame * period - 0.001
        repaints.add(box, frame * period)
    return repaints


@given(st.lists(boxes, max_size=20), st.lists(boxes, max_size=150))
def test_the_boxes_cover_all_that_was_repainted_after_a_mark(before, after):
    repaints = Repaints()
    for box in before:
        repaints.add(box, 0)
    mark = repaints.mark
    for box in after:
        repaints.add(box, 1)
    reported = repaints.boxes(mark, SCREEN)
    assert len(reported) <= MAX_BOXES
    assert all(any(cover.encloses(box) for cover in reported) for box in after)


def test_a_forgotten_or_unknown_mark_gives_the_whole_screen():
    repaints = ticking(SMALL, 5, HISTORY + 1)
    assert repaints.boxes(0, SCREEN) == repaints.boxes(repaints.mark + 1, SCREEN) == [SCREEN]
    assert repaints.boxes(1, SCREEN) == [SMALL]


def test_spinners_and_clocks_are_ignored_only_after_they_were_recognised():
    for period in (0.016, 0.1, 1):
        repaints = ticking(SMALL, period, 50)
        mark = repaints.mark
        repaints.add(SMALL, 50 * period)
        assert repaints.last_change(mark) is None
        assert repaints.last_change(0) == 50 * period
        assert repaints.boxes(mark, SCREEN) == [SMALL]


def test_a_large_animation_an_echo_of_input_and_a_spinner_that_starts_again_are_changes():
    for repaints, box, now in (
        (ticking(SCREEN, 0.1, 50), SCREEN, 5),
        (ticking(SMALL, 0.1, 50, by_input=True), SMALL, 5),
        (ticking(SMALL, 0.1, 50), SMALL, 8),
    ):
        mark = repaints.mark
        repaints.add(box, now)
        assert repaints.last_change(mark) == now
