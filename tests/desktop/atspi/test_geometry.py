"""The arithmetic under the reader."""

import asyncio

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pilot.core.element import Window
from pilot.core.geometry import Box, Point, Size
from pilot.desktop.atspi.crowds import indices_within
from pilot.desktop.atspi.placing import Outline, largest_uncovered, place_all
from pilot.desktop.atspi.repaints import differences
from pilot.desktop.protocol import STRIP_HEIGHT, Frame

boxes = st.builds(Box, st.integers(0, 6), st.integers(0, 6), st.integers(1, 6), st.integers(1, 6))


@given(boxes, st.lists(boxes, max_size=3))
def test_the_visible_part_is_the_largest_that_nothing_covers(box, covers):
    parts = [
        Box.from_corners(left, top, right, bottom)
        for left in range(box.x, box.right)
        for right in range(left + 1, box.right + 1)
        for top in range(box.y, box.bottom)
        for bottom in range(top + 1, box.bottom + 1)
    ]
    free = [part for part in parts if not any(map(part.intersection, covers))]
    found = largest_uncovered(box, covers)
    assert found in free if free else found is None
    assert all(part.area <= found.area for part in free)


@given(st.integers(-2000, 2000), st.integers(-2000, 2000), st.sampled_from([1, 1.5, 2, 3]), st.booleans())
def test_a_window_is_placed_at_any_origin_and_scale(x, y, scale, knows_its_origin):
    area = Box(x, y, int(400 * scale), int(300 * scale))
    windows = [Window(1, "Other", Box(0, 0, 500, 100), Box(0, 0, 500, 100)), Window(2, "Form", area, area.grown(30))]
    own = Box(int(x / scale), int(y / scale), 400, 300) if knows_its_origin else Box(0, 0, 400, 300)
    placement = place_all([Outline("/form", "Form", own, False)], windows)["/form"]
    assert (placement.window, placement.scale) == (2, scale)
    assert placement.to_screen(own) == area


@given(st.lists(st.integers(10, 60), min_size=1, max_size=40), st.integers(1, 200), st.floats(0, 1))
def test_the_visible_rows_of_a_long_list_are_found_in_few_probes(heights, repeats, scrolled):
    bottoms = np.cumsum(heights * repeats).tolist()
    rows = [Box.from_corners(0, top, 100, bottom) for top, bottom in zip([0, *bottoms], bottoms, strict=False)]
    clip, probed = Box(0, int(bottoms[-1] * scrolled), 100, 400), []

    async def box_at(index):
        probed.append(index)
        return rows[index]

    loop = asyncio.new_event_loop()
    found = loop.run_until_complete(indices_within(len(rows), box_at, clip))
    loop.close()
    visible = {index for index, row in enumerate(rows) if row.intersection(clip)}
    assert visible <= set(found)
    assert len(probed) <= len(visible) + 45


@given(st.sets(st.builds(Point, st.integers(0, 79), st.integers(0, 59)), max_size=8))
def test_the_differences_between_two_frames_cover_each_changed_pixel(points):
    size, pixels = Size(80, 60), np.zeros((60, 80), np.uint32)

    def frame():
        return Frame(size, tuple(pixels[top : top + STRIP_HEIGHT].tobytes() for top in range(0, 60, STRIP_HEIGHT)))

    before = frame()
    for x, y in points:
        pixels[y, x] = 1
    found = differences(before, frame())
    assert all(any(box.contains(point) for box in found) for point in points)
    assert all(any(map(box.contains, points)) for box in found)
