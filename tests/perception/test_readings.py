import tracemalloc

import numpy as np

from pilot.perception.readings import Readings
from pilot.perception.widgets.writing import writing_on


def test_a_reading_is_kept_for_the_same_pixels_shape_and_manner_while_it_is_in_use():
    readings, numbers = Readings(3), iter(range(100))
    wide, tall = np.zeros((2, 6), np.uint8), np.zeros((6, 2), np.uint8)
    asked = [(wide, 1), (tall, 1), (wide, 2), (wide.copy(), 1), (wide + 1, 1), (wide, 1), (tall, 1)]
    assert [readings.of(*it, numbers.__next__) for it in asked] == [0, 1, 2, 0, 3, 0, 4]


def test_panels_that_were_read_do_not_stay_in_memory():
    def read(left):
        panel = np.full((400, 600), 255, np.uint8)
        panel[20:32, left : left + 8] = 0
        return [it.box.x for it in writing_on(panel, 255, [])[0]]

    read(5)
    tracemalloc.start()
    try:
        assert [read(left) for left in range(10, 30)] == [[left] for left in range(10, 30)]
        assert tracemalloc.get_traced_memory()[0] < 400 * 600
    finally:
        tracemalloc.stop()
