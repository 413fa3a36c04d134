"""Judge readings: whether one may be a slip for the wanted text, and whether pixels really show that text."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
from PIL import Image

from pilot.core.geometry import Box
from pilot.perception.ocr import TextReader
from pilot.perception.widgets.shapes import Grey, commonest, contrast, part, without_focus_rings
from pilot.perception.widgets.writing import VISIBLE, Piece, trimmed, typed_in

_CAREFUL_HEIGHTS = (46, 33, 56, 28, 41)
_SURROUNDINGS = 24
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_LOOK_ALIKES = str.maketrans("I|1O0CSUVWXZ", "llloocsuvwxz")
_SPECKS = ".,:;'\"`_·°"


def could_be(read: str, wanted: str) -> bool:
    """Whether `read` may be a misreading of `wanted`. It finds candidates; `reads_as` says whether one is right."""
    return _skeleton(read) == _skeleton(wanted)


def reads_as(image: Image.Image, box: Box, text: str, reader: TextReader) -> bool:
    """Whether an element shows exactly this text, by fresh readings at other sizes and with no dictionary."""
    screen = Box(0, 0, *image.size)
    area = box.grown(_SURROUNDINGS).intersection(screen)
    if area is None or not box.area or not screen.encloses(box):
        return False
    grey = without_focus_rings(np.asarray(image.crop(area.corners).convert("L")))
    box = box.shifted(-area.x, -area.y)
    shade, lines = _lines_in(grey, box)
    if any(_goes_on(grey, it.box.shifted(box.x, box.y), box, shade) for it in lines):
        return False
    readings = [_agreed_reading(it, reader) for it in lines]
    return all(readings) and " ".join(readings) == _plain(text)


def _lines_in(grey: Grey, box: Box) -> tuple[int, list[Piece]]:
    """A box is either drawn tightly around its text, or is the inside of a field, with perhaps a caret."""
    pixels = part(grey, box)
    shade = commonest(part(grey, box.grown(2)))
    ink = contrast(pixels, shade)
    tight = trimmed(ink * (ink > VISIBLE), 0, 0)
    if tight and tight.box.grown(1).encloses(Box(0, 0, box.width, box.height)):
        return shade, [tight]
    shade = commonest(pixels[:, -3:])
    return shade, typed_in(pixels, shade)


def _goes_on(grey: Grey, line: Box, box: Box, shade: int) -> bool:
    """Whether more of the line lies outside the box, no farther off than a space, or a border cuts into its end."""
    space = max(4, round(0.6 * line.height))
    for start, end in ((line.x - space, box.x), (box.right, line.right + space)):
        beyond = contrast(part(grey, Box.from_corners(start, line.y - 1, end, line.bottom + 1)), shade) > VISIBLE
        outwards = beyond[:, ::-1] if end == box.x else beyond
        written, ruled = outwards[1:-1].any(axis=0), outwards.all(axis=0)
        if written.any() and not ruled[written.argmax()]:
            return True
    after = contrast(part(grey, Box(line.right, line.y, 1, line.height)), shade) > VISIBLE
    return line.right == box.right and bool(after.all())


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
