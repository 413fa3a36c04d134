"""Turn a screen of any theme into dark writing on white, which is all that Tesseract reads well."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Ink = NDArray[np.uint8]
"""How much each pixel stands out from its background, from 0 to 255."""

FAINT = 40
_BACKGROUND_STRIDE = 4
_RULE_WIDTH, _RULE_HEIGHT = 40, 24


def ink_of(image: Image.Image) -> Ink:
    grey = image.convert("L")
    # A median over every fourth pixel stands in for a 20 px median, at a fraction of its cost.
    coarse_size = (max(1, grey.width // _BACKGROUND_STRIDE), max(1, grey.height // _BACKGROUND_STRIDE))
    coarse = grey.resize(coarse_size, Image.Resampling.NEAREST).filter(ImageFilter.MedianFilter(5))
    background = np.asarray(coarse.resize(grey.size, Image.Resampling.NEAREST), np.int16)
    ink: Ink = np.abs(np.asarray(grey, np.int16) - background).astype(np.uint8)
    marked = ink > FAINT // 2
    # Borders and grid lines would be read as letters, or join words into one shape.
    ink[in_long_runs(marked, _RULE_WIDTH) | in_long_runs(marked.T, _RULE_HEIGHT).T] = 0
    return ink


def in_long_runs(marked: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """The pixels that belong to an unbroken horizontal run of at least `length`."""
    if marked.shape[1] < length:
        return np.zeros_like(marked)
    starts = _window_sums(marked, length) == length
    return _window_sums(np.pad(starts, ((0, 0), (length - 1, length - 1))), length) > 0


def bands_of(ink: Ink) -> list[tuple[int, int]]:
    """The top and bottom of each stretch of rows with writing. A gap of two rows, as under an accent, is bridged."""
    rows = np.flatnonzero((ink > FAINT).any(axis=1))
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > 3) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group) >= 5]


def _window_sums(marked: NDArray[np.bool_], length: int) -> NDArray[np.int16]:
    totals: NDArray[np.int16] = np.pad(marked, ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int16)
    return totals[:, length:] - totals[:, :-length]
