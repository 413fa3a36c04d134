import pytest

from pilot.core.geometry import Size
from pilot.grounding.vision import point_in

FULL_HD = Size(1920, 1080)


@pytest.mark.parametrize(
    ("answer", "grid"),
    [("(800, 500)", (1000, 1000)), ("[0.8,0.5]", (1, 1)), ('{"x": 1024, "y": 360}', (1280, 720))],
)
def test_each_configured_grid_gives_the_same_screen_point(answer, grid):
    assert point_in(answer, Size(*grid), FULL_HD) == (1536, 540)


@pytest.mark.parametrize("answer", ["NONE", "", "(0.5, 0.5) or (0.1, 0.1)", "(800, 500)", "(-0.1, 0.5)"])
def test_an_answer_that_is_absent_double_or_off_its_grid_gives_no_point(answer):
    assert point_in(answer, Size(1, 1), FULL_HD) is None
