"""Judge readings: whether one may be a slip for the wanted text, and whether pixels really show that text."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
from PIL import Image

from pilot.core.geometry import Box
from pilot.perception.ocr import TextReader
from pilot.perception.widgets.shapes import Grey, commonest, contrast, part, stretches, without_focus_rings
from pilot.perception.widgets.writing import VISIBLE, Piece, typed_in

_CAREFUL_HEIGHTS = (34, 22, 44, 26, 18)
_SURROUNDINGS = 24
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_LOOK_ALIKES = str.maketrans("I|1O0CSUVWXZ", "llloocsuvwxz")
_SPECKS = ".,:;'\"`_·°"


def could_be(read: str, wanted: str) -> bool:
    """Whether `read` may be a misreading of `wanted`. It finds candidates; `reads_as` says whether one is right."""
    return _skeleton(read) == _skeleton(wanted)


def reads_as(image: Image.Image, box: Box, text: str, reader: TextReader) -> bool:
    """Whether an element shows exactly this text, by fresh readings at other sizes and with no dictionary."""
    inside = box.intersection(Box(0, 0, *image.size))
    if inside != box:
        return False
    area = box.grown(_SURROUNDINGS).intersection(Box(0, 0, *image.size)) or box
    grey = without_focus_rings(np.asarray(image.crop(area.corners).convert("L")))
    box = box.shifted(-area.x, -area.y)
    pixels = part(grey, box)
    shade = commonest(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    lines = typed_in(pixels, shade)
    if any(_goes_on(grey, it.box.shifted(box.x, box.y), box, shade) for it in lines):
        return False
    readings = [_agreed_reading(it, reader) for it in lines]
    return all(readings) and " ".join(readings) == _plain(text)


def _goes_on(grey: Grey, line: Box, box: Box, shade: int) -> bool:
    """Whether the writing runs into the box's right edge, or more of it follows after no more than a space."""
    if line.right >= box.right:
        return True
    reach = line.right + max(4, round(0.65 * line.height))
    beyond = contrast(grey[line.y : line.bottom, box.right : reach], shade) > VISIBLE
    marked = stretches(beyond.any(axis=0))
    # A border runs on above and below the line.
    return bool(marked) and grey[max(box.y - 1, 0), box.right + marked[0][0]] == shade


def _agreed_reading(line: Piece, reader: TextReader) -> str:
    """The first reading to lead all others by two, or nothing."""
    votes: Counter[str] = Counter()
    for height in _CAREFUL_HEIGHTS:
        votes[_plain(reader.read_line(line.ink, height, dictionary=False).text)] += 1
        (best, count), *others = votes.most_common(2)
        if count - sum(it for _, it in others) >= 2:
            return best
    return ""


def _plain(text: str) -> str:
    """Many fonts draw I and l with the same pixels."""
    return " ".join(text.translate(_TYPOGRAPHY).replace("I", "l").split())


def _skeleton(text: str) -> str:
    text = "".join(text.translate(_TYPOGRAPHY).split())
    # Between digits, or before the first, a point is part of the number.
    text = re.sub(rf"(?![.,:]\d)[{_SPECKS}]|(?<=[^\W\d])[.,:]", "", text)
    return text.translate(_LOOK_ALIKES).replace("rn", "m")
