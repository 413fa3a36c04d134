from hypothesis import given
from hypothesis import strategies as st

from pilot.core.geometry import Box, Point, Size, Viewport

LIMIT = Size(1280, 800)
sizes = st.builds(Size, st.integers(200, 8192), st.integers(200, 8192))
boxes = st.builds(Box, st.integers(-20, 20), st.integers(-20, 20), st.integers(1, 20), st.integers(1, 20))


def pixels(box):
    return {(x, y) for x in range(box.x, box.right) for y in range(box.y, box.bottom)} if box else set()


def test_a_point_on_a_shrunken_4k_screen_is_scaled_back():
    viewport = Viewport.fitting(Size(3840, 2160), LIMIT)
    assert viewport.image == (1280, 720)
    assert viewport.to_screen(Point(1000, 600)) == (3000, 1800)


@given(st.integers(200, 1280), st.integers(200, 800))
def test_a_screen_within_the_limit_is_not_scaled(width, height):
    assert Viewport.fitting(Size(width, height), LIMIT).image == (width, height)


@given(sizes, st.floats(0, 0.999), st.floats(0, 0.999))
def test_each_point_of_the_image_lies_on_the_screen_and_maps_back(screen, across, down):
    viewport = Viewport.fitting(screen, LIMIT)
    point = Point(int(across * viewport.image.width), int(down * viewport.image.height))
    on_screen = viewport.to_screen(point)
    assert max(viewport.image) <= 1280
    assert Box(0, 0, *screen).contains(on_screen)
    assert all(abs(a - b) <= 1 for a, b in zip(viewport.to_image(on_screen), point, strict=True))


@given(boxes, boxes)
def test_box_arithmetic_agrees_with_sets_of_pixels(first, second):
    assert pixels(first.intersection(second)) == pixels(first) & pixels(second)
    assert set().union(*map(pixels, first.without(second))) == pixels(first) - pixels(second)
    assert first.encloses(second) == (pixels(second) <= pixels(first))
    assert first.contains(first.center)
