"""Separate writing from its background, whatever the colours of the theme, the button or the selected row.

Background is whatever lies in a long run of one shade, or joins such a run. That takes in borders and grid lines too,
which would otherwise be read as letters.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Ink = NDArray[np.uint8]
"""How much each pixel stands out from its background, from 0 to 255."""

FAINT = 40
_SAME_SHADE = 4
_LONG_ACROSS, _LONG_DOWN = 32, 40


def ink_of(image: Image.Image) -> Ink:
    grey = np.asarray(image.convert("L"), np.int16)
    across, down = _runs(grey), _runs(grey.T).T
    background = (np.bincount(across.ravel()) >= _LONG_ACROSS)[across] | (np.bincount(down.ravel()) >= _LONG_DOWN)[down]
    for runs in (down, across):
        joined = np.zeros(runs.max() + 1, bool)
        joined[runs[background]] = True
        background = joined[runs]
    columns = np.arange(grey.shape[1], dtype=np.int16)
    nearest_to_the_left = np.maximum.accumulate(np.where(background, columns, 0), axis=1)
    ink: Ink = np.abs(grey - np.take_along_axis(grey, nearest_to_the_left, axis=1)).astype(np.uint8)
    return ink


def bands_of(ink: Ink) -> list[tuple[int, int]]:
    """The top and bottom of each stretch of rows with writing. A gap of two rows, as under an accent, is bridged."""
    rows = np.flatnonzero((ink > FAINT).any(axis=1))
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > 3) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group) >= 5]


def in_long_runs(marked: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """The pixels that belong to an unbroken horizontal run of at least `length`."""
    if marked.shape[1] < length:
        return np.zeros_like(marked)
    starts = _window_sums(marked, length) == length
    return _window_sums(np.pad(starts, ((0, 0), (length - 1, length - 1))), length) > 0


def _runs(grey: NDArray[np.int16]) -> NDArray[np.int32]:
    """Each pixel's run of like shades along its row, numbered through the whole image."""
    starts = np.ones(grey.shape, bool)
    starts[:, 1:] = np.abs(np.diff(grey, axis=1)) > _SAME_SHADE
    return starts.cumsum(dtype=np.int32).reshape(grey.shape)


def _window_sums(marked: NDArray[np.bool_], length: int) -> NDArray[np.int16]:
    totals: NDArray[np.int16] = np.pad(marked, ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int16)
    return totals[:, length:] - totals[:, :-length]
